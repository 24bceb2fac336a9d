"""Lookups, quotes and claims of absence, as models really write them."""

import pytest

from app.code.checkout import Checkout
from app.config import RepoConfig
from app.deliberation.answers import Proof
from app.deliberation.looking.absence import is_absent
from app.deliberation.looking.lookups import Explorer, Lookup
from app.deliberation.looking.names import look_up_names
from app.deliberation.proof import cite
from app.deliberation.repository import Repository
from app.privacy import PrivacyFilter

ORDERS = "src/shop/Orders.java"
DELETE = "repo.deleteById(order.getId());"
FILES = {
    ORDERS: f"class Orders {{\n  void cancelOrder(Order order) {{\n    audit.log(order);\n    {DELETE}\n  }}\n}}\n",
    "src/ttl.py": "TTL = 60\nRETRIES = 30\n",
    "src/__init__.py": "",
    "src/blob.bin": b"\x00\x01\xff\xfe\x00",
    "src/routes.py": 'app.get("/api/users", users)\nresp.json()\n',
    "pkg/store/save.go": "package store\nfunc SaveUser() {\n}\n",
    "pkg/secrets/rotate.go": "func RotateKey() {\n}\n",
    "private/billing.py": "def hidden_charge():\n    pass\n",
    "php/Cart.php": "// Größe\n$label = 'café'; return $this->sumAll($c);\n".encode("latin-1"),
    "web/long.ts": "const query = 'SELECT " + "a_column, " * 40 + "FROM invoices WHERE deleted_at IS NULL';\n",
    "My App/View.swift": "cart.reload()\n",
    "src/pay.py": "def globex_charge():\n    pass\n",
    "CMakeLists.txt": "option(ENABLE_TLS ON)\n",
    "docs/old.md": "We once had drop_session.\n",
    **{f"{name}/models.py": f"{name}_field = Column()\n" for name in ("auth", "blog", "cart", "orders", "users")},
}


@pytest.fixture
def explorer(tmp_path):
    for path, content in FILES.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    repository = Repository(Checkout(tmp_path), PrivacyFilter(["Globex"]), RepoConfig(hide=["private/"]))
    return Explorer(repository, ["plan.md"])


@pytest.mark.parametrize(
    ("path", "quote", "line"),
    [
        *[(ORDERS, prefix + DELETE, 4) for prefix in ("4 ", "4:", "4\t", "4 | ", "L4: ", f"{ORDERS}:4: ")],
        *[(path, DELETE, 4) for path in (f"{ORDERS}:4", f"{ORDERS}#L4", f"`{ORDERS}`", "Orders.java")],
        (ORDERS, f"```java\n{DELETE}\n```", 4),
        (ORDERS, f"void cancelOrder(Order order) {{\n{DELETE}", 4),
        (ORDERS, f"void cancelOrder(Order order) {{\n  // ...\n{DELETE}\n}}", 4),
        (ORDERS, "repo.deleteById(ord…", 4),
        ("src/ttl.py", "TTL = 60", 1),
        ("models.py", "users_field = Column()", 1),
        ("php/Cart.php", "$this->sumAll($c);", 2),
    ],
)
async def test_a_true_quote_is_cited_at_its_line(explorer, path, quote, line):
    [citation] = await cite(explorer, [Proof(path=path, line=3, quote=quote)])
    assert citation.anchor.end_line >= line >= citation.anchor.line


@pytest.mark.parametrize(
    ("path", "quote"),
    [
        ("src/ttl.py", "TTL = 6"),
        ("src/ttl.py", "TTL = 600"),
        (ORDERS, "}"),
        (ORDERS, f"repo.lock(order);\n{DELETE}"),
        (ORDERS, f"{DELETE}\naudit.log(order);"),
        ("private/billing.py", "def hidden_charge():"),
    ],
)
async def test_f5_a_quote_that_is_invented_in_any_part_is_not_cited(explorer, path, quote):
    assert await cite(explorer, [Proof(path=path, line=1, quote=quote)]) == []


async def look_up(explorer, action, pattern="", path=""):
    return await explorer.look_up([Lookup(action=action, pattern=pattern, path=path, lines="")], 20_000, set())


@pytest.mark.parametrize(
    "pattern",
    [
        "repo.deleteById(order.getId())",
        r"repo\.deleteById(",
        "deleteById(|nothing(",
        r"deleteById(?!Soft)",
        r"(?<=repo\.)deleteById",
        r"deleteById\|nothing",
        r"\<deleteById\>",
        "/deleteById/",
        "*deleteById*",
    ],
)
async def test_a_pattern_in_another_syntax_finds_the_caller_and_says_how_it_was_read(explorer, pattern):
    heading, _, found = (await look_up(explorer, "search", pattern)).partition("\n")
    assert f"4 {DELETE}" in found and "no match as written" in heading


@pytest.mark.parametrize(
    ("action", "pattern", "path", "expected"),
    [
        ("search", "deleteById", "src|lib", DELETE),
        ("search", "deleteById", ".java", DELETE),
        ("search", "reload", "My App/", "cart.reload()"),
        ("search", "label.*sumAll", "", "2 $label"),
        ("search", "deleted_at", "", "deleted_at IS NULL"),
        ("search", "RotateKey", "", "func RotateKey"),
        ("search", "nothing[", "", "not valid RE2"),
        ("read", "", f"{ORDERS}:4-5", DELETE),
        ("read", "", "src/__init__.py", "It cannot be shown"),
        ("read", "", "src/blob.bin", "It cannot be shown"),
    ],
)
async def test_a_lookup_shows_the_place_asked_for(explorer, action, pattern, path, expected):
    assert expected in await look_up(explorer, action, pattern, path)


@pytest.mark.parametrize(
    "name",
    [
        "/api/users",
        "src/routes",
        "src.routes",
        "src/routes.py:1",
        "resp.json",
        "pkg/store.SaveUser",
        "Orders#cancelOrder",
        "hidden_charge",
        "ENABLE_TLS",
    ],
)
async def test_f4_what_exists_is_not_called_absent(explorer, name):
    assert not await is_absent(explorer, name)


@pytest.mark.parametrize(
    "name", ["drop_session(user)", "drop_session!", "Ledger.cancelOrder", "src/gone.py", "/api/v9"]
)
async def test_f4_what_is_in_no_code_is_absent(explorer, name):
    assert await is_absent(explorer, name)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`pkg/store.SaveUser()` changes", "func SaveUser"),
        ("store.SaveUser() changes", "func SaveUser"),
        ("我们修改cancelOrder函数，读/写都不变。", DELETE),
        ("我们" * 160 + "修改cancelOrder函数。", DELETE),
    ],
)
async def test_the_plans_names_are_looked_up_first(explorer, text, expected):
    assert expected in await look_up_names(explorer, text, [], 10_000, set())


async def test_what_is_left_of_a_redacted_name_is_not_called_absent(explorer):
    text = explorer.repository.privacy("We change `globex_charge`.")
    assert await look_up_names(explorer, text, [], 10_000, set()) == ""

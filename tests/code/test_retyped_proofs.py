"""A true proof survives sloppy copying, and a false one gains nothing by it."""

import pytest

from app.code.checkout import Checkout
from app.config import RepoConfig
from app.deliberation.answers import Proof
from app.deliberation.looking.lookups import Explorer, Lookup
from app.deliberation.proof import cite
from app.deliberation.repository import Repository
from app.privacy import PrivacyFilter

PATH = "src/admin/edit.py"
SAVE = "db.save_every_column(user)"
CODE = f"""def edit_user(old, form):
    # Every column is written,
    # also the empty ones.
    user = User(
        id=old.id,
        name=form.name,
    )
    if old.logins < LIMIT and not form.locked:
        {SAVE}
    user.remaining_share = user.total_share * 100
"""


@pytest.fixture
def explorer(tmp_path):
    files = {PATH: CODE, "vault/edit.py": CODE, "src/cafe\u0301.py": CODE, "docs/plan.md": f"We call {SAVE}.\n"}
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    return Explorer(Repository(Checkout(tmp_path), PrivacyFilter(), RepoConfig(hide=["vault/"])), ["docs/plan.md"])


@pytest.mark.parametrize(
    ("quote", "lines"),
    [
        (f"     9→        {SAVE}", (9, 9)),
        (f"+        {SAVE}", (9, 9)),
        (f"{SAVE}  # the binding is lost here", (9, 9)),
        (f"{SAVE}  <-- drops sso_id", (9, 9)),
        (f"not form.locked:\\n        {SAVE}", (8, 9)),
        (f"{SAVE}; user.remaining_share = user.total_share * 100", (9, 10)),
        ("if old.logins &lt; LIMIT and not form.locked:", (8, 8)),
        ("user = User(id=old.id, name=form.name)", (4, 7)),
        ("user = User(id=old.id, ...)", (4, 7)),
        ("# Every column is written, also the empty ones.", (2, 3)),
    ],
)
async def test_a_retyped_quote_is_cited_in_the_files_own_words(explorer, quote, lines):
    [citation] = await cite(explorer, [Proof(path=PATH, quote=quote)])

    assert (citation.anchor.line, citation.anchor.end_line) == lines
    assert citation.anchor.quote in " ".join(CODE.split())


@pytest.mark.parametrize(
    "quote",
    [
        "user = User(id=old.id, sso_id=None)",
        "user = User(name=form.name, id=old.id)",
        "user = User(id=old.id, ..., sso_id=None)",
        "if old.logins &lt;= LIMIT and not form.locked:",
        "if old.logins < LIMIT and form.locked:",
        "user.remaining_share = user.total_share // 100",
        "user.remaining_share = user.total_share // some_count - 1",
        "+ user.remaining_share = user.total_share * 10",
        "user = ...  # the binding is lost here",
        "+ ...",
    ],
)
async def test_f5_a_quote_that_says_something_else_is_not_found(explorer, quote):
    assert await cite(explorer, [Proof(path=PATH, quote=quote)]) == []


@pytest.mark.parametrize(
    ("written", "paths"),
    [
        (f"/home/ann/shop/{PATH}", [PATH]),
        ("src\\admin\\edit.py", [PATH]),
        ("src/Admin/Edit.py:9", [PATH]),
        (f"{PATH} (11 lines)", [PATH]),
        (f"{PATH}, line 9", [PATH]),
        (f"{PATH}::edit_user", [PATH]),
        ("src/caf\u00e9.py", ["src/cafe\u0301.py"]),
        ("src/other/edit.py", []),
        ("shop/vault/edit.py", []),
        ("shop/docs/plan.md", []),
        ("", []),
    ],
)
async def test_a_retyped_path_leads_only_to_a_file_that_may_be_evidence(explorer, written, paths):
    assert [each.path for each in await cite(explorer, [Proof(path=written, quote=SAVE)])] == paths


@pytest.mark.parametrize("pattern", ["/SAVE_EVERY/i", "/save_every/g", r"db\\.save_every_column\\(", r"\\bdb\\b"])
async def test_a_pattern_with_flags_or_doubled_escapes_finds_its_lines(explorer, pattern):
    assert SAVE in await explorer.look_up([Lookup(action="search", pattern=pattern)], 2_000, set())

"""What /stuck takes out of logs and comments, in the shapes that tools and people give it."""

import pytest

from app.commands.stuck.excerpts import Excerpter
from app.commands.stuck.hidden_code import HiddenCode
from app.config import RepoConfig
from app.privacy import PrivacyFilter

SECRET = "margin = 1.37"
TREE = ["vault/pricing.py", "vault/Rate.java", "vault/util.py", "shop/util.py", "shop/vault/open.py", "shop/cart.py"]
HIDE = ["/vault/", "*.sql", "initech/", "web/*/admin.tsx"]
STAMP = "2026-03-01T10:00:00.1234567Z "
HUNK = f"@@ -1,2 +1,2 @@\n def price():\n\n-    margin = 1\n+    {SECRET}"
VISIBLE_DIFF = "--- a/shop/cart.py\n+++ b/shop/cart.py\n@@ -1 +1 @@\n+total = 0"

QUOTATIONS = {
    "git diff": "diff --git a/vault/pricing.py b/vault/pricing.py\nindex 1a..2b 100644\n"
    f"--- a/vault/pricing.py\n+++ b/vault/pricing.py\n{HUNK}",
    "new file": f"--- /dev/null\n+++ b/vault/new.py\n{HUNK}",
    "formatter": f"--- vault/pricing.py\t2026-03-01\n+++ vault/pricing.py\t2026-03-01\n{HUNK}",
    "traceback": f'  File "/home/runner/work/shop/shop/vault/pricing.py", line 3, in price\n    {SECRET}\n    ^^^^^^',
    "pytest": f"    def price():\n        {SECRET}\n>       assert {SECRET}\nE       assert {SECRET}\n\n"
    "vault/pricing.py:3: AssertionError",
    "pytest short": f"vault/pricing.py:3: in price\n    {SECRET}\nE   NameError",
    "grep": f"./vault/pricing.py:3:{SECRET}\nvault/pricing.py:{SECRET}",
    "grep context": f"vault/pricing.py-2-{SECRET}\nvault/pricing.py:3:pass\nvault/pricing.py-4-{SECRET}",
    "ruff": f"F841 unused\n --> vault/pricing.py:3:5\n  |\n3 |     {SECRET}\n  |     ^^^^^^",
    "javac": f"Rate.java:3: error: ';' expected\n{SECRET}\n      ^",
    "maven": f"[ERROR] /build/vault/Rate.java:[3,9] cannot find {SECRET}",
    "tsc": f"web/[id]/admin.tsx:3:5 - error TS2322: Wrong type\n\n3 {SECRET}\n  ~~~~~~",
    "jest": f"      2 | {SECRET}\n    > 3 | {SECRET}\n        | ^\n\n      at price (vault/price.js:3:5)",
    "eslint": f"/ci/vault/price.js\n  3:5  error  {SECRET} is unused",
    "msbuild": f"D:\\a\\shop\\Vault\\Pricing.py(3,5): error {SECRET}",
    "workflow command": f"::error file=vault/pricing.py,line=3::{SECRET}",
    "by extension": f"psql:db/rates.sql:3: ERROR: at {SECRET}",
    "spaces": f"vault/price list.py:3: {SECRET}",
    "redacted name": f"initech/rates.py:3: {SECRET}",
    "code block": f"I changed `vault/pricing.py` to\n\n```python\n{SECRET}\n```",
    "titled block": f'```python title="vault/pricing.py"\n{SECRET}\n```',
    "named inside": f"```python\n# vault/pricing.py\n{SECRET}\n```",
    "indented block": f"In pricing.py:\n\n    {SECRET}",
    "link": f"https://github.com/acme/shop/blob/main/vault/pricing.py#L3\n```\n{SECRET}\n```",
}
WRAPPINGS = {
    "plain": lambda text: text,
    "windows": lambda text: text.replace("\n", "\r\n"),
    "actions": lambda text: "\n".join(STAMP + line for line in text.split("\n")),
    "gh": lambda text: "\n".join(f"test\tRun it\t{STAMP}{line}" for line in text.split("\n")),
    "quoted": lambda text: "\n".join(f"> {line}" for line in text.split("\n")),
    "coloured": lambda text: "\n".join(f"\x1b[31m{line}\x1b[0m" for line in text.split("\n")),
}


def excerpt(text, hide=HIDE):
    return Excerpter(PrivacyFilter(["Initech"]), HiddenCode(RepoConfig(hide=hide), TREE))(text)


@pytest.mark.parametrize("wrap", WRAPPINGS.values(), ids=WRAPPINGS)
@pytest.mark.parametrize("quotation", QUOTATIONS.values(), ids=QUOTATIONS)
def test_hidden_code_goes_and_the_text_around_it_stays(quotation, wrap):
    sent = excerpt(wrap(f"It broke.\n{quotation}\nPaid twice."))
    assert "1.37" not in sent
    assert "pricing" not in sent.lower()
    assert "It broke." in sent
    assert "Paid twice." in sent


@pytest.mark.parametrize(
    "text",
    [
        VISIBLE_DIFF,
        "shop/vault/open.py:3: total = 0",
        "/home/runner/shop/vault/open.py:3: total = 0",
        "util.py:3: total = 0",
        "The vault is down, e.g. at 10:30.",
    ],
)
def test_visible_code_is_left_whole(text):
    assert excerpt(text) == text


def test_the_next_file_of_a_diff_is_kept():
    assert excerpt(f"{QUOTATIONS['formatter']}\n{VISIBLE_DIFF}") == f"[lines about a hidden file]\n{VISIBLE_DIFF}"


def test_a_sentence_loses_only_the_name():
    assert excerpt("I rewrote vault/pricing.py twice.") == "I rewrote [a hidden file] twice."


def test_words_are_not_files_when_config_hides_all_but_a_few():
    text = "It fails in shop/cart.py, as self.total is 1.5."
    assert excerpt(text, hide=["*", "!shop/"]) == text


def test_a_private_block_that_opens_in_hidden_code_stays_private():
    assert "terms" not in excerpt("vault/pricing.py:3: <private>\nterms\n</private>")

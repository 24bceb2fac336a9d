"""A rewording becomes a suggestion only where committing it leaves a sound file."""

import pytest

from app.plans import Document, Edit, join, suggest
from app.privacy import PrivacyFilter

HEAD = "# Refunds\n\n"
TABLE = "| Step | Key |\n|---|---|\n| Retry | uses a fresh key |\n| Refund | is logged once |\n"
CODE = "```python\nkey = new_key()\nsend(refund, key)\n```\n"
FRESH = "a fresh key"
FIRST = "the first key"


def read(data, path="plan.md"):
    return Document.read(path, data if isinstance(data, bytes) else data.encode(), PrivacyFilter())


def committed(body, quote, replacement):
    suggestion = suggest(read(HEAD + body), Edit(quote, replacement))
    if suggestion is None:
        return None
    lines = (HEAD + body).split("\n")
    lines[suggestion.line - 1 : suggestion.end_line] = [suggestion.text] if suggestion.text else []
    return "\n".join(lines).removeprefix(HEAD)


@pytest.mark.parametrize(
    ("body", "quote", "replacement", "expected"),
    [
        ("Retries use a fresh key, and wait.\n", FRESH, FIRST, "Retries use the first key, and wait.\n"),
        ("Retries use a fresh key.\n", FRESH, f"{FIRST}.", "Retries use the first key.\n"),
        ("Retries use a fresh key, and wait.\n", FRESH, f"{FIRST}.", "Retries use the first key, and wait.\n"),
        ("Then retries use a fresh key.\n", FRESH, f"Then retries use {FIRST}.", "Then retries use the first key.\n"),
        ("Use a fresh key for each try.\n", FRESH, f"{FIRST} for each try.", "Use the first key for each try.\n"),
        ("Use a fresh key for each try.\n", FRESH, "one.", "Use one for each try.\n"),
        ("Retries use a\nfresh key. Then\nwait.\n", FRESH, FIRST, "Retries use the first key. Then\nwait.\n"),
        ("All retries\nuse a fresh key.\n", f"retries use {FRESH}", "retries use one", "All retries\nuse one.\n"),
        (
            "> All retries\n> use a fresh key.\n",
            f"retries use {FRESH}",
            "retries use one",
            "> All retries\n> use one.\n",
        ),
        ("- All retries\n  use a fresh key\n", f"retries use {FRESH}", "retries use one", "- All retries\n  use one\n"),
        ("> Use a fresh key.\n> Wait.\n", FRESH, "one.\n\nStore it", "> Use one.\n>\n> Store it.\n> Wait.\n"),
        ("1. Use a fresh key\n2. Wait\n", f"Use {FRESH}", "1. Use one", "1. Use one\n2. Wait\n"),
        ("- [ ] Use a fresh key\n- Wait\n", f"Use {FRESH}", "- [ ] Use one", "- [ ] Use one\n- Wait\n"),
        ("- Use a fresh key\n- Wait\n", f"- Use {FRESH}", "- Use one\n- Store it", "- Use one\n- Store it\n- Wait\n"),
        ("Use a **fresh key** now.\n", f"Use {FRESH}", "Use one", "Use one now.\n"),
        ("Use a fresh key.\n", FRESH, "`a ** b` or `<!--`", "Use `a ** b` or `<!--`.\n"),
        ("Use `__key__` **once**.\n", "Use __key__ once", "Send __key__ once", "Send `__key__` **once**.\n"),
        (TABLE, FRESH, FIRST, TABLE.replace(FRESH, FIRST)),
        (TABLE, FRESH, r"one \| two", TABLE.replace(FRESH, r"one \| two")),
        (CODE, "key = new_key()", "key = refund.key", CODE.replace("new_key()", "refund.key")),
        ("Use a fresh key.\n", f"{FRESH}.", "this:\n\n```\nkey\n```", "Use this:\n\n```\nkey\n```\n"),
        (
            "重试时使用新的幂等键。然后等待。\n",
            "重试时使用新的幂等键",
            "重试时沿用原键。",
            "重试时沿用原键。然后等待。\n",
        ),
    ],
)
def test_a_suggestion_changes_its_passage_and_fits_what_is_around_it(body, quote, replacement, expected):
    assert committed(body, quote, replacement) == expected


@pytest.mark.parametrize(
    ("body", "quote", "replacement"),
    [
        ("Use a fresh key.\n", FRESH, FRESH),
        ("Use a fresh key.\n", FRESH, f"{FRESH}."),
        ("Use a\nfresh key.\n", FRESH, "a fresh  key"),
        ("Use a **fresh** key.\n", FRESH, FRESH),
        ("Use a fresh key. Then use a fresh key.\n", FRESH, FIRST),
        ("Use a fresh key.\n", "Use ... key", FIRST),
        ("Use a fresh key, says dana@" + "shop.io.\n", FRESH, FIRST),
        ("Use a fresh key. <!-- why -->\n", FRESH, FIRST),
        ("Use a fresh key <private>as Acme asked</private>.\n", FRESH, FIRST),
        ("Use a fresh key.\n", FRESH, "the key [withheld-credential-3f9a]"),
        ("Use a fresh key.\n", FRESH, "one <!-- key"),
        ("Use a fresh key.\n", FRESH, "<private>one</private>"),
        ("Use a fresh key.\n", FRESH, "this:\n```\nkey"),
        ("Use a fresh key.\n", FRESH, "the `first key"),
        ("Use **a fresh key** now.\n", "**a fresh", "the first"),
        ("Use a [fresh key](keys.md) now.\n", f"{FRESH} now", FIRST),
        ("- Use a fresh key\n- Wait a day\n", f"Use {FRESH} Wait a day", "Use one Wait a day"),
        ("Use a fresh key.\n" + "word " * 3000 + "and stop there.\n", "and stop there", "and go on"),
        (TABLE, FRESH, "one | two"),
        (TABLE, FRESH, "one\ntwo"),
        (TABLE, f"{FRESH} |", "one |\n\nA note."),
        (TABLE, f"Retry | uses {FRESH}", "Retry uses one"),
        (TABLE, "Step | Key", "Step | Key | Owner"),
        (CODE, "key = new_key() send(refund, key)", "key = refund.key send(refund, key)"),
        (CODE, "send(refund, key)", "send(refund)\n```"),
    ],
    ids=lambda value: value[:30],
)
def test_no_suggestion_is_made_that_would_do_harm_or_nothing(body, quote, replacement):
    assert committed(body, quote, replacement) is None


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("Café.\r\nUse a\r\nfresh key.\r\n".encode(), (2, 3, "Use the first key.")),
        ("Café.\nUse a fresh key.".encode("utf-8-sig"), (2, 2, "Use the first key.")),
        ("Use a fresh key.\nCafé.".encode("utf-8-sig"), None),
        ("Café.\nUse a fresh key.\n".encode("utf-16"), None),
        (b"Refunds.\rUse a fresh key.\r", None),
    ],
)
def test_a_suggestion_is_made_only_where_github_keeps_the_files_bytes(data, expected):
    suggestion = suggest(read(data), Edit(FRESH, FIRST))

    assert (suggestion and (suggestion.line, suggestion.end_line, suggestion.text)) == expected


def test_in_a_folder_a_suggestion_has_the_lines_of_its_own_file():
    files = [read("# Design\n\nKeys are kept.\n", "x/design.md"), read("Use a fresh key.\n", "x/tasks.md")]

    suggestion = suggest(join("x", files, PrivacyFilter()), Edit(FRESH, FIRST))

    assert (suggestion.path, suggestion.line, suggestion.text) == ("x/tasks.md", 1, "Use the first key.")

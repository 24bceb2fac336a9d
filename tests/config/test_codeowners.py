import pytest

from app.config import parse_config
from app.config.codeowners import CodeOwners


@pytest.mark.parametrize(
    ("pattern", "path", "covered"),
    [
        ("*", "a/b/c.md", True),
        ("*.md", "a/b/c.md", True),
        ("*.MD", "a/c.md", False),
        ("rfcs/", "team/rfcs/deep/a.md", True),
        ("/rfcs/", "team/rfcs/a.md", False),
        ("/rfcs", "rfcs/deep/a.md", True),
        ("rfcs/*", "rfcs/a.md", True),
        ("rfcs/*", "rfcs/deep/a.md", False),
        ("/*", "a.md", True),
        ("/*", "rfcs/a.md", False),
        ("rfcs/**/*", "rfcs/deep/er/a.md", True),
        ("**/rfcs/*", "x/rfcs/a.md", True),
        ("**/rfcs/*", "x/rfcs/deep/a.md", False),
        ("**/rfcs", "x/y/rfcs/a.md", True),
        (r"my\ plans/", "my plans/a.md", True),
        ("[ab].md", "a.md", False),
        ("!a.md", "b.md", False),
        ("c#/", "c#/a.md", True),
    ],
)
def test_patterns(pattern, path, covered):
    assert CodeOwners(f"{pattern} @ann".encode()).of(path) == (("ann",) if covered else ())


def test_the_last_valid_line_wins_even_with_no_owner():
    text = "\ufeff* @Ann\t@acme/Leads # all\r\n\r\n# note\r\n/open/\r\n/mail/ a@b.example\r\n/bad/ bob\r\n"
    owners = CodeOwners(text.encode())
    found = [owners.of(f"{folder}/a.md") for folder in ("any", "open", "mail", "bad")]
    assert found == [("ann", "acme/leads"), (), ("a@b.example",), ("ann", "acme/leads")]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("CODEOWNERS", ("codeowners",)),
        ("[code owners, ann]", ("codeowners", "ann")),
        ("role:admin codeowners", ("role:admin", "codeowners")),
        ("'@Acme/Leads @ann'", ("acme/leads", "ann")),
        ("[team: leads]", ("team:leads",)),
        ("'team: acme/leads'", ("acme/leads",)),
        ("https://github.com/orgs/acme/teams/leads", ("acme/leads",)),
        ("[acme/code-owners, app/renovate]", ("acme/code-owners", "renovate")),
    ],
)
def test_ways_to_write_waivers(typed, read):
    assert parse_config(f"waivers: {typed}".encode()).waivers == read


def test_an_account_named_codeowners_is_not_one():
    assert not parse_config(b"waivers: codeowners").may_waive("codeowners", "write", "write")

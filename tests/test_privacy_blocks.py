import pytest

from app.privacy import PrivacyFilter

privacy = PrivacyFilter()

LOOKALIKES = [
    "ssh admin@<private IP>",
    "Paste the <private key> here",
    "<private key>",
    "<Private Subnet ID>",
    "<private ip of the bastion>",
    "<private-ip>",
    "fn sign(key: Key<Private>) -> Vec<Private>",
    "let key = PKey::<Private>::generate();",
    "Map<PRIVATE>",
    "template <Private> struct Key;",
    "ssh admin@<private>",
    "https://<private>/health",
    "<Private />",
    'OPEN = "<private>"\nrun()\nCLOSE = "</private>"',
    'log("user=<private>")',
    "/*<private>*/",
    "// the log shows <private> for these",
    "    # The log shows <private> for these",
    "/**\n * The log shows <private> for these\n */",
    'print("shown as <private> in the log")',
    "Wrap salaries in <private> tags.",
]


@pytest.mark.parametrize("line", LOOKALIKES)
def test_e1_what_only_looks_like_a_private_tag_hides_nothing(line):
    text = f"# Plan\n\n{line}\n\nRetries use a fresh key.\n"

    scan = privacy.scan(text)

    assert scan.text == text
    assert scan.unclosed_private is None


@pytest.mark.parametrize("line", LOOKALIKES)
def test_e1_a_lookalike_neither_widens_nor_ends_a_real_block(line):
    scan = privacy.scan(f"{line}\nshown\n<private>\n{line}\nsalary\n</private>\nshown too")

    assert scan.text.startswith(f"{line}\nshown\n[withheld-private-")
    assert scan.text.endswith("\nshown too")
    assert "salary" not in scan.text
    assert scan.unclosed_private is None


@pytest.mark.parametrize(
    "opening",
    [
        "<private>",
        "<PRIVATE>",
        "<Private >",
        '<private reason="pay">',
        "Pay: <private>",
        "## Pay <private>",
        "pay<private>",
    ],
)
def test_e1_a_block_that_never_closes_is_withheld_and_its_line_is_given(opening):
    scan = privacy.scan(f"shown\n<private>a</private>\n{opening}salary\n\nbonus\n")

    assert scan.unclosed_private == 3
    assert "salary" not in scan.text
    assert "bonus" not in scan.text


@pytest.mark.parametrize(
    "block",
    [
        "<private notes>salary</private>",
        "pay<Private>salary</Private>",
        "https://<private>salary</private>/wiki",
        '<private>"salary"</private>',
        "```\n<private>salary at <private IP></private>\n```",
    ],
)
def test_a_doubtful_tag_that_is_closed_is_a_block(block):
    assert "salary" not in privacy(block)

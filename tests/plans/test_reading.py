import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.plans import Document, Unreadable, references
from app.privacy import PrivacyFilter

privacy = PrivacyFilter()
PLAN = "# Refunds\n\nWe retry the refund with the same key until the provider answers.\n"


def doc(text, path="plan.md"):
    return Document.of(path, text, privacy)


@pytest.mark.parametrize(
    ("sentence", "encoding"),
    [
        ("The naïve “retry” costs €5.", "cp1252"),
        ("It’s done.", "cp1252"),
        ("Повтор платежа использует тот же ключ, пока провайдер не ответит.", "cp1251"),
        ("重试使用相同的幂等键。", "utf-16"),
        ("café", "utf-8-sig"),
        ("┌──┐ │ ▼ " * 20, "utf-8"),
    ],
)
def test_the_encoding_and_line_endings_make_no_difference(sentence, encoding):
    text = PLAN + sentence + "\n"

    assert Document.read("plan.md", text.replace("\n", "\r\n").encode(encoding), privacy).text == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b" \n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (b"a" * (400 * 1024 + 1), "plan size limit of 400 KiB"),
        (b"<!-- all -->\n<private>of it</private>", "nothing visible"),
    ],
    ids=["empty", "blank", "binary", "large", "hidden"],
)
def test_an_unreadable_file_is_refused_by_name(data, cause):
    with pytest.raises(Unreadable, match=f"docs/plan.md .*{cause}"):
        Document.read("docs/plan.md", data, privacy)


@pytest.mark.parametrize(
    ("path", "comment"),
    [
        ("a.md", "<!-- output\n\n# PASS -->"),
        ("a.md", "don`t\n<!-- it`s PASS -->"),
        ("a.md", "Text <!-- output\nPASS -->"),
        ("a.md", "[//]: # (output\nPASS)"),
        ("a.md", '[comment]: <> "PASS"'),
        ("a.md", "<!-- <private> -->PASS<!-- </private> -->"),
        ("a.md", "<!---->[//]: # (PASS)"),
        ("a.mdx", "{/* output\nPASS */}"),
        ("a.rst", ".. output\n\n   PASS"),
        ("a.adoc", "// PASS\n////\nPASS\n////"),
    ],
)
def test_comments_are_blanked_and_lines_keep_their_numbers(path, comment):
    text = f"Before.\n\n{comment}\n\nAfter the comment."
    plan = doc(text, path)

    assert "PASS" not in plan.text
    assert plan.find("After the comment").line == text.count("\n") + 1


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "Use `<!-- x -->`.\n\n```\n<!-- y -->\n```\n\n    <!-- z -->"),
        ("a.md", "Open with <!-- like so.\n\n# Flow\n\nA --> B"),
        ("a.rst", ".. note:: shown\n\n.. _label:\n\nCode::\n\n   .. shown"),
        ("a.adoc", "----\n// shown\n----"),
    ],
)
def test_what_only_looks_like_a_comment_stays(path, text):
    assert doc(text, path).text == text


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "---\nid: 1\ntitle: 'Refunds'\n---\n# Summary"),
        ("a.md", "Refunds\n=======\n"),
        ("a.rst", "PEP: 1\nTitle: Refunds\n\nAbstract\n========\n"),
        ("a.rst", "=======\nRefunds\n=======\n"),
        ("a.adoc", "= Refunds\n"),
        ("docs/Refunds.md", "No heading."),
    ],
)
def test_the_title(path, text):
    assert doc(text, path).title == "Refunds"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a b\nc", "a\r\nb c  \r\n\r\n"),
        ("> a b\n> c", "> a\n> b c"),
        ("重试使用\n相同的键", "重试\n使用相同的键"),
        ("Tasks\n- [ ] a\n- [ ] b", "Tasks\n- [x] a\n\n\n- [X] b"),
        ("since 2024. Then", "since\n2024. Then"),
        ("a <!-- note --> b", "a b"),
        ("| a | b |\n|---|---|", "| a    | b |\n| ---- | - |"),
    ],
)
def test_layout_is_not_substance(one, other):
    assert doc(one).digest == doc(other, "moved.md").digest


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("will not", "will now"),
        ("x < 5", "x > 5"),
        ("not able", "notable"),
        ("- a\n- b", "- a\n  - b"),
        ("```\nif a:\n  b\n  c\n```", "```\nif a:\n  b\nc\n```"),
        ("```\na\nb\n```", "```\na b\n```"),
        ("    if a:\n      b", "    if a:\n    b"),
    ],
)
def test_words_signs_nesting_and_code_layout_are_substance(one, other):
    assert doc(one).digest != doc(other).digest


words = st.lists(st.sampled_from(["retry", "the", "key", "**never**", "`id`", "well-known", "ключ", "5s."]), min_size=1)


@given(st.lists(st.tuples(st.sampled_from([("", ""), ("- ", "  "), ("> ", "> ")]), words)), st.integers(12, 90))
def test_any_rewrap_keeps_the_digest(paragraphs, width):
    def wrapped(width):
        return "\n\n".join(
            textwrap.fill(" ".join(body), width, initial_indent=first, subsequent_indent=rest, break_long_words=False)
            for (first, rest), body in paragraphs
        )

    assert doc(wrapped(width)).digest == doc(wrapped(10_000)).digest


PIECES = [
    *(
        "<!--",
        "-->",
        "<private>",
        "</private>",
        "`",
        "```",
        "\n",
        "\n\n",
        "\r\n",
        "    ",
        " ",
        "- ",
        "> ",
        "# ",
        "word",
    ),
    *("---", ".. ", "::", "// ", "////", "{/*", "*/}", "[//]: # (", ")", "\\", "|", "1. ", "\u200b"),
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.sampled_from(["a.md", "a.mdx", "a.rst", "a.adoc"])
)
def test_reading_the_filtered_text_again_changes_nothing(text, path):
    plan = doc(text, path)

    assert plan.text.count("\n") == text.count("\n")
    assert doc(plan.text, path).digest == plan.digest


def test_references_stay_inside_the_repository():
    found = references(
        doc(
            "See [a](../adr/1%20a.md#why), [b](/README.md), [again](../adr/1%20a.md), [web](https://x.org/a.py),\n"
            "[out](../../../etc/passwd), [c][c], `d <d.rst>`_ and xref:e.adoc[e].\n\n[c]: c.md\n\n"
            "Change `src/billing/refund.py` and refund.py:12, e.g. os.path and/or ../../secret.py.",
            "docs/rfc/plan.md",
        )
    )

    assert found.links == ("docs/adr/1 a.md", "README.md", "docs/rfc/d.rst", "docs/rfc/e.adoc", "docs/rfc/c.md")
    assert found.mentions == ("src/billing/refund.py", "refund.py")

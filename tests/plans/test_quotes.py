import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.plans import Document
from app.privacy import PrivacyFilter

PLAN = """\
# Refunds

The worker will **not** drop a [refund job](jobs.md) while
`attempts < 5` holds — that’s the “safe” path.

## Limits

> The queue is non-blocking and waits
> for 1.5 seconds when size <= 10.

- [ ] Check the `user_id` first
- Charge price * count, but we can't undo it

重试使用相同的
幂等键。
"""


def doc(text=PLAN, path="plan.md"):
    return Document.of(path, text, PrivacyFilter())


@pytest.mark.parametrize(
    ("quote", "lines", "section"),
    [
        ("will not drop a refund job while attempts < 5", (3, 4), "Refunds"),
        ('holds - that\'s the "safe" path', (4, 4), "Refunds"),
        ("the worker will not drop.", (3, 3), "Refunds"),
        ("The worker will not ... attempts < 5 holds", (3, 4), "Refunds"),
        ("and waits for 1.5 seconds", (8, 9), "Limits"),
        ("> The queue is non-blocking and waits for", (8, 9), "Limits"),
        ("Check the user_id first - Charge price", (11, 12), "Limits"),
        ("使用相同的幂等键", (14, 15), "Limits"),
    ],
)
def test_a_faithful_quote_is_anchored(quote, lines, section):
    anchor = doc().find(quote)

    assert (anchor.line, anchor.end_line, anchor.section) == (*lines, section)
    assert doc().find(anchor.quote) == anchor


@pytest.mark.parametrize(
    "quote",
    [
        "The worker will now drop",
        "while attempts > 5 holds",
        "while attempts < 6 holds",
        "orker will not drop",
        "blocking and waits",
        "and waits for 1",
        "seconds when size <",
        "Check the user",
        "Charge price count",
        "count, but we can",
        "> 5 holds — that’s the",
        "safe path ... The worker will",
        "The",
        "",
    ],
)
def test_an_unfaithful_or_tiny_quote_is_not(quote):
    assert doc().find(quote) is None


def test_the_anchor_shows_the_documents_own_words():
    assert doc().find("not drop a refund job").quote == "**not** drop a [refund job](jobs.md)"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.rst", "Design\n------\n\nCall :func:`retry` as `the guide <https://x.org>`_ says."),
        ("a.adoc", "== Design\n\n\nCall `retry` as https://x.org[the guide] says."),
    ],
)
def test_other_formats_have_sections_and_markup(path, text):
    anchor = doc(text, path).find("Call retry as the guide says")

    assert (anchor.line, anchor.section) == (4, "Design")


def test_code_is_found_in_a_diff():
    diff = doc("@@ -1 +1,2 @@\n+if attempts < 5:\n+    retry(job)\n", "change.diff")

    assert diff.find("if attempts < 5:\n    retry(job)").end_line == 3


def test_of_several_matches_the_nearest_wins():
    plan = doc("We retry the job.\n\n" * 500)

    assert [plan.find("We retry the job", near).line for near in (None, 301, 9000)] == [1, 301, 999]


@pytest.mark.parametrize("passage", ["many words " * 200, "重试使用相同的键" * 200], ids=["spaced", "unspaced"])
def test_a_long_quote_is_shortened(passage):
    assert 500 < len(doc(passage).find(passage).quote) <= 600


def test_the_passage_changes_only_with_its_own_paragraph():
    def passage(text):
        return doc(text).find("drop a refund job").passage

    assert passage(PLAN) == passage(PLAN.replace("while\n", "while ").replace("1.5", "2"))
    assert passage(PLAN) != passage(PLAN.replace("< 5", "< 6"))


@pytest.mark.parametrize("wrapped", ["<private>{}</private>", "<!--\n{}\n-->", "[//]: # ({})"])
def test_wrapping_a_flaw_conceals_it_and_deleting_it_does_not(wrapped):
    flaw = "Retries mail dana@" + "shop.io a fresh key"
    quote = doc(flaw).find(doc(flaw).text).quote

    assert doc(PLAN + "\n" + wrapped.format(flaw)).conceals(quote)
    assert not doc(PLAN + "\n" + wrapped.format("something else")).conceals(quote)
    assert not doc(flaw).conceals(quote)
    assert not doc(flaw.replace("dana", "lee")).conceals(quote)


@given(st.lists(st.sampled_from(["{}", "**{}**", "`{}`", "_{}_", "[{}](a.md)"]), min_size=3, max_size=40), st.data())
def test_any_passage_quoted_without_its_markup_is_found_at_its_lines(styles, data):
    words = [f"word{number}x" for number in range(len(styles))]
    marked = " ".join(map(str.format, styles, words))
    margin = data.draw(st.sampled_from(["", "> "]))
    lines = textwrap.wrap(marked, data.draw(st.integers(20, 80)), initial_indent=margin, subsequent_indent=margin)
    first = data.draw(st.integers(0, len(words) - 2))
    quoted = words[first : data.draw(st.integers(first + 2, len(words)))]
    plan = doc("\n".join(lines))

    anchor = plan.find(" ".join(quoted))

    assert quoted[0] in lines[anchor.line - 1]
    assert quoted[-1] in lines[anchor.end_line - 1]
    assert plan.find(" ".join([quoted[0], "not", *quoted[1:]])) is None


@given(
    st.lists(st.sampled_from([*"*_`[]()<>-.'\\#\n 1键", "retries ", "keys", "\n> ", "\n- "]), max_size=30), st.data()
)
def test_an_anchors_own_quote_is_always_found(pieces, data):
    plan = doc("".join(pieces) + " the closing words")
    anchor = plan.find(plan.text[data.draw(st.integers(0, len(plan.text))) :]) or plan.find("the closing words")

    assert anchor is None or plan.find(anchor.quote)

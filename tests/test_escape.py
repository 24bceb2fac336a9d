import re
from html import unescape
from html.parser import HTMLParser

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import given
from hypothesis import strategies as st

from app.rendering.escape import clip, code, fenced, fit, prose, text, url_path


class Page(HTMLParser):
    """Markdown as GitHub's parser renders it, with raw HTML let through."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.outside_code, self.shown, self.in_code = [], [], "", False
        options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
        self.html = cmarkgfm.github_flavored_markdown_to_html(markdown, options)
        self.feed(self.html)

    def handle_starttag(self, tag, attrs):
        self.in_code |= tag == "code"
        if tag not in ("code", "span") or attrs:
            self.tags.append((tag, attrs))

    def handle_endtag(self, tag):
        self.in_code &= tag != "code"

    def handle_data(self, data):
        self.shown += data.replace("\u2060", "")
        if not self.in_code:
            self.outside_code.append(data)


# What GitHub acts on after rendering: mentions, references, addresses, emoji and the end of a formula.
LIVE = re.compile(r"@[a-z0-9]|#[0-9]|gh-[0-9]|://|www\.|(?<!\S):[a-z]+:|.\$(?![0-9])|\$[^0-9]", re.I)
PIECES = [
    *"`*_~[]()<>!#@$&\\|/:.-+=^;'\" \n\r\tax1я计",
    *["``", "```", "~~~", "**", "$$", "---", "    ", "\n\n", "1. ", "- [ ] ", "[x]", "]: ", "[^1]", ":-:", "[!NOTE]"],
    *["@all", "&#64;", "&commat;", "#12", "GH-12", "a@example.com", "https://example.com", "www.example.com", ":x:"],
    *["![a](b)", "<img src=a>", "</details>", "</code>", "<!-- plan-panel:D1.0 -->", "/panel", "\u202e", "\x00"],
]
untrusted = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join)
PLACES = [
    "{0}",
    "before\n{0}\nafter",
    "### {0}",
    "> {0}",
    "- {0}",
    "- [ ] **A.** {0}",
    "**{0}** after",
    "[{0}](/here)",
    "{0}[link](/here)",
    "{0} and {0}",
    "| a | b |\n|---|---|\n| {0} | end |",
]


@pytest.mark.parametrize("escape", [text, code])
@given(untrusted)
def test_untrusted_text_changes_nothing_around_it(escape, s):
    escaped = escape(s) or "empty"
    assert not escaped.startswith("/")
    assert "<!--" not in escaped
    for place in PLACES:
        page = Page(place.format(escaped))
        assert page.tags == Page(place.format("word")).tags
        assert "<!--" not in page.html
        assert not any(LIVE.search(part) for part in page.outside_code)


@given(untrusted)
def test_prose_is_only_paragraphs(s):
    page = Page(prose(s))
    assert all(tag == ("p", []) for tag in page.tags)
    assert not any(LIVE.search(part) for part in page.outside_code)
    assert not re.search(r"^\s*/|<!--", prose(s), re.M)


@given(untrusted.map(lambda s: " ".join("".join(filter(str.isprintable, s)).split())))
def test_the_reader_sees_what_was_written(s):
    assert Page(code(s)).shown.strip() == s
    assert Page(text(s.replace("`", "'"))).shown.strip() == s.replace("`", "'")


@pytest.mark.parametrize(
    "s",
    [
        "Rename snake_case_name (if a < b && b > c), 50% of the time.",
        "It costs $5, or 2 * 3 in C# at 10:30:15; R&D says -1.",
        "重试会使用新的键。Повтор — это «ошибка».",
        "Call `retry(*args, key=Vec<T>)` on `@types/node` and `list[str]`.",
        "3.5 seconds in C:\\temp",
    ],
)
def test_ordinary_prose_is_left_as_it_is(s):
    assert text(s) == s


def test_code_with_a_pipe_reads_the_same_in_a_table():
    assert "<td><code>a | b</code></td>" in Page(f"| h |\n|---|\n| {text('`a | b`')} |").html


def test_prose_keeps_its_breaks():
    assert prose("  One\r\ntwo\n\n\n\n- three\n") == "One\ntwo\n\n\\- three"


@given(untrusted | st.integers(240, 520).map(lambda n: "`" * n + "\n@all"), untrusted)
def test_nothing_leaves_a_fence(s, info):
    page = Page(fenced(s, info) + "\nafter")
    assert "".join(page.outside_code).strip() == "after"
    assert "<!-- plan-panel:" not in fenced(s, info)


def test_a_suggestion_keeps_every_character():
    s = "```sh\n\t@a <!-- plan-panel:x -->\u202b\n```\n"
    assert s in unescape(Page(fenced(s, "suggestion")).html)


def test_clip_marks_its_cut():
    assert [clip("one two", chars) for chars in (7, 5, 1, 0)] == ["one two", "one…", "…", ""]


def test_a_path_cannot_end_its_link():
    assert url_path("docs/a (b)#?计.md") == "docs/a%20%28b%29%23%3F%E8%AE%A1.md"


@given(st.lists(st.tuples(st.sampled_from([prose, code, fenced]), untrusted), max_size=4), st.integers(0, 150))
def test_a_cut_body_fits_and_stays_inert(parts, limit):
    body = "\n\n".join(escape(s) for escape, s in parts)
    cut = fit(body, limit)
    assert len(cut.encode()) <= limit
    assert cut == body or len(body.encode()) > limit
    page = Page(cut + "\n\nafter")
    assert page.html.endswith("<p>after</p>\n")
    assert {tag for tag, _ in page.tags} <= {"p", "pre"}
    assert not any(re.search(r"@\w", part) for part in page.outside_code)


def test_a_cut_keeps_as_much_as_fits():
    assert fit("```\n" + "я" * 100 + "\n```", 20) == "```\nяяя\n```\n\n…"


def test_a_link_label_cannot_become_a_footnote():
    assert Page(f"[{text('^]: a')}](/here)").html == '<p><a href="/here">^]: a</a></p>\n'


def test_a_cut_does_not_turn_the_start_of_a_line_into_a_heading():
    assert fit(text("#12 is related"), 6) == "\n…"

"""A comment's Markdown as GitHub would show it: as safe HTML, or as plain text."""

import re
from collections import Counter
from html import escape
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options
from markupsafe import Markup

from app.demo.scene import box_lines
from app.sandbox.github import SandboxComment

EMPTY = {"br", "hr"}
PAIRED = {
    *("p", "blockquote", "pre", "ul", "ol", "li", "details", "summary", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("table", "thead", "tbody", "tr", "th", "td"),
    *("a", "b", "i", "em", "strong", "del", "ins", "code", "kbd", "sub", "sup"),
}
KEPT_ATTRIBUTES = {"details": "open", "ol": "start", "pre": "lang", "td": "align", "th": "align"}
LINE_RANGE = re.compile(r"-L[0-9]+$")

Attributes = list[tuple[str, str | None]]


def _unsafe_html(body: str) -> str:
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_HARDBREAKS | Options.CMARK_OPT_SOURCEPOS
    return str(cmarkgfm.github_flavored_markdown_to_html(body, options))


def as_html(body: str, site: str, comment: SandboxComment | None = None) -> Markup:
    """Renders Markdown as safe HTML. Links into `site` stay in the page, and only a `comment` has live boxes."""
    sanitiser = _Sanitiser(site, comment)
    sanitiser.feed(_unsafe_html(body))
    return Markup("".join([*sanitiser.parts, *(f"</{tag}>" for tag in reversed(sanitiser.open))]))


def as_text(body: str) -> str:
    """Renders Markdown as plain text, without what is folded or in small print."""
    reader = _TextExtractor()
    reader.feed(_unsafe_html(body))
    return "\n".join(filter(None, map(str.strip, "".join(reader.parts).split("\n"))))


class _Sanitiser(HTMLParser):
    """Writes out only the tags and attributes that it knows, so nothing of the input passes through as markup."""

    def __init__(self, site: str, comment: SandboxComment | None) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.open: list[str] = []
        self._depth: Counter[str] = Counter()
        self._site = site
        self._boxes = {str(line): f"box-{comment.id}-{line}" for line in box_lines(comment)} if comment else {}
        self._item_line = ""

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag == "li":
            self._item_line = given.get("data-sourcepos", "").partition(":")[0]
        if tag == "input" and (box := self._boxes.pop(self._item_line, None)):
            checked = " checked" if "checked" in given else ""
            self.parts.append(f'<input type="checkbox" id="{box}" aria-label="Choose this"{checked}>')
        elif tag == "img":  # the page loads nothing from elsewhere
            self.handle_data(f"[image: {given.get('alt', '')}]")
        elif tag in EMPTY:
            self.parts.append(f"<{tag}>")
        elif tag in PAIRED:
            kept = self._link(given.get("href", "")) if tag == "a" else {}
            kept |= {name: value for name, value in given.items() if name == KEPT_ATTRIBUTES.get(tag)}
            self.parts += [f"<{tag}", *(f' {name}="{escape(value)}"' for name, value in kept.items()), ">"]
            self.open.append(tag)
            self._depth[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        while self._depth[tag]:
            innermost = self.open.pop()
            self._depth[innermost] -= 1
            self.parts.append(f"</{innermost}>")
            if innermost == tag:
                return

    def handle_data(self, data: str) -> None:
        self.parts.append(escape(data))

    def _link(self, href: str) -> dict[str, str]:
        if href.startswith(f"{self._site}/"):
            return {"href": "#" + LINE_RANGE.sub("", href.partition("#")[2])}
        if href.startswith(("https://", "http://", "mailto:")):
            return {"href": href, "rel": "noreferrer", "target": "_blank"}
        return {}


class _TextExtractor(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._hidden = 0

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        if tag in ("details", "sub"):
            self._hidden += 1
        marks = {"li": "- ", "blockquote": "> ", "input": "[x]" if "checked" in dict(attrs) else "[ ]"}
        self.handle_data(marks.get(tag, ""))
        if tag == "br":
            self.handle_data("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("details", "sub") and self._hidden > 0:
            self._hidden -= 1

    def handle_data(self, data: str) -> None:
        opens_a_block = data == "\n" and self.parts[-1:] in (["- "], ["> "])
        if data and not self._hidden and not opens_a_block:
            self.parts.append(data)

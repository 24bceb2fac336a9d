"""A comment's Markdown as GitHub would show it: as safe HTML, or as plain text."""

from collections import Counter
from collections.abc import Callable
from html import escape
from html.parser import HTMLParser
from textwrap import dedent, indent

from markupsafe import Markup

from app.demo.scene import box_lines
from app.sandbox.github import SandboxComment
from handlers.cmark import Options, to_html

EXTENSIONS = ("table", "autolink", "tagfilter", "strikethrough", "tasklist")
EMPTY = {"br", "hr"}
PAIRED = {
    *("p", "blockquote", "pre", "ul", "ol", "li", "details", "summary", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("table", "thead", "tbody", "tr", "th", "td"),
    *("a", "b", "i", "em", "strong", "del", "ins", "code", "kbd", "sub", "sup"),
}
KEPT_ATTRIBUTES = {"details": "open", "ol": "start", "pre": "lang", "td": "align", "th": "align"}

Attributes = list[tuple[str, str | None]]
Relink = Callable[[str], str | None]  # where the demo shows an address, if it does


def _unsafe_html(body: str) -> str:
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_HARDBREAKS | Options.CMARK_OPT_SOURCEPOS
    return to_html(body, options | Options.CMARK_OPT_GITHUB_PRE_LANG, EXTENSIONS)


def as_html(body: str, relink: Relink, comment: SandboxComment | None = None, suggestion: str = "") -> Markup:
    """Renders Markdown as safe HTML.

    Only a `comment` has live boxes. `suggestion` is trusted HTML, which stands in for the first suggestion block.
    """
    sanitiser = _Sanitiser(relink, comment, suggestion)
    sanitiser.feed(_unsafe_html(body))
    return Markup("".join([*sanitiser.parts, *(f"</{tag}>" for tag in reversed(sanitiser.open))]))


def as_text(body: str) -> str:
    """Renders Markdown as plain text, without what is folded or in small print."""
    reader = _TextExtractor()
    reader.feed(_unsafe_html(body))
    lines = [line.strip(" ") for line in "".join(reader.parts).split("\n")]
    return "\n".join(filter(None, lines))


class _Sanitiser(HTMLParser):
    """Writes out only the tags and attributes that it knows, so nothing of the input passes through as markup."""

    def __init__(self, relink: Relink, comment: SandboxComment | None, suggestion: str) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.open: list[str] = []
        self._depth: Counter[str] = Counter()
        self._relink = relink
        self._suggestion = suggestion
        self._in_suggestion = False
        self._boxes = {str(line): f"box-{comment.id}-{line}" for line in box_lines(comment)} if comment else {}
        self._item_line = ""

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        given = {name: value or "" for name, value in attrs}
        if self._in_suggestion:
            return
        if tag == "li":
            self._item_line = given.get("data-sourcepos", "").partition(":")[0]
        if tag in ("ul", "ol"):  # a list inside an option is no part of its label
            self.handle_endtag("label")
        if tag == "pre" and given.get("lang") == "suggestion" and self._suggestion:
            self.parts.append(self._suggestion)
            self._suggestion = ""
            self._in_suggestion = True
        elif tag == "input" and (box := self._boxes.pop(self._item_line, None)):
            checked = " checked" if "checked" in given else ""
            self._open("label", {})  # it ends with its list item
            self.parts.append(f'<input type="checkbox" id="{box}"{checked}>')
        elif tag == "img":  # the page loads nothing from elsewhere
            self.handle_data(f"[image: {given.get('alt', '')}]")
        elif tag in EMPTY:
            self.parts.append(f"<{tag}>")
        elif tag in PAIRED:
            kept = self._link(given.get("href", "")) if tag == "a" else {}
            kept |= {name: value for name, value in given.items() if name == KEPT_ATTRIBUTES.get(tag)}
            self._open(tag, kept)

    def handle_endtag(self, tag: str) -> None:
        if self._in_suggestion:
            self._in_suggestion = tag != "pre"
            return
        while self._depth[tag]:
            innermost = self.open.pop()
            self._depth[innermost] -= 1
            self.parts.append(f"</{innermost}>")
            if innermost == tag:
                return

    def handle_data(self, data: str) -> None:
        if not self._in_suggestion:
            self.parts.append(escape(data))

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        self.parts += [f"<{tag}", *(f' {name}="{escape(value)}"' for name, value in attributes.items()), ">"]
        self.open.append(tag)
        self._depth[tag] += 1

    def _link(self, href: str) -> dict[str, str]:
        if local := self._relink(href):
            return {"href": local}
        if href.startswith(("https://", "http://", "mailto:")):
            return {"href": href, "rel": "noreferrer", "target": "_blank"}
        return {}


class _TextExtractor(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._hidden = 0
        self._in_code = False

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        if tag in ("details", "sub"):
            self._hidden += 1
        marks = {"li": "- ", "blockquote": "> ", "input": "[x]" if "checked" in dict(attrs) else "[ ]"}
        self.handle_data(marks.get(tag, ""))
        if tag == "br":
            self.handle_data("\n")
        if tag == "pre":
            self.handle_data("Suggested change:\n" if ("lang", "suggestion") in attrs else "")
            self._in_code = True

    def handle_endtag(self, tag: str) -> None:
        if tag in ("details", "sub") and self._hidden > 0:
            self._hidden -= 1
        if tag == "pre":
            self._in_code = False

    def handle_data(self, data: str) -> None:
        opens_a_block = data == "\n" and self.parts[-1:] in (["- "], ["> "])
        if data and not self._hidden and not opens_a_block:
            self.parts.append(indent(dedent(data), "| ") if self._in_code else data)

"""Jinja filters that keep text from a plan, a comment or a model as text in GitHub's Markdown.

The output is for Markdown positions: not inside a raw HTML block such as <summary>, and not between backticks.
"""

import re
from urllib.parse import quote

# GitHub looks for mentions, references and addresses after it has undone backslashes and entities.
# Only a character in between stops it, and the word joiner has no width.
_JOINER = "\u2060"
_ELLIPSIS = "…"

_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_LINKABLE = re.compile(r"@|#(?=\d)|gh-(?=\d)|:(?=//)|www(?=\.)|(?<!\w):(?=[\w+-]++:)", re.I)
_INLINE_MARKUP = re.compile(
    r"[`\[\]~|]"
    r"|\\(?![a-zA-Z0-9 ])"
    r"|(?<! )\*|\*(?! )"
    r"|(?<![^\W_])_|_(?![^\W_])"
    r"|<(?! )"
    r"|&(?=#|\w*+(?:;|$))"
    r"|\$(?![0-9])"  # a price cannot close a formula
    r"|!$|(?<!\w)#$"  # these would join what a template puts next, or close a heading
)
_REPLACEMENTS = {"<": "&lt;", "&": "&amp;", "$": "<span>$</span>"}  # GitHub's documented way to write a dollar sign
_BLOCK_START = re.compile(r"^(?:[0-9]++(?=[.)](?: |$))|(?=[>=/^]|[-+](?![^\W_])|#++(?: |$)|:-))")
# Between backticks these would still split a table cell, define a link, tick a box or show a marker in the source.
_UNSAFE_IN_BACKTICKS = re.compile(r"[`|]|\]:|\[x\]|<!--", re.I)
_FENCE = re.compile(r"( {0,3})(`{3,}+(?=[^`]*+$)|~{3,}+)(.*)")


def text(s: str) -> str:
    """One line that is safe in a paragraph, heading, table cell, list item, quote, emphasis or link label."""
    pieces = re.split("(`+)", _one_line(s))  # runs of backticks at the odd positions
    closers = _closers(pieces)
    out = []
    start = 0
    at = 1
    while at < len(pieces):
        if (end := closers.get(at)) is not None:
            out += [_plain("".join(pieces[start:at])), code("".join(pieces[at + 1 : end])) or " "]
            start = end + 1
            at = end
        at += 2
    line = "".join([*out, _plain("".join(pieces[start:]))]).strip()
    return _BLOCK_START.sub(lambda match: match[0] + "\\", line)


def prose(s: str) -> str:
    """Like `text`, keeping line and paragraph breaks."""
    return re.sub(r"\n{3,}", "\n\n", "\n".join(text(line) for line in s.splitlines())).strip()


def code(s: str) -> str:
    """An inline code span, safe wherever `text` is."""
    line = _one_line(s)
    if _UNSAFE_IN_BACKTICKS.search(line):
        return f"<code>{_plain(line)}</code>"
    return f"`{line}`" if line else ""


def fenced(s: str, info: str = "") -> str:
    """A code block, to be placed at the start of a line. A suggestion keeps every character, since it is committed."""
    if info != "suggestion":
        s = _UNPRINTABLE.sub("", s).replace("<!-- plan-panel:", f"<!--{_JOINER} plan-panel:")
    s = s.replace("`" * 250, "`" * 250 + _JOINER)  # GitHub's parser counts a fence only up to 255
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", s)), default=0))
    language = re.sub(r"[^\w+-]", "", info)
    content = s.removesuffix("\n") + "\n" if s else ""
    return f"{fence}{language}\n{content}{fence}"


def clip(s: str, chars: int) -> str:
    """At most `chars` characters. Clip before escaping: a cut can break an escape."""
    return s if len(s) <= chars else (s[: max(chars - 1, 0)].rstrip() + _ELLIPSIS)[:chars]


def url_path(s: str) -> str:
    return quote(s, errors="replace")


def fit(body: str, max_bytes: int) -> str:
    """Cut a finished body to `max_bytes` of UTF-8, leaving no fence or code span open."""
    if len(body.encode()) <= max_bytes:
        return body
    ending = f"\n{_ELLIPSIS}"
    room = max_bytes - len(ending.encode())
    kept = []
    closer = ""
    for line in re.split(r"\r\n?|\n", body):
        closer_after = _closer_after(line, closer)
        size = len(line.encode()) + 1
        if size + len(closer_after) > room:
            part = line.encode()[: max(room - len(closer) - 1, 0)].decode(errors="ignore")
            # Stop before any markup: half a code span would set its content free.
            part = re.split(r"[`~<\[]", part, maxsplit=1)[0]
            if any(map(str.isalpha, part)):  # a bare "#" or "1." would start a block
                kept.append(part + "\n")
            break
        kept.append(line + "\n")
        room = room - size
        closer = closer_after
    return "".join(kept) + closer + ending if room >= 0 else ""


def _one_line(s: str) -> str:
    return " ".join(_UNPRINTABLE.sub("", s).split())


def _plain(s: str) -> str:
    escaped = _INLINE_MARKUP.sub(lambda match: _REPLACEMENTS.get(match[0], "\\" + match[0]), s)
    return _LINKABLE.sub(lambda match: match[0] + _JOINER, escaped)


def _closers(pieces: list[str]) -> dict[int, int]:
    """For each run of backticks, the position of the next one of the same length."""
    closers = {}
    latest = dict[str, int]()
    for at in range(1, len(pieces), 2):
        if pieces[at] in latest:
            closers[latest[pieces[at]]] = at
        latest[pieces[at]] = at
    return closers


def _closer_after(line: str, closer: str) -> str:
    """The line that would close the fence that is open after this one, or "" if none is."""
    fence = _FENCE.match(line)
    if fence is None:
        return closer
    if not closer:
        return f"{fence[1]}{fence[2]}\n"
    return "" if fence[2].startswith(closer.strip()) and not fence[3].strip(" \t") else closer

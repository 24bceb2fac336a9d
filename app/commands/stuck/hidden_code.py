"""Finds what a log or a comment quotes from the files that config hides.

It goes by the file's name: a diff of it, a tool's report on it with the source that the tool prints, or a code block
that follows its name. Code that is pasted with no name cannot be told from other text.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from app.config import RepoConfig

HIDDEN_FILE = "[a hidden file]"
HIDDEN_LINES = "[lines about a hidden file]"
LONGEST_PATH = 400

IN_PATH = r"[\w.@+~/\\-]"
BEFORE_GREP_CONTEXT = rf"(?<!{IN_PATH}){IN_PATH}*?\.[a-z]++(?=-\d++-)"  # as in cart.py-12-total
BRACKETS = rf"[\[(][\w.\[-]++[\])]++(?=[/.]){IN_PATH}++"  # as in app/[id]/page.tsx
PATH = re.compile(rf"{BEFORE_GREP_CONTEXT}|{IN_PATH}++(?:{BRACKETS})*+")
# What stands before a line's own text: the marks of a quotation, or the job, step and time in a CI log.
PREFIX = re.compile(r"(?:> ?(?![ \d]* \|))*(?:(?:[^\t]*+\t){0,2}\[?\d{4}-\d\d-\d\dT[\d:.]++Z\]? ?)?")
# After a path: a line number in any tool's notation, or a message. The path may go on past a space.
POSITION = re.compile(r"""(?: [\w./-]+){0,3}?(?::\[?\d|\(\d|["']?,? (?:on )?line \d|#L\d|-\d+-|,line=\d)|:.*\S""")
DIFF_HEADER = re.compile(r"\s*(?:diff -|Index: |--- |\+\+\+ )")
DIFF_BODY = re.compile(r"[ +@\\=-]|$|index |(?:old|new|deleted) (?:file )?mode |(?:dis)?similarity |rename |copy ")
FENCE = re.compile(r"\s*(?:```|~~~)")
BLOCK_TITLE = re.compile(r"\s*(?:#|//|--|/\*|\$ )")  # a comment or a command that says which file follows
GUTTER = re.compile(r"\s*+>?\s*+\d*+\s*+[|│]")
CARET = re.compile(r"\s*[~^]+\s*$")
PYTEST_MARK = re.compile(r"[>E] {3}")
PYTEST_END = re.compile(r"\S+:\d+: ?\w*\s*$")


class HiddenCode:
    def __init__(self, config: RepoConfig, known_paths: Iterable[str] = ()) -> None:
        """With the project's `known_paths`, a file is also recognised by the end of its path, such as its name."""
        self._config = config
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in known_paths if config.hide else ():
            self._by_name[path.lower().rpartition("/")[2]].append(path.lower())
        self._is_hidden = cache(self._means_hidden_file)

    def remove(self, raw: str, filtered: str) -> str:
        """`filtered` without the hidden code. It is `raw` after the privacy filter, which keeps lines in place.

        Names are looked for in `raw`, since the filter may have withheld a part of one.
        """
        if not self._config.hide:
            return filtered
        quoted = self._quoted_lines(raw.split("\n"))
        kept = []
        for index, line in enumerate(filtered.split("\n")):
            if index not in quoted:
                kept.append(PATH.sub(self._mask, line))
            elif index - 1 not in quoted:
                kept.append(HIDDEN_LINES)
        return "\n".join(kept)

    def _mask(self, word: re.Match[str]) -> str:
        return HIDDEN_FILE if self._is_hidden(word[0]) else word[0]

    def _means_hidden_file(self, word: str) -> bool:
        spelled = re.sub(r"\\+", "/", word).lower().rstrip(".")
        path = re.sub(r"^(?:[ab]/|\.{1,2}/)+", "", spelled)
        if len(path) > LONGEST_PATH or not path.strip("/"):
            return False
        namesakes = self._by_name.get(path.rpartition("/")[2], [])
        if spelled in namesakes:
            return self._config.is_hidden(spelled)
        # A log may name a file from the machine's root, or from a folder inside the project.
        if inside := [known for known in namesakes if f"/{path}".endswith(f"/{known}")]:
            return self._config.is_hidden(max(inside, key=len))
        if longer := [known for known in namesakes if known.endswith(f"/{path}")]:
            return all(map(self._config.is_hidden, longer))
        if "/" not in path:
            # Where config hides all but a few files, any word with a dot would match.
            return "." in path and self._config.is_hidden(path) and not self._config.is_hidden("any.word")
        parts = path.split("/")
        starts = range(1, len(parts)) if path.startswith("/") else [0]
        return any(self._config.is_hidden("/".join(parts[start:])) for start in starts)

    def _quoted_lines(self, raw: Sequence[str]) -> set[int]:
        lines = [PREFIX.sub("", line, count=1) for line in raw]
        fences = [index for index, line in enumerate(lines) if FENCE.match(line)]
        fence_ends = dict(zip(fences[::2], [*fences[1::2], len(lines)], strict=False))
        quoted: set[int] = set()
        end = 0
        for index, line in enumerate(lines):
            if index < end:
                continue
            names = [word for word in PATH.finditer(line) if self._is_hidden(word[0])]
            if not names:
                continue
            start = index
            if DIFF_HEADER.match(line):
                end = _end_of_diff(lines, index)
            elif names[0][0] == line.strip() or any(POSITION.match(line, name.end()) for name in names):
                start = _start_of_report(raw, lines, index)
                end = _end_of_report(raw, lines, index)
            else:  # a sentence, which loses only the name
                start = index + 1
                end = _end_of_indented_block(lines, index)
            quoted.update(range(start, end))
            if block := _named_block(lines, fence_ends, index, end):
                quoted.update(block)
                end = block.stop
        return quoted


def _named_block(lines: Sequence[str], fence_ends: dict[int, int], name: int, after: int) -> range | None:
    """The lines of the code block that the line at index `name` gives a title to, or that follows from `after`."""
    if name in fence_ends:
        return range(name + 1, fence_ends[name])
    if name - 1 in fence_ends and BLOCK_TITLE.match(lines[name]):
        return range(name + 1, fence_ends[name - 1])
    following = next(_not_blank(lines, after), len(lines))
    return range(following + 1, fence_ends[following]) if following in fence_ends else None


def _not_blank(lines: Sequence[str], start: int) -> Iterator[int]:
    return (index for index in range(start, len(lines)) if lines[index].strip())


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _end_of_diff(lines: Sequence[str], header: int) -> int:
    """The index after one file's diff."""
    indent = _indent(lines[header])
    in_hunks = False
    for index in range(header + 1, len(lines)):
        line = lines[index][indent:]
        following = lines[index + 1][indent:] if index + 1 < len(lines) else ""
        next_file = in_hunks and line.startswith("--- ") and following.startswith("+++ ")
        if next_file or not DIFF_BODY.match(line):
            return index
        in_hunks = in_hunks or line.startswith("@@")
    return len(lines)


def _end_of_indented_block(lines: Sequence[str], first: int) -> int:
    indent = _indent(lines[first])
    return next((index for index in _not_blank(lines, first + 1) if _indent(lines[index]) <= indent), len(lines))


def _end_of_report(raw: Sequence[str], lines: Sequence[str], first: int) -> int:
    """The index after the source and the details that a tool prints below a position."""
    end = first + 1
    for index in _not_blank(lines, first + 1):
        line = lines[index]
        pointed_at = any(CARET.match(each) for each in lines[index : index + 2])
        numbered = GUTTER.match(line) or re.match(r"\s*\d+ ", line)
        if not (_indent(line) > _indent(lines[first]) or numbered or pointed_at or _is_pytest_source(raw[index], line)):
            break
        end = index + 1
    return end


def _start_of_report(raw: Sequence[str], lines: Sequence[str], position: int) -> int:
    """The index of a report's first line. pytest and Jest print the source above the position."""
    after_pytest = PYTEST_END.match(lines[position])
    after_jest = lines[position].lstrip().startswith("at ")
    start = position
    while start > 0:
        above = lines[start - 1]
        by_pytest = after_pytest and (above.startswith("    ") or _is_pytest_source(raw[start - 1], above))
        by_jest = after_jest and GUTTER.match(above)
        if above.strip() and not (by_pytest or by_jest):
            break
        start -= 1
    return start


def _is_pytest_source(raw: str, line: str) -> bool:
    """Whether pytest marks the line as the one that failed, or as its error. The first mark looks like a quotation."""
    return bool(PYTEST_MARK.match(line) or PYTEST_MARK.match(raw))

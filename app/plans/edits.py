"""Turns proposed edits into whole-line replacements, a revised file and a patch."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from app.plans.document import Document
from app.plans.layout import fit, keeps_structure
from app.plans.markup import is_balanced
from app.plans.quotes import Span
from app.plans.source import BOM
from app.privacy import has_placeholder, without_invisible

_CONTEXT_LINES = 3


@dataclass(frozen=True)
class Edit:
    quote: str
    replacement: str


@dataclass(frozen=True)
class Placed:
    """Edits that share a line get the same lines and the same `new_lines`, which hold all of them."""

    edit: Edit
    line: int
    end_line: int
    new_lines: str
    path: str  # of the file that has these lines


def place(doc: Document, edits: Iterable[Edit]) -> tuple[list[Placed], list[Edit]]:
    """The edits that can be made, in the document's order, and those refused. Of two that overlap, the first wins."""
    holders = {edit: _files_with(doc, edit.quote) for edit in edits}
    placed = []
    for file in doc.files:
        placed += _place_in_file(file, [edit for edit, paths in holders.items() if paths == [file.path]])
    made = {each.edit for each in placed}
    return placed, [edit for edit in holders if edit not in made]


def _files_with(doc: Document, quote: str) -> list[str]:
    return [file.path for file in doc.files if next(file.finder.exact(quote), None)]


def _place_in_file(doc: Document, edits: Sequence[Edit]) -> list[Placed]:
    accepted: dict[Span, Edit] = {}
    for edit in edits:
        span = _only_span(doc, edit.quote)
        if span and _is_safe(doc, span, edit) and not any(_overlap(span, other) for other in accepted):
            accepted[span] = edit
    placed = []
    for spans in _sharing_lines(doc, sorted(accepted)):
        line, end_line = doc.lines_of(Span(spans[0].start, spans[-1].end))
        parts = []
        done = doc.line_starts[line - 1]
        for span in spans:
            parts += [doc.text[done : span.start], _replacement(doc, span, accepted[span])]
            done = span.end
        new_lines = "".join(parts) + doc.text[done:].partition("\n")[0]
        placed += [Placed(accepted[span], line, end_line, new_lines, doc.path) for span in spans]
    return placed


def changes_words(doc: Document, placed: Placed) -> bool:
    """Whether the edit does more than wrap its lines anew, or drop markup that its quote left out."""
    lines = doc.file_at(placed.path).source.lines[placed.line - 1 : placed.end_line]
    words_before = " ".join(lines).split()
    return placed.edit.quote.split() != placed.edit.replacement.split() and words_before != placed.new_lines.split()


def by_file(doc: Document, placed: Sequence[Placed]) -> list[tuple[Document, list[Placed]]]:
    """Each file that is edited, with its edits."""
    groups = [(file, [each for each in placed if each.path == file.path]) for file in doc.files]
    return [(file, edits) for file, edits in groups if edits]


def revise(doc: Document, placed: Sequence[Placed]) -> bytes:
    """One file with its edits made, in its own encoding and line endings."""
    lines = _lines_with_endings(doc.source.content)
    for start, end, new in reversed(_replacements(doc, lines, placed)):
        lines[start:end] = new
    return "".join(lines).encode(doc.source.encoding)


def patch(doc: Document, placed: Sequence[Placed]) -> str:
    """A unified diff whose context stops short of withheld and hidden lines.

    Where such a line directly follows an edit, git wants `git apply --unidiff-zero`, which takes every other patch too.
    """
    return "".join(_patch_of_file(file, edits) for file, edits in by_file(doc, placed))


def _patch_of_file(doc: Document, placed: Sequence[Placed]) -> str:
    lines = _lines_with_endings(doc.source.content)
    output = []
    shift = 0
    for hunk in _nearby(doc, _replacements(doc, lines, placed)):
        first = done = hunk[0].start - _context(doc, range(hunk[0].start - 1, -1, -1))
        last = hunk[-1].end + _context(doc, range(hunk[-1].end, len(lines)))
        body = []
        for start, end, new in hunk:
            body += [*_signed(" ", lines[done:start]), *_signed("-", lines[start:end]), *_signed("+", new)]
            done = end
        body += _signed(" ", lines[done:last])
        growth = sum(len(new) - (end - start) for start, end, new in hunk)
        output += [f"@@ -{first + 1},{last - first} +{first + shift + 1},{last - first + growth} @@\n", *body]
        shift += growth
    header = f"--- {_git_name('a/' + doc.path)}\n+++ {_git_name('b/' + doc.path)}\n"
    return header + "".join(output) if output else ""


def _only_span(doc: Document, quote: str) -> Span | None:
    spans = list(doc.finder.exact(quote))
    # One passage can be found in several readings, with and without its markup.
    if not spans or not all(_overlap(span, spans[0]) for span in spans) or _repeats_itself(doc, quote, spans[0]):
        return None
    as_written = doc.text[spans[0].start : spans[0].end].split() == quote.split()
    if as_written:
        return spans[0]
    span = doc.finder.with_markup(spans[0])
    return span if is_balanced(doc.text[span.start : span.end]) or not is_balanced(quote) else None


def _repeats_itself(doc: Document, quote: str, span: Span) -> bool:
    """As `go go` does in `go go go`."""
    return any(
        re.search(r"[^\W_]", doc.text[span.end : later.end]) for later in doc.finder.exact(quote, span.start + 1)
    )


def _overlap(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end


def _replacement(doc: Document, span: Span, edit: Edit) -> str:
    """The replacement as it fits the span, which holds none of the space around the quote."""
    text = without_invisible(edit.replacement).replace("\r\n", "\n").replace("\r", "\n")
    lead = edit.quote[: len(edit.quote) - len(edit.quote.lstrip())]
    trail = edit.quote[len(edit.quote.rstrip()) :]
    return fit(doc, span, edit.quote, text.removeprefix(lead).removesuffix(trail))


def _is_safe(doc: Document, span: Span, edit: Edit) -> bool:
    line, end_line = doc.lines_of(span)
    text = _replacement(doc, span, edit)
    untouched = doc.altered_lines.isdisjoint(range(line, end_line + 1))
    # A document rebuilt from filtered text has placeholders on lines that look unaltered.
    written = "\n".join([text, *doc.source.lines[line - 1 : end_line]])
    # To git, a file with CR alone is one line, which a suggestion would replace whole.
    writable = doc.source.can_hold(text) and not doc.source.ends_lines_with_cr
    return untouched and writable and not has_placeholder(written) and keeps_structure(doc, span, edit.quote, text)


def _sharing_lines(doc: Document, spans: list[Span]) -> list[list[Span]]:
    groups: list[list[Span]] = []
    for span in spans:
        if groups and doc.lines_of(groups[-1][-1])[1] == doc.lines_of(span)[0]:
            groups[-1].append(span)
        else:
            groups.append([span])
    return groups


class _Replacement(NamedTuple):
    start: int
    end: int
    new: list[str]


def _lines_with_endings(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _replacements(doc: Document, lines: list[str], placed: Sequence[Placed]) -> list[_Replacement]:
    found = []
    for line, end_line, text in sorted({(item.line, item.end_line, item.new_lines) for item in placed}):
        last = lines[0].removeprefix(BOM) if end_line == 1 else lines[end_line - 1]
        ending = last[len(doc.source.lines[end_line - 1]) :]
        newline = ending or ("\r\n" if lines[0].endswith("\r\n") else "\n")
        mark = BOM if line == 1 and lines[0].startswith(BOM) else ""
        # As in a GitHub suggestion, no text at all removes the lines.
        new = _lines_with_endings(mark + (text.replace("\n", newline) + ending if text else ""))
        found.append(_Replacement(line - 1, end_line, [mark + ending] if new == [BOM] else new))
    return found


def _context(doc: Document, indexes: range) -> int:
    """How many of these lines may be shown, counted from the first."""
    wanted = indexes[:_CONTEXT_LINES]
    return next((count for count, index in enumerate(wanted) if index + 1 in doc.altered_lines), len(wanted))


def _nearby(doc: Document, replacements: list[_Replacement]) -> list[list[_Replacement]]:
    hunks: list[list[_Replacement]] = []
    for item in replacements:
        between = range(hunks[-1][-1].end + 1, item.start + 1) if hunks else None
        if between is not None and len(between) <= 2 * _CONTEXT_LINES and doc.altered_lines.isdisjoint(between):
            hunks[-1].append(item)
        else:
            hunks.append([item])
    return hunks


def _signed(sign: str, lines: list[str]) -> Iterator[str]:
    return (sign + line + ("" if line.endswith("\n") else "\n\\ No newline at end of file\n") for line in lines)


def _git_name(name: str) -> str:
    escaped = re.sub(r'["\\\x00-\x1f\x7f]', lambda match: f"\\{ord(match[0]):03o}", name)
    if escaped != name:
        return f'"{escaped}"'
    return f"{name}\t" if " " in name else name

"""A document as reviewers may see it, and the passages that they quote."""

import hashlib
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from pathlib import PurePosixPath

from app.plans.blocks import Block, split_blocks
from app.plans.comments import blank_comments
from app.plans.formats import Format
from app.plans.markup import mask_line_markers
from app.plans.payloads import without_payloads
from app.plans.quotes import QuoteFinder, Span, is_quotable
from app.plans.remains import is_hollow
from app.plans.source import NotText, Source
from app.privacy import PLACEHOLDER, Filtered, PrivacyFilter, Withheld, without_invisible

MAX_BYTES = 400 * 1024

_MAX_FILE_BYTES = 10 * 2**20
_MAX_QUOTE = 600
_LFS_POINTER = re.compile(r"version https://\S+/spec/v1\s+(?:ext-.*\s+)*oid sha256:")
_DECLARED_TITLE = re.compile(r"(?:---\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*?title:(.+)", re.IGNORECASE)
_CONCEALING = re.compile(
    r"</?private(?:\s[^<>]{0,200})?>|<!--|-->|\{ ?/\*|\*/ ?\}|^\[[^\[\]\n]{0,100}\]: *(?:#|<>)",
    re.IGNORECASE | re.MULTILINE,
)


class Unreadable(Exception):
    """The file cannot be reviewed. The message names it and says why."""


@dataclass(frozen=True)
class Anchor:
    quote: str
    line: int
    end_line: int
    section: str
    passage: str
    file: str = ""  # which file has these lines, in a plan of several


@dataclass(frozen=True, repr=False)
class Document:
    """A file's text. `text` is filtered, and may be sent and stored. `source` is the unfiltered file, and may not."""

    path: str
    text: Filtered
    withheld: tuple[Withheld, ...]
    source: Source
    problem: str = ""  # set when something that is never closed hides a part of it
    stored_version: str = ""  # set where the text is on record under another digest
    context: tuple[str, ...] = ()  # files that bind this plan without being part of it
    left_out: tuple[str, ...] = ()  # files of this plan that no model may read
    is_task_file: bool = False  # it is a larger plan's list of tasks, so its ticks only track the work

    @classmethod
    def read(
        cls, path: str, data: bytes, privacy: PrivacyFilter, max_bytes: int = MAX_BYTES, *, is_main: bool = True
    ) -> "Document":
        """A file that can be reviewed whole, or Unreadable. Embedded pictures do not count toward `max_bytes`.

        Only a plan's main file has to say something. Another may be a template that nobody has filled in yet.
        """
        check_file_size(path, len(data), max_bytes)
        try:
            source = Source.read(data)
        except NotText as problem:
            raise Unreadable(f"{path} {problem}") from None
        if is_main and not source.text.strip():
            raise Unreadable(f"{path} is empty.")
        if _LFS_POINTER.match(source.text):
            raise Unreadable(f"{path} is a Git LFS pointer, not the text itself. Keep plans out of Git LFS.")
        if len(data) > max_bytes:
            _check_text_size(path, source, max_bytes)
        written = without_payloads(_joined(source))
        document = cls._filtered(path, source, written, privacy)
        if document.problem:
            raise Unreadable(f"{path} {document.problem}")
        if is_main and is_hollow(written, document.text, Format.of(path)):
            raise Unreadable(
                f"{path} has next to nothing visible left once comments and private text are taken out. "
                "Reviewers read neither, so move the plan out of them."
            )
        return document

    @classmethod
    def of(cls, path: str, text: str, privacy: PrivacyFilter) -> "Document":
        """A document from text already in hand, which is never refused. Source code is only filtered."""
        source = Source(text)
        text = _joined(source)
        return cls._filtered(
            path, source, text if Format.of(path) is Format.SOURCE else without_payloads(text), privacy
        )

    @classmethod
    def _filtered(cls, path: str, source: Source, text: str, privacy: PrivacyFilter) -> "Document":
        # The filter goes first: a key in a comment is still a leaked key, and a comment may hold a <private> tag.
        scan = privacy.scan(text)
        visible = blank_comments(scan.text, Format.of(path))
        problem = ""
        if line := visible.unclosed_comment:
            problem = (
                f"opens a comment on line {line} and never closes it, which hides what follows. Close or remove it."
            )
        if line := scan.unclosed_private:
            problem = f"opens a <private> block on line {line} and never closes it. Add </private> where it should end."
        if visible.text == scan.text:
            return cls(path, scan.text, scan.withheld, source, problem)
        rescan = privacy.scan(visible.text)
        withheld = tuple(sorted(scan.withheld + rescan.withheld, key=lambda each: each.line))
        return cls(path, rescan.text, withheld, source, problem)

    def as_version(self, version: str) -> "Document":
        """The same document, with the digest under which it is on record."""
        return self if version == self.digest else replace(self, stored_version=version)

    @property
    def files(self) -> tuple["Document", ...]:
        """The files that it is made of, the main one first."""
        return (self,)

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files]

    def file_at(self, path: str) -> "Document":
        return self.files[self.paths.index(path)]

    def is_named(self, path: str) -> bool:
        """Whether this is its own path, that of one of its files, or the folder of its main one."""
        return path in (self.path, *self.paths, self.paths[0].rpartition("/")[0])

    def place_of(self, line: int) -> tuple[str, int]:
        """A line of `text`, as the `file` and `line` of an anchor."""
        return "", line

    def lines_before(self, file: str) -> int:
        """How many lines of `text` come before the first of an anchor's `file`."""
        return 0

    def file_named_in(self, remark: str) -> str:
        """The first of its files that the remark names, if it has several."""
        return ""

    @cached_property
    def blocks(self) -> list[Block]:
        return list(split_blocks(self.text, Format.of(self.path), is_task_file=self.is_task_file))

    @cached_property
    def substance_digest(self) -> str:
        """Equal for two texts that do not differ in substance."""
        return _digest(self.blocks)

    @property
    def digest(self) -> str:
        """Names this version of the text."""
        return self.stored_version or self.substance_digest

    @cached_property
    def title(self) -> str:
        declared = _DECLARED_TITLE.match(self.text[:4000])
        heading = next((block.section for block in self.blocks if block.section), "")
        return (declared[1].strip(" \"'")[:200] if declared else "") or heading or PurePosixPath(self.path).stem

    @cached_property
    def finder(self) -> QuoteFinder:
        return QuoteFinder(self.text)

    @cached_property
    def line_starts(self) -> list[int]:
        return _line_starts(self.text)

    @cached_property
    def altered_lines(self) -> frozenset[int]:
        """The lines of the file that hold something withheld or hidden."""
        pairs = zip(self.source.lines, self.text.split("\n"), strict=True)
        return frozenset(number for number, (raw, shown) in enumerate(pairs, 1) if raw != shown)

    def lines_of(self, span: Span) -> tuple[int, int]:
        return bisect_right(self.line_starts, span.start), bisect_right(self.line_starts, span.end - 1)

    def blocks_at(self, line: int, end_line: int) -> list[Block]:
        first = bisect_left(self.blocks, line, key=lambda block: block.end_line)
        return self.blocks[first : bisect_right(self.blocks, end_line, key=lambda block: block.line)]

    def find(self, quote: str, near: int | None = None, file: str = "") -> Anchor | None:
        """Where the document says this: nearest to line `near` of `file`, or else first."""
        quote = without_invisible(quote)
        span = self._locate(quote, near)
        if span is None and not quote.isascii():
            # Some editors save an accent apart from its letter, and a model quotes the two as one.
            span = self._locate(unicodedata.normalize("NFD", quote), near)
        if span is None:
            return None
        for shown, words in self._own_words(self.finder.with_markup(span)):
            if is_quotable(words) and next(self.finder.exact(words), None):
                blocks = self.blocks_at(*self.lines_of(shown))
                section = blocks[0].section if blocks else ""
                return Anchor(words, *self.lines_of(span), section, _digest(blocks)[:16])
        return None

    def find_again(self, anchor: Anchor) -> Anchor | None:
        """Where this text has a quote that was found in another."""
        return self.find(anchor.quote, anchor.line, anchor.file)

    def conceals(self, quote: str) -> bool:
        """Whether the quote has left the visible text only by being wrapped in `<private>` or a comment."""
        if not self.altered_lines or not is_quotable(quote) or self.find(quote):
            return False
        finder, starts = self._unconcealed
        fragments = [part for part in PLACEHOLDER.split(without_invisible(quote)) if re.search(r"\w", part)]
        return any(
            not self._concealed_lines.isdisjoint(range(bisect_right(starts, start), bisect_left(starts, end) + 1))
            for start, end in finder.joined(fragments, reach=MAX_BYTES)
        )

    def _locate(self, quote: str, near: int | None) -> Span | None:
        if not is_quotable(quote) or len(quote) > 2 * len(self.text) + _MAX_QUOTE:
            return None
        target = min(max(near or 1, 1), len(self.line_starts))

        def distance(span: Span) -> int:
            line, end_line = self.lines_of(span)
            return max(line - target, target - end_line, 0)

        return self.finder.nearest(quote, self.line_starts[target - 1], distance)

    def _own_words(self, span: Span) -> Iterator[tuple[Span, str]]:
        """The ways to show a passage, best first."""
        span = self._shortened(span)
        passage = self.text[span.start : span.end]
        if re.search(r"\n *>", passage):
            yield span, " ".join(mask_line_markers("x " + passage)[2:].split())
        yield span, " ".join(passage.split())

    def _shortened(self, span: Span) -> Span:
        length = 0
        for word in re.finditer(r"\S+", self.text[span.start : span.end]):
            length += len(word[0]) + 1
            if length > _MAX_QUOTE + 1:
                limit = span.start + word.end() - (length - _MAX_QUOTE - 1)
                at_word = span.start + word.start()
                cuts = [at_word] if limit - at_word < 100 else range(limit, span.start, -1)
                cut = next((cut for cut in cuts if self.finder.is_edge(cut)), limit)
                return Span(span.start, span.start + len(self.text[span.start : cut].rstrip()))
        return span

    @cached_property
    def _unconcealed(self) -> tuple[QuoteFinder, list[int]]:
        text = _CONCEALING.sub(lambda tag: " " + "\n" * tag[0].count("\n"), without_payloads(_joined(self.source)))
        text = without_invisible(text)
        return QuoteFinder(text), _line_starts(text)

    @cached_property
    def _concealed_lines(self) -> set[int]:
        """Altered lines, less those on which the filter only replaced a value."""
        lines = self.text.split("\n")
        return {
            number
            for number in self.altered_lines
            if not PLACEHOLDER.search(lines[number - 1]) or _CONCEALING.search(self.source.lines[number - 1])
        }


def max_file_bytes(max_bytes: int) -> int:
    """The most to read of a file whose text may have `max_bytes`. The rest is room for embedded pictures."""
    return max(max_bytes, _MAX_FILE_BYTES)


def check_file_size(path: str, size: int, max_bytes: int) -> None:
    """Refuses a file that is too large to read at all."""
    if size > (most := max_file_bytes(max_bytes)):
        raise Unreadable(
            f"{path} is too large: the plan size limit is {max_bytes / 1024:g} KiB of text, "
            f"and {most / 2**20:g} MiB with embedded pictures."
        )


def _check_text_size(path: str, source: Source, max_bytes: int) -> None:
    size = len(without_payloads(source.content).encode(source.encoding, "replace"))
    if size > max_bytes:
        raise Unreadable(f"{path} has {size:,} bytes of text, over the plan size limit of {max_bytes / 1024:g} KiB.")


def _joined(source: Source) -> str:
    return "\n".join(source.lines).replace("\r", " ")


def _line_starts(text: str) -> list[int]:
    return list(accumulate((len(line) + 1 for line in text.split("\n")[:-1]), initial=0))


def _digest(blocks: Iterable[Block]) -> str:
    return hashlib.sha256("\n".join(block.substance for block in blocks).encode()).hexdigest()

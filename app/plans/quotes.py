"""Finds a quote in a text: lenient about layout and markup, exact about words, digits and operators."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import accumulate, islice
from typing import NamedTuple

from app.plans.markup import LETTER, MASK, is_balanced, mask_line_markers, mask_markup

_TOKEN = re.compile(rf"{LETTER}++(?:{MASK}++{LETTER}++)*+|[^\s{MASK}]")
_CHUNK = re.compile(rf".{{1,200}}(?:{LETTER}|{MASK})*+", re.DOTALL)
_ELLIPSIS = re.compile(r"[\[(](?:\.\.\.|…)[\])]|\.{3,}|…+")
_LEADING_MARKER = re.compile(r"(?:(?:[>*•-]|#{1,6}|\d{1,9}[.)])\s+)+")
# Matches at an offset that lies inside a word, a number or an operator.
_INSIDE = re.compile(
    rf"""
      (?<={LETTER})(?=_*+{LETTER}|['-]{LETTER}) | (?<={LETTER}['_-])(?={LETTER})
    | (?<=\d)(?=[.,:]\d|%) | (?<=\d[.,:])(?=\d) | (?<=[\s(=][-+.])(?=\d)(?<!\n.)
    | (?<=[<>=!+*/-])(?==) | (?<=[<=-])(?=[<>]) | (?<=>)(?=>) | (?<=[\s(]!)(?=\w)
    """,
    re.VERBOSE,
)
# Bounds the work on a text that repeats one passage without end.
_MAX_OCCURRENCES = 100
_MAX_FRAGMENTS = 8
_ELLIPSIS_REACH = 800


class Span(NamedTuple):
    start: int
    end: int


def is_quotable(quote: str) -> bool:
    """Whether a quote says enough to point at one passage."""
    words = re.findall(rf"{LETTER}+", quote[:1000])
    letters = sum(map(len, words)) + 2 * len(re.findall(r"[\u3040-\u30ff\u3400-\u9fff]", quote[:1000]))
    return letters >= (6 if len(words) > 2 else 8)


def _key(masked: str) -> str:
    return " ".join(["", *_TOKEN.findall(masked)]).replace(MASK, "")


class _TokenIndex:
    """A text as a string of tokens, the key, in which a plain substring search finds a quote."""

    def __init__(self, masked: str, mask_quote: Callable[[str], str]) -> None:
        self._masked = masked
        self._mask_quote = mask_quote
        # Offsets are kept per chunk, and worked out per token only around a match.
        chunks = _CHUNK.findall(masked)
        keys = [_key(chunk) for chunk in chunks]
        self._key = "".join(keys) + " "
        self._chunk_starts = list(accumulate(map(len, chunks), initial=0))
        self._key_starts = list(accumulate(map(len, keys), initial=0))

    def spans(self, quote: str, origin: int, backwards: bool) -> Iterator[Span]:
        wanted = _key(self._mask_quote(quote)) + " "
        if wanted == " " or wanted not in self._key:
            return
        tokens = self._tokens(bisect_right(self._chunk_starts, origin) - 1)
        origin = next((at for at, token in tokens if token.start() >= origin), len(self._key))
        last = wanted.rindex(" ", 0, -1)
        for at in self._before(wanted, origin) if backwards else _occurrences(self._key, wanted, origin):
            yield Span(self._token_at(at).start(), self._token_at(at + last).end())

    def _before(self, wanted: str, origin: int) -> Iterator[int]:
        # str.rfind can take quadratic time, and str.find cannot.
        room = len(self._key) - len(wanted)
        return (room - at for at in _occurrences(self._key[::-1], wanted[::-1], max(0, room - origin + 1)))

    def _token_at(self, key_offset: int) -> re.Match[str]:
        tokens = self._tokens(bisect_right(self._key_starts, key_offset) - 1)
        return next(token for at, token in tokens if at == key_offset)

    def _tokens(self, chunk: int) -> Iterator[tuple[int, re.Match[str]]]:
        """The tokens from this chunk on, each with the offset of the space before it in the key."""
        at = self._key_starts[chunk]
        for token in _TOKEN.finditer(self._masked, self._chunk_starts[chunk]):
            yield at, token
            at += 1 + len(token[0]) - token[0].count(MASK)


def _occurrences(text: str, wanted: str, start: int) -> Iterator[int]:
    while (at := text.find(wanted, start)) >= 0:
        yield at
        start = at + 1


class QuoteFinder:
    def __init__(self, text: str) -> None:
        self._text = text

    def exact(self, quote: str, origin: int = 0, backwards: bool = False) -> Iterator[Span]:
        """Each place that holds the whole quote, from `origin` on: first as it is written, then ignoring markup."""
        for reading in self._readings():
            for span in islice(reading.spans(quote, origin, backwards), _MAX_OCCURRENCES):
                if self.is_edge(span.start) and self.is_edge(span.end):
                    yield span

    def nearest(self, quote: str, origin: int, distance: Callable[[Span], int]) -> Span | None:
        """Like `exact`, and allows for what models do at a quote's ends and with an ellipsis."""
        for search in self._searches(quote.strip()):
            best = None
            for span in (span for back in (False, True)[: 1 + bool(origin)] for span in search(origin, back)):
                best = min(best or span, span, key=lambda found: (distance(found), found.start))
                if not distance(best):
                    break
            if best:
                return best
        return None

    def joined(self, fragments: list[str], reach: int, origin: int = 0, backwards: bool = False) -> Iterator[Span]:
        """Each place where the fragments follow one another, at most `reach` characters apart."""
        if not 0 < len(fragments) <= _MAX_FRAGMENTS:
            return
        for first in islice(self.exact(fragments[0], origin, backwards), _MAX_OCCURRENCES // 5):
            end = first.end
            for fragment in fragments[1:]:
                following = next((span for span in self.exact(fragment, end) if span.start - end <= reach), None)
                if following is None:
                    break
                end = following.end
            else:
                yield Span(first.start, end)

    def with_markup(self, span: Span) -> Span:
        """Takes in the markup that touches the span, if that completes a pair such as `**`."""
        before = self._masked[max(0, span.start - 40) : span.start]
        after = self._masked[span.end : span.end + 1000]
        start = span.start - (len(before) - len(before.rstrip(MASK)))
        end = span.end + len(after) - len(after.lstrip(MASK))
        options = (span, Span(start, span.end), Span(span.start, end), Span(start, end))
        return next((option for option in options if is_balanced(self._text[option.start : option.end])), span)

    def is_edge(self, offset: int) -> bool:
        """Whether a quote may start or end here."""
        around = self._text[max(0, offset - 3) : offset], self._text[offset : offset + 3]
        before, after = (side.replace("’", "'").replace("−", "-") for side in around)
        combining = bool(after) and unicodedata.category(after[0]) in ("Mn", "Mc") and after[0] != "\ufe0f"
        return not combining and not _INSIDE.match(before + after, len(before))

    def _searches(self, quote: str) -> Iterator[Callable[[int, bool], Iterator[Span]]]:
        trimmed = quote.strip("\"'“”«»‘’「」").rstrip(".,;:。，；…").lstrip(".… ")
        for variant in dict.fromkeys((quote, trimmed, trimmed[:1].swapcase() + trimmed[1:])):
            yield partial(self.exact, variant)
        if marker := _LEADING_MARKER.match(trimmed):
            yield partial(self._starting_a_line, trimmed[marker.end() :])
        fragments = [fragment for fragment in _ELLIPSIS.split(trimmed) if fragment.strip()]
        if fragments != [trimmed] and all(len(_TOKEN.findall(part)) > 1 or is_quotable(part) for part in fragments):
            yield partial(self.joined, fragments, _ELLIPSIS_REACH)

    def _starting_a_line(self, quote: str, origin: int, backwards: bool) -> Iterator[Span]:
        for span in self.exact(quote, origin, backwards):
            lead = self._text[max(0, span.start - 80) : span.start].rpartition("\n")[2]
            if "+" not in lead and not mask_line_markers(mask_markup(lead + "x"))[:-1].strip(f" \t{MASK}"):
                yield span

    def _readings(self) -> Iterator[_TokenIndex]:
        yield self._as_written
        yield self._without_markers
        yield self._without_markup

    @cached_property
    def _masked(self) -> str:
        return mask_markup(self._text)

    @cached_property
    def _as_written(self) -> _TokenIndex:
        return _TokenIndex(self._text, str)

    @cached_property
    def _without_markup(self) -> _TokenIndex:
        return _TokenIndex(self._masked, mask_markup)

    @cached_property
    def _without_markers(self) -> _TokenIndex:
        # What starts the quote's first line may be an operator from the middle of a sentence.
        return _TokenIndex(
            mask_line_markers(self._masked), lambda quote: mask_line_markers("x " + mask_markup(quote))[2:]
        )

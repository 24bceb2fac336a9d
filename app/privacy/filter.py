"""The privacy filter, and the type of text that has passed it."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from app.privacy import addresses, fallbacks, keys, kubernetes, labelled, logins, nearby, tables, tax_ids
from app.privacy.invisible import without_invisible
from app.privacy.names import Name
from app.privacy.private_blocks import private_blocks
from app.privacy.rules import CasedText, Kind, PrivacyRules, SecretSpan

PLACEHOLDER = re.compile(r"\[withheld-(?:private|credential|email|tax_id|host|name)-[0-9a-f]{4}\]")

_RULES = PrivacyRules(
    [
        rule
        for module in (keys, labelled, fallbacks, logins, nearby, kubernetes, tables, addresses, tax_ids)
        for rule in module.RULES
    ]
)
_LINE_MARKER = re.compile(r"\n[>+]")
_ROUNDS = 4


class Filtered(str):
    """Text that has passed the privacy filter."""

    __slots__ = ()


@dataclass(frozen=True)
class Withheld:
    kind: Kind
    line: int
    end_line: int
    placeholder: str = field(default="", compare=False)


@dataclass(frozen=True)
class Scan:
    text: Filtered
    withheld: tuple[Withheld, ...]
    unclosed_private: int | None = None  # the line of a <private> block that never closes


class PrivacyFilter:
    """Replaces what must not leave with stable placeholders. Every line keeps its number."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        wanted = {without_invisible(name).strip() for name in names} - {""}
        self._names = [Name(name) for name in sorted(wanted)]

    def __call__(self, text: str) -> Filtered:
        return self.scan(text).text

    def scan(self, text: str) -> Scan:
        text = without_invisible(text)
        withheld: list[Withheld] = []
        unclosed_line = None
        # A placeholder can lay bare a secret that was glued to the one it replaces, hence the further rounds.
        for _ in range(_ROUNDS):
            blocks, unclosed = private_blocks(text)
            if unclosed is not None:
                unclosed_line = text.count("\n", 0, unclosed) + 1
            spans = _merged([*blocks, *self._sensitive(text)])
            if not spans:
                break
            text, found = _replace(text, spans)
            text = without_invisible(text)
            withheld += found
        return Scan(Filtered(text), tuple(sorted(withheld, key=lambda item: item.line)), unclosed_line)

    def _sensitive(self, text: str) -> Iterator[SecretSpan]:
        masked = CasedText.of(_masked(text))
        yield from _RULES.find(masked)
        for name in self._names:
            yield from name.find(masked)


def without_placeholders(text: str) -> str:
    """The text with placeholders taken out, so that it can go into someone's file."""
    return PLACEHOLDER.sub("…", text)


def has_placeholder(text: str) -> bool:
    return PLACEHOLDER.search(text) is not None


def _masked(text: str) -> str:
    """The text as the rules should read it, with every offset kept."""
    # No rule or configured name may match a part of a placeholder.
    text = PLACEHOLDER.sub(lambda match: "<" * len(match[0]), text)
    # Config is also pasted from web pages, quoted in Markdown and shown in diffs.
    text = text.replace("\xa0", " ").replace("\u202f", " ")
    return _LINE_MARKER.sub("\n ", "\n" + text)[1:]


def _merged(spans: Iterable[SecretSpan]) -> list[SecretSpan]:
    merged: list[SecretSpan] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _replace(text: str, spans: list[SecretSpan]) -> tuple[str, list[Withheld]]:
    parts = []
    withheld = []
    done = 0
    line = 1
    for start, end, kind in spans:
        line += text.count("\n", done, start)
        breaks = text.count("\n", start, end)
        # Sixteen bits tell two values apart, and are too few to confirm a guess.
        digest = hashlib.sha256("".join(text[start:end].split()).encode()).hexdigest()[:4]
        placeholder = f"[withheld-{kind}-{digest}]"
        parts += [text[done:start], placeholder, "\n" * breaks]
        withheld.append(Withheld(kind, line, line + breaks, placeholder))
        done = end
        line = line + breaks
    return "".join(parts) + text[done:], withheld

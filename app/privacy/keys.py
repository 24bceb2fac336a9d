"""Keys that are known by their own shape, whatever stands around them."""

import re
from collections.abc import Iterator

import re2

from app.privacy.randomness import is_random, may_be_random
from app.privacy.rules import WORD_START, CasedText, PrivacyRule, SecretSpan
from app.privacy.scanner import vendor_keys
from app.privacy.values import is_marked_as_example

_KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[\s>#\"',]|\\{1,2}[nr])*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+|[A-Za-z0-9+/=]{16,}+))++"
    r"(?:[\sA-Za-z0-9+/=>#\"',\\]{0,200}-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?"
)

# Names seldom switch between letters and digits, or put capitals close together, and hardly ever twice.
_SWITCH = r"(?:[0-9][A-Za-z]|[A-Za-z][0-9]|[a-z][A-Z]{2}|[A-Z][a-z]?[A-Z][a-z])"
_TOKEN_PART = r"[\w+/=.~-]*"
_JUMBLE = rf"{_SWITCH}{_TOKEN_PART}{_SWITCH}|[A-Z0-9]{{20}}|_[A-Za-z0-9]{{20}}|-[\w-]{{20}}"
_JUMBLED_TOKEN = re2.compile(f"{_TOKEN_PART}(?:{_JUMBLE}){_TOKEN_PART}".encode())
_SHORTEST_KEY = 20
_HASH_OR_UUID = re.compile(r"(?:^|[/=])[0-9a-f.-]{7,}+(?:$|/)|^sha\d+-", re.IGNORECASE)

_PREFIXED = re.compile(
    WORD_START + r"(?<![/+_-])(?P<prefix>[a-z]{2,6}+\d{0,2}+[_.-]|[A-Z]{2,6}+[.-]|\d{8,12}+:)"
    r"(?P<body>[\w.-]{27,}\w)",
    re.ASCII,
)
_PUBLIC_PREFIX = re.compile(r"(?:sha\d*|md5|pk|pub|public|id|cs|req|msg|resp|run|user|usr|acct|evt|org|test)[_.-]")
_SECRET_PREFIX = re.compile(r"(?:sk|secret)[_-]")
_FILE_NAME = re.compile(r"\.[a-z]{2,4}$")
_WEBHOOK = re.compile(r"hooks?\b[\w./@-]{0,200}/([\w-]{24,}+)", re.ASCII)
# The scanner reports this id only beside its secret half.
_AWS_KEY_ID = re.compile(WORD_START + r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])")


def _key_blocks(text: CasedText) -> Iterator[SecretSpan]:
    for match in _KEY_BLOCK.finditer(text.exact):
        yield SecretSpan(*match.span(), "credential")


def _keys(text: CasedText) -> Iterator[SecretSpan]:
    """Finds keys among the random-looking tokens. Most texts have none, and so never load the scanner."""
    undecided = []
    for start, end in _random_tokens(text.exact):
        spans = list(_evident_keys(text.exact, start, end))
        yield from spans
        is_settled = any(span.end == end for span in spans)
        if not is_settled and not _HASH_OR_UUID.search(text.exact[start:end]):
            undecided.append((start, end))
    for span in vendor_keys(text.exact, undecided):
        if not is_marked_as_example(text.exact[span.start : span.end]):
            yield span


def _random_tokens(text: str) -> Iterator[tuple[int, int]]:
    # One byte for each character keeps the offsets.
    for match in _JUMBLED_TOKEN.finditer(text.encode("ascii", "replace")):
        start, end = match.span()
        if start and text.startswith(("\\n", "\\r", "\\t"), start - 1):
            start += 1
        token = text[start:end].rstrip("./")
        if len(token) >= _SHORTEST_KEY and (may_be_random(token) or _AWS_KEY_ID.search(text, start, end)):
            yield start, start + len(token)


def _evident_keys(text: str, start: int, end: int) -> Iterator[SecretSpan]:
    """Finds what is a key whoever issued it, since the scanner knows each vendor's keys only at their exact length."""
    with_bot_id = max(0, start - 13) if text[start - 1 : start] == ":" else start
    places = [match.span() for match in _PREFIXED.finditer(text, with_bot_id, end) if _is_prefixed_key(match)]
    places += [match.span() for match in _AWS_KEY_ID.finditer(text, start, end)]
    places += [match.span(1) for match in _WEBHOOK.finditer(text, start, end) if _is_mixed_and_random(match[1])]
    for key_start, key_end in places:
        if not is_marked_as_example(text[key_start:key_end]):
            yield SecretSpan(key_start, key_end, "credential")


def _is_prefixed_key(match: re.Match[str]) -> bool:
    if _PUBLIC_PREFIX.match(match["prefix"]) or _FILE_NAME.search(match["body"]):
        return False
    if _SECRET_PREFIX.match(match["prefix"]):
        return is_random(match["body"])
    longest_part = max(re.split(r"[_.-]", match["body"]), key=len)
    return len(longest_part) >= 16 and _is_mixed_and_random(longest_part)


def _is_mixed_and_random(token: str) -> bool:
    """Hashes and most ids are written in one case."""
    return not token.islower() and not token.isupper() and re.search(r"\d", token) is not None and is_random(token)


RULES = [
    PrivacyRule("private key(?: block)?-----", _key_blocks),
    PrivacyRule(r"\w", _keys),  # nearly every text has a long token, and counting one out slows all triggers
]

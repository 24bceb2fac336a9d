"""How a pull request names the plan that it implements. Whether there is such a plan is not known here."""

import re
from collections.abc import Iterable
from typing import TypeVar
from urllib.parse import unquote

from handlers.values import FrozenModel

T = TypeVar("T")
MOST_OF_A_KIND = 30
LONGEST_LINE = 2_000

_UNSEEN = re.compile(r"<!--.*?(?:-->|\Z)|^ *(```|~~~).*?(?:^ *\1|\Z)|^ *>[^\n]*", re.S | re.M)
_CLAUSE_END = re.compile(r"(?<!\b[Ii]mpl)[.;!?](?:\s|$)|[。；]|, (?:but|so|and)\b(?! #)")
_CLAIM = re.compile(
    r"\b(?:impl(?:ement\w*|s)?|build(?:s|ing)?|deliver\w*|reali[sz]\w+|execut\w+|ship(?:s|ping)?|complet\w+|finish\w*"
    r"|fulfil\w*|address\w*|carr(?:y|ies) out|clos(?:e[sd]?|ing)|fix(?:e[sd])?|resolve[sd]?|per|follow(?:s|ing)"
    r"|based on|according to|towards?|(?:part|phase|step|slice|stage|half|milestone)(?: [\w/]+)? (?:of|from)|code for"
    r"|(?:described|designed|planned|proposed|specified|agreed|approved|outlined|discussed) in"
    r"|plans?|rfcs?|adrs?|specs?|design|proposal|реализ\w+|план\w*|setzt|umsetzung|impl[ée]ment\w+)\b|实现|実装|구현",
    re.I,
)
_DENIAL = re.compile(
    r"\b(?:not|never|unrelated|revert\w*|supersed\w+|unlike|instead of|contradicts?|blocked|conflicts?|later|will"
    r"|before|todo|не|nicht)\b|n['’]t\b",
    re.I,
)
_FILE = re.compile(r"(?<![\w.%/-])[\w.%/-]{3,300}+")
_IS_DOCUMENT = re.compile(r"\.(?:mdx?|markdown|rst|adoc|txt|org)$", re.I)
_SERIAL = re.compile(r"(?<![a-z])(rfc|rfd|adr|kep|pep)[ _-]?0*(\d{1,5})\b", re.I)


class WrittenReferences(FrozenModel):
    numbers: tuple[int, ...] = ()  # of pull requests or issues
    paths: tuple[str, ...] = ()  # as written, so each may be the end of a link, or a file's name alone
    serials: tuple[tuple[str, int], ...] = ()  # "RFC-0012" is ("rfc", 12)

    def __bool__(self) -> bool:
        return bool(self.numbers or self.paths or self.serials)

    def without(self, other: "WrittenReferences") -> "WrittenReferences":
        kinds = {kind: [each for each in values if each not in getattr(other, kind)] for kind, values in self}
        return WrittenReferences.model_validate(kinds)


def in_description(title: str, body: str, repository: str) -> WrittenReferences:
    """A link to a plan counts by itself. A bare number counts only where the words around it claim something."""
    numbers: list[int] = []
    clauses = []
    heading = ""  # "## Implements" or "Implements:", for the lines under it
    for line in f"{title}\n\n{_UNSEEN.sub('', body)}".splitlines():
        is_item = re.match(r"\W*(?:\d+\. )?(?:#\d|http)|\s*[-*+] ", line) is not None
        for clause in _CLAUSE_END.split(line[:LONGEST_LINE]):
            said = f"{heading} {clause}" if is_item else clause
            if not _is_denied(said):
                clauses.append(clause)
                numbers += _numbers(clause, repository, claimed=_CLAIM.search(said) is not None)
        if line.strip() and not is_item:
            heading = line if len(line.split()) <= 4 else ""
    return in_lines(clauses).model_copy(update={"numbers": _first(numbers)})


def _is_denied(clause: str) -> bool:
    """Only words before the reference count: "Implements #4 so that refunds are not paid twice" is a claim."""
    opening = re.split(r"#\d|https?://|\w/\w|\.md\b|\b[A-Za-z]{2,3}[ -]?\d", clause, maxsplit=1)[0]
    return _DENIAL.search(opening) is not None


def _numbers(clause: str, repository: str, *, claimed: bool) -> list[int]:
    name = re.escape(repository)
    link = rf"/{name}/(?:pull|issues)/"
    short = rf"(?<![0-9a-z_/&-])(?:(?:{name}|PR)?#|GH-|(?:PR|pull request|issue) )"
    start = f"{link}|{short}" if claimed else link
    return [int(number) for number in re.findall(rf"(?:{start})([1-9]\d{{0,8}})(?![0-9a-z])", clause, re.I)]


def in_lines(lines: Iterable[str]) -> WrittenReferences:
    """The paths and serial numbers in any text. In code, "#4" is as likely a colour as a plan."""
    text = "\n".join(line[:LONGEST_LINE] for line in lines)
    words = (unquote(word).strip("./") for word in _FILE.findall(text))
    paths = [word for word in words if _IS_DOCUMENT.search(word) or _may_be_a_folder_of_plans(word)]
    serials = [(kind.lower(), int(number)) for kind, number in _SERIAL.findall(text)]
    return WrittenReferences(paths=_first(paths), serials=_first(serials))


def _may_be_a_folder_of_plans(word: str) -> bool:
    return re.search(r"(?:^|/)(?:docs?|\w*specs?|rfcs?|plans?|designs?|proposals?|keps)/", word, re.I) is not None


def _first(values: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(values))[:MOST_OF_A_KIND]

"""What code can look up before any model is asked: the files and identifiers that a plan names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from app.deliberation.looking.excerpts import Lines, LookupResult, Passages, Remark, SearchResult
from app.deliberation.looking.lookups import Explorer
from app.deliberation.looking.outline import header_of, is_definition, passage
from app.deliberation.looking.search import Hits, confirm, matching_lines, rank
from app.plans import Document
from app.privacy import PLACEHOLDER, Filtered

MOST_NAMES = 32
MOST_FILES = 24
MOST_DEFINITIONS = 3  # of one name
COMMON = 12  # a name in more of the product's files than this says little about any of them
SMALL_FILE = 2_000
LONGEST_DEFINITION = 60
DEFINITIONS_SHARE = 0.65

_CODE_SPAN = re.compile(r"`([^`\n]{1,200})`")
_TOKEN = re.compile(r"[!-~]{1,300}")
_PATH = re.compile(r"\S*://\S*|\S*/[\w-]*|\S+\.(?:py|go|rb|rs|[jt]sx?|java|sql|md|ya?ml|json|toml|html|vue|proto)\b")
_WORD = re.compile(r"(?<![\w-])[A-Za-z_]\w{3,59}+", re.ASCII)
_CALLED = re.compile(r"(?<![\w`])[A-Z]\w++(?=\(\))", re.ASCII)
_PARTLY_WITHHELD = re.compile(rf"(?<!\w)\w*+(?:{PLACEHOLDER.pattern}\w*+)+", re.ASCII)
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z]|^_")


def identifiers(text: str) -> list[str]:
    """Words set as code, and compound names anywhere. Those that are both, or are said often, come first."""
    text = _PARTLY_WITHHELD.sub(" ", text)
    as_code = Counter(_words(" ".join([*_CODE_SPAN.findall(text), *_CALLED.findall(text)])))
    compound = Counter(word for word in _words(text) if _COMPOUND.search(word) and ("_" in word or word[0].islower()))
    weights = {word: (count + compound[word]) * (3 if _COMPOUND.search(word) else 1) for word, count in as_code.items()}
    return [word for word, _ in Counter(dict(compound) | weights).most_common(MOST_NAMES)]


def _words(text: str) -> list[str]:
    """The words of a text, without the parts of paths. In `pkg/store.Save`, `Save` is a word."""
    return [word for token in _TOKEN.findall(text) for word in _WORD.findall(_PATH.sub(" ", token))]


async def look_up_names(explorer: Explorer, text: str, paths: Sequence[str], room: int, seen: Lines) -> Filtered:
    """The definitions of what the text names, where else each name is used, and which names are nowhere."""
    repository = explorer.repository
    names = identifiers(text)
    named = await repository.documents(paths[:MOST_FILES])
    proposed = await repository.candidates([rf"\b{name}\b" for name in names])
    explorer.coverage.searches += len(names)
    found: dict[str, Hits] = {}
    common = []
    absent = []
    for name, candidates in zip(names, proposed, strict=True):
        query = explorer.everywhere(rf"\b{name}\b")
        own = [path for path in candidates or () if rank(path) == 0 and repository.readable(path)]
        if candidates is None or len(own) > COMMON:
            common.append(name)
            continue
        hits = await confirm(repository, query, own or candidates)
        if hits.files:
            found[name] = hits
        elif not (hits.skipped or repository.cut_short):
            absent.append(name)

    defined = _definitions(explorer, list(named.values()), found, common)
    first = await explorer.show(defined, int(room * DEFINITIONS_SHARE), seen)
    uses: list[tuple[str, LookupResult]] = [
        (f"other uses of {name}", SearchResult(unseen, repository.privacy))
        for name, hits in found.items()
        if _COMPOUND.search(name) and (unseen := _unseen(hits, seen)).files
    ]
    lists = {"names that are in no file": absent, "names with too many uses to show": common}
    uses += [(heading, Remark(", ".join(listed))) for heading, listed in lists.items() if listed]
    second = await explorer.show(uses, room - len(first), seen)
    return Filtered("\n\n".join(filter(None, [first, second])))


def _definitions(
    explorer: Explorer, named: Sequence[Document], found: dict[str, Hits], common: Sequence[str]
) -> list[tuple[str, LookupResult]]:
    """For each file, the definitions of the plan's names. Of a named file with none, the passages that use them."""
    privacy = explorer.repository.privacy
    documents = {document.path: document for document in named}
    spots: dict[str, list[int]] = {path: [] for path in documents}
    for name in [*found, *common]:
        places = found[name].files if name in found and _COMPOUND.search(name) else _uses(named, name)
        defining = [(each, at) for each, lines in places for at in _defining(each, lines, name)]
        for document, at in defining[:MOST_DEFINITIONS]:
            documents[document.path] = document
            spots.setdefault(document.path, []).append(at)
    results: list[tuple[str, LookupResult]] = []
    for path, document in documents.items():
        lines = document.text.split("\n")
        used = [at for hits in found.values() for each, ats in hits.files if each.path == path for at in ats]
        inside = list({header_of(lines, at) or at: at for at in used}.values())
        runs: list[Sequence[int]] = [passage(lines, at, LONGEST_DEFINITION) for at in spots[path] or inside[:3]]
        if len(document.text) <= SMALL_FILE:
            runs = [range(len(lines))]
        if runs:
            results.append(("named in the plan", Passages([(document, run) for run in runs], privacy)))
    return results


def _uses(documents: Sequence[Document], name: str) -> list[tuple[Document, list[int]]]:
    return [(document, matching_lines(document, rf"\b{name}\b")) for document in documents if name in document.text]


def _defining(document: Document, indexes: Sequence[int], name: str) -> list[int]:
    lines = document.text.split("\n")
    defines = re.compile(rf"(?:^|[\s.:])(?<![(,] ){name}[?!=]?\s*(?:[(<=:{{]|struct\b|extends\b|$)")
    return [at for at in indexes if rank(document.path) == 0 and is_definition(lines[at]) and defines.search(lines[at])]


def _unseen(hits: Hits, seen: Lines) -> Hits:
    files = [(document, [at for at in lines if (document.path, at) not in seen]) for document, lines in hits.files]
    return replace(hits, files=[each for each in files if each[1]])

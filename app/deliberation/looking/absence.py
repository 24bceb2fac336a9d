"""Proves that something which a plan relies on does not exist. What cannot be searched may exist."""

import re

from app.code.tree import LARGEST_FILE
from app.deliberation.looking.lookups import Explorer
from app.deliberation.looking.places import place

_FILE_OR_FOLDER = re.compile(r"[\w./-]+(?:/|\.(?:py|go|rb|rs|[jt]sx?|java|sql|md|ya?ml|json|toml|html|vue|proto))")
_PROSE = re.compile(r"\.(?:md|markdown|mdx|rst|adoc|asciidoc)$", re.IGNORECASE)
_SCHEMA = re.compile(r"\.(?:sql|graphql|proto|prisma)$|schema", re.IGNORECASE)


def words_of(written: str) -> list[str]:
    """The parts of a name that must each be somewhere for it to exist. A path is one part."""
    name = _bare(written)
    return [name.strip("./")] if _FILE_OR_FOLDER.fullmatch(name) else re.findall(r"\w+", name)


def may_supply(path: str, written: str) -> bool:
    """Whether the file could make the name exist. Prose that only speaks of it cannot."""
    return not _PROSE.search(path) or all(word in path for word in words_of(written))


def _bare(written: str) -> str:
    return place(written).path.partition("(")[0].rstrip("!?")


async def is_absent(explorer: Explorer, written: str) -> bool:
    """Whether the name, or one of its words, is in no path and no code. Hidden files count: none of them is shown."""
    repository = explorer.repository
    name = _bare(written)
    if not (repository.searchable and repository.has_code and re.fullmatch(r"[\w./:#-]{3,200}", name, re.ASCII)):
        return False
    unsearched = (path for path, size in repository.sizes.items() if size > LARGEST_FILE)
    if not _FILE_OR_FOLDER.fullmatch(name) and any(map(_SCHEMA.search, unsearched)):
        return False
    parts = words_of(written)
    all_paths = "\n".join(repository.sizes)
    patterns = [rf"\b{re.escape(part)}\b" for part in parts if not re.search(rf"\b{re.escape(part)}\b", all_paths)]
    explorer.coverage.searches += len(patterns)
    return any(
        holders is not None and all(path in explorer.own_paths or _PROSE.search(path) for path in holders)
        for holders in await repository.candidates(patterns)
    )

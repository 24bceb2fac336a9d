"""Proves that something which a plan relies on does not exist. What cannot be searched may exist."""

import re

from app.code.tree import LARGEST_FILE
from app.deliberation.looking.lookups import Explorer
from app.deliberation.looking.places import place
from app.deliberation.repository import Repository

_FILE_OR_FOLDER = re.compile(r"[\w./-]+(?:/|\.(?:py|go|rb|rs|[jt]sx?|java|sql|md|ya?ml|json|toml|html|vue|proto))")
_PROSE = re.compile(r"\.(?:md|markdown|mdx|rst|adoc|asciidoc)$", re.IGNORECASE)
# Not JavaScript, since a file of it that is too large to search is a bundle of other files.
_DEFINES_NAMES = re.compile(r"\.(?:sql|graphql|proto|prisma|c|cc|cpp|cs|go|h|java|php|py|rb|rs|ts)$|schema", re.I)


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
    if _may_be_out_of_reach(repository, name):
        return False
    all_paths = "\n".join([*repository.sizes, *repository.links, *repository.left_out])
    patterns = [rf"\b{re.escape(part)}\b" for part in words_of(written)]
    patterns = [pattern for pattern in patterns if not re.search(pattern, all_paths)]
    explorer.coverage.searches += len(patterns)
    found = await repository.candidates([*patterns, *(f"(?i){pattern}" for pattern in patterns)])
    exactly = found[: len(patterns)]
    in_any_case = found[len(patterns) :]
    return any(_is_in_no_code(explorer, *holders) for holders in zip(exactly, in_any_case, strict=True))


def _may_be_out_of_reach(repository: Repository, name: str) -> bool:
    """Whether the name may stand in a submodule, behind a link, or in a file that is not searched."""
    if repository.cut_short or any(f"/{link}/" in f"/{name}" for link in repository.links):
        return True
    if _FILE_OR_FOLDER.fullmatch(name):
        return False
    if ".gitmodules" in repository.sizes:
        return True
    too_large = (path for path, size in repository.sizes.items() if size > LARGEST_FILE)
    return any(map(_DEFINES_NAMES.search, too_large)) or not all(map(_PROSE.search, repository.left_out))


def _is_in_no_code(explorer: Explorer, holders: list[str] | None, in_any_case: list[str] | None) -> bool:
    """Judges one word by the files that hold it. SQL pays no heed to letter case."""
    if holders is None or in_any_case is None or any(path.lower().endswith(".sql") for path in in_any_case):
        return False
    return all(path in explorer.own_paths or _PROSE.search(path) for path in holders)

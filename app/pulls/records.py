"""Fetches the central records that a repository may see, and puts them beside its code."""

from collections.abc import Iterable
from contextlib import ExitStack, closing

from app.code.copies import Copies, name_for
from app.code.records import RecordTree, TreeWithRecords
from app.code.tree import SearchableTree
from app.config.organisation import RecordSource
from app.config.paths import matches
from app.deliberation.repository import is_document
from app.deliberation.setup import Setup
from app.github.errors import Denied
from app.github.remote import NoCode, fetch_code
from app.pulls.organisation import ClientFor


async def with_records(
    code: SearchableTree, setup: Setup, copies: Copies, client_for: ClientFor, in_use: ExitStack
) -> SearchableTree:
    """`code`, with the records among its files until `in_use` is closed. Raises NoCode."""
    sources = []
    for source in setup.records:
        client = client_for(source.repository)
        try:
            tree = await fetch_code(copies, name_for(source.repository.lower()), client, source.commit)
        except (NoCode, Denied):  # git's own words may name the repository
            raise NoCode("The organisation's central records could not be fetched.") from None
        in_use.enter_context(closing(tree))
        sources.append(RecordTree(source.repository, tree, records_among(tree.sizes, source, setup)))
    return TreeWithRecords(code, sources) if sources else code


def records_among(paths: Iterable[str], source: RecordSource, setup: Setup) -> list[str]:
    """The files of a record repository that reviewers get."""
    return [path for path in paths if _is_record(source, path) and not setup.config.is_hidden(path)]


def _is_record(source: RecordSource, path: str) -> bool:
    """Only documents are. Shared roles, issue templates and the like lie in dotted folders, and must be named."""
    path = path.lower()
    named = matches(source.paths, path) if source.paths else not path.startswith((".", "plan-panel/"))
    return named and is_document(path) and not matches(source.hide, path)

"""Chooses the files of the repository that reviewers read beside a plan."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from app.deliberation.desk import Desk
from app.deliberation.repository import Repository
from app.llm import count_tokens
from app.plans import Document, references
from app.privacy import Filtered

TOKEN_BUDGET = 24_000
BYTES_A_TOKEN = 4
MOST_FILES = 24
SIBLINGS = ("spec.md", "requirements.md")
TEMPLATE = re.compile(r"(?:\d+-|nnnn-|rfc-|adr-|kep-)*template(?:/readme)?\.(?:md|markdown|mdx|rst|adoc|txt)", re.I)
GUIDANCE = ("AGENTS.md", "CLAUDE.md", "ARCHITECTURE.md", "docs/architecture.md")
NOT_TEXT = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|ico|pdf|zip|gz|mp4|drawio|excalidraw|lock)$", re.I)


@dataclass(frozen=True)
class Dossier:
    """A plan, the files read with it, and the text that shows them to a model."""

    document: Document
    sources: dict[str, Document]
    unread: list[str]
    material: Filtered


async def gather_dossier(desk: Desk, document: Document) -> Dossier:
    repository = desk.repository
    wanted = [
        path
        for path in dict.fromkeys(_candidates(desk, document))
        if path != document.path and repository.readable(path) and not NOT_TEXT.search(path)
    ]
    chosen: list[str] = []
    room = TOKEN_BUDGET * BYTES_A_TOKEN
    for path in wanted:
        if repository.sizes[path] <= room and len(chosen) < MOST_FILES:
            chosen.append(path)
            room -= repository.sizes[path]
    sources = await read_files(desk, chosen, TOKEN_BUDGET)
    parts = [
        desk.compose({"plan": _labelled(desk, document)}),
        *(desk.compose({"repository-file": _labelled(desk, source)}) for source in sources.values()),
        desk.compose({"team-feedback": list(desk.lessons)}),
    ]
    unread = [path for path in wanted if path not in sources]
    return Dossier(document, sources, unread, Filtered("\n\n".join(filter(None, parts))))


async def read_files(desk: Desk, paths: Sequence[str], tokens: int) -> dict[str, Document]:
    """Those that exist and fit, in the order given."""
    files = {}
    for document in await asyncio.gather(*map(desk.repository.document, dict.fromkeys(paths))):
        if document and (size := count_tokens(document.text)) <= tokens:
            files[document.path], tokens = document, tokens - size
    return files


def find_template(repository: Repository, folder: str) -> str | None:
    """The template in the plan's folder, or in the nearest one above it."""
    named = [path for path in repository.sizes if "template" in path.lower()]
    for parent in (PurePosixPath(folder), *PurePosixPath(folder).parents):
        prefix = f"{parent}/".removeprefix("./")
        for path in named:
            if path.startswith(prefix) and TEMPLATE.fullmatch(path.removeprefix(prefix)):
                return path
    return None


def _labelled(desk: Desk, document: Document) -> Filtered:
    return Filtered(f"Path: {desk.privacy(document.path)}\n\n{document.text}")


def _candidates(desk: Desk, document: Document) -> Iterator[str]:
    """Most telling first, since the budget cuts from the end."""
    repository, folder = desk.repository, PurePosixPath(document.path).parent
    cited = references(document)
    yield from cited.links
    yield from (str(folder / name) for name in SIBLINGS)
    yield from _resolve(repository, cited.mentions, folder)
    if desk.config.context:
        # Decision records are numbered, and the newest bind most.
        yield from sorted(filter(desk.config.is_context, repository.sizes), reverse=True)
    if template := find_template(repository, str(folder)):
        yield template
    yield from GUIDANCE


def _resolve(repository: Repository, mentions: tuple[str, ...] | list[str], folder: PurePosixPath) -> Iterator[str]:
    """A partial path counts when it names exactly one file."""
    by_name: dict[str, list[str]] = {mention.rpartition("/")[2]: [] for mention in mentions}
    for path in repository.sizes if mentions else ():
        if (namesakes := by_name.get(path.rpartition("/")[2])) is not None:
            namesakes.append(path)
    for mention in mentions:
        exact = [path for path in (mention, str(folder / mention)) if path in repository.sizes]
        matches = exact[:1] or [path for path in by_name[mention.rpartition("/")[2]] if path.endswith(f"/{mention}")]
        if len(matches) == 1:
            yield matches[0]

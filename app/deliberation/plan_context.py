"""Gathers what roles are shown before they ask: the documents that bind a plan, and the code that it names."""

import asyncio
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from app.deliberation.description import for_reviewers
from app.deliberation.diagrams import Diagrams, read_diagrams
from app.deliberation.looking import turns
from app.deliberation.looking.cost import BYTES_A_TOKEN
from app.deliberation.looking.excerpts import Lines
from app.deliberation.looking.lookups import Explorer
from app.deliberation.looking.names import look_up_names
from app.deliberation.looking.related import look_up_related
from app.deliberation.looking.turns import NO_LOOKING, Allowance, Inquiry
from app.deliberation.panel import Panel
from app.deliberation.repository import NOT_TEXT, Repository, is_document
from app.llm import count_tokens
from app.llm.images import MOST_TOKENS
from app.plans import Document, References, references
from app.privacy import Filtered

TOKEN_BUDGET = 24_000
MOST_FILES = 24
MOST_CHANGED = 60
LARGEST_ASIDE = 8_000  # bytes of a document that is only mentioned, or is general guidance
RELATED_BESIDE_CODE = 4_000
RELATED_ALONE = 16_000
SIBLINGS = ("spec.md", "requirements.md")
TEMPLATE = re.compile(r"(?:\d+-|nnnn-|rfc-|adr-|kep-)*template(?:/readme)?\.(?:md|markdown|mdx|rst|adoc|txt)", re.I)
GUIDANCE = ("AGENTS.md", "CLAUDE.md", "ARCHITECTURE.md", "docs/architecture.md")


@dataclass(frozen=True)
class PlanContext:
    """A plan and what is read with it. `briefing` is `material` with the first lookups, for roles that seek flaws."""

    document: Document
    sources: dict[str, Document]
    unread: list[str]
    material: Filtered
    briefing: Filtered
    explorer: Explorer
    briefed: Lines
    thorough: Allowance
    tracing: Allowance
    focused: Allowance
    diagrams: Diagrams

    def inquiry(self, panel: Panel, allowance: Allowance, *, briefed: bool = True) -> Inquiry:
        seen = set(self.briefed) if briefed else set()
        return Inquiry(panel, self.explorer, allowance, seen, images=list(self.diagrams.pictures.values()))

    @property
    def tokens(self) -> int:
        """The size of what a reviewer starts from."""
        return count_tokens(self.briefing) + MOST_TOKENS * len(self.diagrams.pictures)

    @property
    def unread_diagrams(self) -> dict[str, str]:
        """Why each went unread, by every role or by one whose model turned out to take no pictures."""
        roles = ", ".join(sorted(self.explorer.coverage.without_pictures))
        unseen = dict.fromkeys(self.diagrams.pictures if roles else (), f"the model of {roles} takes no pictures")
        return self.diagrams.unread | unseen


async def gather_plan_context(panel: Panel, document: Document, focus: str | None = None) -> PlanContext:
    """Gathers what is read with a plan. With `focus`, such as an edit, only the names in that text are looked up."""
    for path in document.paths:
        panel.require_visible(path)
    repository = panel.repository
    project = await asyncio.to_thread(describe_project, panel)
    diagrams = await read_diagrams(panel, document)
    cited = references(document)
    named = [path for path in _named_files(repository, document, cited) if path not in diagrams.read]
    sources, unread = await _read_whole(panel, document, _binding_files(panel, document, cited.links, named))
    files = {path: panel.compose({"repository-file": _labelled(panel, source)}) for path, source in sources.items()}
    guidance = [files.pop(path) for path in GUIDANCE if path in files and path not in named]
    about = panel.compose({"project": project, "team-feedback": list(panel.lessons)})
    pull = panel.compose({"pull-request": for_reviewers(panel.description)})
    material = _joined([*_the_plan(panel, document), pull, *diagrams.sections(panel), *files.values(), about])

    explorer = Explorer(repository, document.paths)
    size = len(focus or document.text)
    seen: Lines = set()
    excerpts: list[Filtered] = []
    others = _other_documents(panel, {*document.paths, *sources}) if repository.searchable else set()
    if repository.searchable and repository.has_code:
        paths = [path for path in named if path not in sources and (not focus or PurePosixPath(path).name in focus)]
        room = turns.opening_room(size, edit=bool(focus))
        excerpts.append(await look_up_names(explorer, focus or document.text, paths, room, seen))
    if others and not focus:
        room = RELATED_BESIDE_CODE if repository.has_code else RELATED_ALONE
        excerpts.append(await look_up_related(explorer, document, others, room, seen))
    briefing = _joined([material, *guidance, panel.compose({"first-lookups": _joined(excerpts)})])

    thorough = turns.thorough(size)
    tracing = turns.tracing(size)
    focused = turns.focused(size)
    if not repository.has_code:
        thorough = Allowance(1, RELATED_ALONE) if others else NO_LOOKING
        tracing = thorough
        focused = NO_LOOKING
    return PlanContext(
        document, sources, unread, material, briefing, explorer, seen, thorough, tracing, focused, diagrams
    )


def describe_project(panel: Panel) -> str:
    repository = panel.repository
    lines = [repository.facts]
    if not repository.has_code:
        lines.append("It holds only documents. The code is elsewhere, and cannot be checked.")
    elif not repository.searchable:
        lines.append("Its code cannot be read.")
    elif panel.config.hide:
        lines.append("Some files are hidden from you, so what you cannot find may still exist.")
    if homes := sorted({f"{record.source.repository}/" for record in repository.records.values()}):
        lines.append(f"The organisation's decision records are under {', '.join(homes)}. They bind this project too.")
    if changed := [path for path in panel.changed_files if repository.readable(path)]:
        more = " and others" if len(changed) > MOST_CHANGED else ""
        lines.append(
            f"The pull request also changes these, which you see as changed: {', '.join(changed[:MOST_CHANGED])}{more}"
        )
    return "\n".join(filter(None, lines))


async def _read_whole(panel: Panel, document: Document, paths: Iterable[str]) -> tuple[dict[str, Document], list[str]]:
    """The files that are read from top to bottom, and those for which there was no room."""
    repository = panel.repository
    wanted = [
        path
        for path in dict.fromkeys(paths)
        if path not in document.paths and repository.readable(path) and not NOT_TEXT.search(path)
    ]
    wanted = [path for path in wanted if repository.sizes[path]]  # an empty file has nothing to miss
    chosen: list[str] = []
    room = TOKEN_BUDGET * BYTES_A_TOKEN
    for path in wanted:
        if repository.sizes[path] <= room and len(chosen) < MOST_FILES:
            chosen.append(path)
            room -= repository.sizes[path]
    sources = await _read_files(panel, chosen, TOKEN_BUDGET)
    return sources, [*document.left_out, *(path for path in wanted if path not in sources)]


async def _read_files(panel: Panel, paths: Sequence[str], tokens: int) -> dict[str, Document]:
    """Those that exist and fit, in the order given."""
    files = {}
    for document in (await panel.repository.documents(paths)).values():
        if (size := count_tokens(document.text)) <= tokens:
            files[document.path] = document
            tokens = tokens - size
    return files


def find_template(repository: Repository, folder: str) -> str | None:
    """The template in the plan's folder, or in the nearest one above it."""
    named = [path for path in repository.paths if "template" in path.lower()]
    for parent in (PurePosixPath(folder), *PurePosixPath(folder).parents):
        prefix = f"{parent}/".removeprefix("./")
        for path in named:
            if path.startswith(prefix) and TEMPLATE.fullmatch(path.removeprefix(prefix)):
                return path
    return None


def _joined(parts: Sequence[Filtered]) -> Filtered:
    return Filtered("\n\n".join(filter(None, parts)))


def _the_plan(panel: Panel, document: Document) -> Iterator[Filtered]:
    if len(document.files) > 1:
        yield panel.privacy(panel.roles["several-files"].text)
    yield panel.compose({"plan": _labelled(panel, document)})


def _labelled(panel: Panel, document: Document) -> Filtered:
    return Filtered(f"Path: {panel.privacy(document.path)}\n\n{document.text}")


def _binding_files(panel: Panel, document: Document, links: Sequence[str], named: Sequence[str]) -> Iterator[str]:
    """The documents that bind a plan, the most important first, since the budget cuts from the end."""
    repository = panel.repository
    folder = PurePosixPath(document.paths[0]).parent

    def short_documents(paths: Sequence[str]) -> list[str]:
        return [path for path in paths if is_document(path) and repository.sizes.get(path, 0) <= LARGEST_ASIDE]

    yield from document.context
    yield from filter(is_document, links)
    yield from (str(folder / name) for name in SIBLINGS)
    yield from short_documents(named)
    if panel.config.context:
        # Decision records are numbered, and the newest bind most.
        yield from sorted(filter(panel.config.is_context, repository.paths), reverse=True)
    if template := find_template(repository, str(folder)):
        yield template
    yield from short_documents(GUIDANCE)


def _named_files(repository: Repository, document: Document, cited: References) -> list[str]:
    """Those that it links or mentions. A partial path counts when it names exactly one file."""
    folder = PurePosixPath(document.paths[0]).parent
    found = list(filter(repository.readable, cited.links))
    for mention in cited.mentions[: 4 * MOST_FILES]:
        beside = str(folder / mention)
        matches = [beside] if repository.readable(beside) and mention not in repository.sizes else []
        if len(matches := matches or repository.named(mention)) == 1:
            found += matches
    return [path for path in dict.fromkeys(found) if path not in document.paths]


def _other_documents(panel: Panel, shown: set[str]) -> set[str]:
    """Earlier plans and decisions. Where there is no code, any document but the top README may be one."""
    documents = {path for path in panel.repository.paths if is_document(path)} - shown
    if panel.repository.has_code:
        return {path for path in documents if path in panel.repository.records or panel.config.is_plan(path)}
    return {path for path in documents if not path.lower().startswith(("readme.", "."))}

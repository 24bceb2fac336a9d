"""Reads the plans that a pull request changes, each with the merged text that it edits."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from app.config.layouts import PlanFiles
from app.deliberation.plan_context import MOST_CHANGED
from app.deliberation.setup import Setup
from app.diagrams.kinds import is_diagram
from app.github.client import RepoClient
from app.github.pulls import merge_base, read_pull
from app.github.shapes import ChangedFile, Pull
from app.github.trees import GitHubTree, keep_blob
from app.ledger.causes import Cause
from app.ledger.plans import PlanFile, blob_of
from app.plans import Document, Unreadable
from app.pulls.fragments import includes_any, is_fragment, likely_includers
from app.pulls.moves import Moves
from app.pulls.plan_reading import NAMED_FOLDER
from app.pulls.plan_tree import PlanTree
from app.pulls.redrawn import RedrawnDiagrams

MOST_PLAN_FILES = 1_000
READS_AT_ONCE = 12


@dataclass
class ChangedPlan:
    path: str  # its folder, or else its main file
    files: list[PlanFile]
    followed: bool = False  # config alone would not find it
    document: Document | None = None
    problem: str = ""  # why there is no document
    baseline: Document | None = None  # the merged text that it edits

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files]

    @property
    def blob(self) -> str:
        return blob_of([file.blob for file in self.files])

    @property
    def version(self) -> str:
        return self.document.digest if self.document else f"blob-{self.blob}"

    @property
    def unchanged(self) -> bool:
        """Whether it has the substance of the merged text."""
        if self.document is None or self.baseline is None:
            return False
        return self.document.substance_digest == self.baseline.substance_digest


class PlanReader:
    """`files` are all that the pull request changes."""

    def __init__(
        self, client: RepoClient, pull: Pull, setup: Setup, max_kib: int, files: Sequence[ChangedFile]
    ) -> None:
        self._client = client
        self._pull = pull
        self._setup = setup
        self._max_kib = max_kib
        self._changes = {file.path: file for file in files}
        self._reads = asyncio.Semaphore(READS_AT_ONCE)
        self._head: asyncio.Task[PlanTree] | None = None
        self._base: asyncio.Task[PlanTree] | None = None
        self._moves = Moves(setup, files, self.head, self._base_tree)
        self._redrawn = RedrawnDiagrams(setup, files, self.head, self._base_tree)
        self.aliases: set[str] = set()  # links that `changed` passed over, since they lead to nothing new

    async def changed(self, named: Collection[str] = (), known: Collection[str] = ()) -> list[ChangedPlan]:
        """The plans that changed in substance, show a diagram that did, or cannot be read.

        `named` files and folders count as plans wherever they are. `known` plans may include a changed file.
        """
        touched = {path for file in self._changes.values() for path in _names_of(file)}
        paths = [name for name in named if any(_is_within(path, name) for path in touched)]
        paths += await self._moves.links_to_ungated_folders()
        plans = await self._plans_at(paths, sorted(filter(self._setup.config.may_be_plan, touched)))
        plans += await self._includers(touched, known, plans)
        read = await asyncio.gather(*map(self.read, plans))
        documents = [plan.document for plan in read if plan.document]
        redrawn = await self._plans_at([], await self._redrawn.files_that_show_one(documents, skip=_files_of(plans)))
        read += await asyncio.gather(*map(self.read, redrawn))
        changed = []
        for plan in read:
            is_as_merged = plan.unchanged or await self._has_only_moved(plan, documents)
            if not is_as_merged or await self._is_redrawn(plan):
                changed.append(plan)
        return _outermost(changed)

    async def _is_redrawn(self, plan: ChangedPlan) -> bool:
        if plan.document is None:
            return False
        return await self._redrawn.any_changed_in(plan.document, plan.baseline or plan.document)

    async def _has_only_moved(self, plan: ChangedPlan, documents: Sequence[Document]) -> bool:
        """Whether all its text is answered for in another place."""
        if plan.document:
            if plan.baseline and self._moves.has_scattered(plan.baseline, plan.document):
                return True
            return await self._moves.is_amended_spec(plan.document, plan.baseline, documents)
        if is_alias := await self._moves.is_alias(PlanFiles(plan.path, tuple(plan.paths))):
            self.aliases.update(plan.paths)
        return is_alias

    async def read(self, plan: PlanFiles) -> ChangedPlan:
        async with self._reads:
            head = await self.head()
            followed = plan.layout == NAMED_FOLDER or not (plan.layout or self._setup.config.is_plan(plan.files[0]))
            await self._keep_added(plan.files[1:])
            try:
                document = await head.read(plan)
            except Unreadable as problem:
                path = plan.path if len(plan.files) > 1 else plan.files[0]
                return ChangedPlan(path, await self._files(list(plan.files)), followed, problem=str(problem))
            files = await self._files(document.paths)
            baseline = await self._merged(plan) or await self._moves.merged_text(document)
            if baseline and self._is_advisory(baseline) and not self._is_advisory(document):
                baseline = None  # nothing could have stopped its merge, so the whole text has yet to pass
            return ChangedPlan(document.path, files, followed, document, baseline=baseline)

    def _is_advisory(self, plan: Document) -> bool:
        return self._setup.terms(*plan.paths).gate == "advisory"

    async def _keep_added(self, paths: Sequence[str]) -> None:
        """The list of changes holds each new file whole, so a new folder need cost no more requests than one file."""
        for change in filter(None, map(self._changes.get, paths)):
            if change.sha and (data := change.added_bytes):
                await keep_blob(self._client, change.sha, data)

    async def behind_links(self, plan: ChangedPlan) -> ChangedPlan:
        """A plan that could not be read, with the text that its files lead to if they are links."""
        document, baseline = await self._moves.texts_behind(PlanFiles(plan.path, tuple(plan.paths)))
        return ChangedPlan(plan.path, plan.files, plan.followed, document, baseline=baseline)

    async def head(self) -> PlanTree:
        self._head = self._head or asyncio.create_task(self.at(self._pull.head))
        return await self._head

    async def at(self, commit: str) -> PlanTree:
        return PlanTree(await GitHubTree.at(self._client, commit), self._setup, self._max_kib)

    async def _plans_at(self, certain: Sequence[str], possible: Sequence[str]) -> list[PlanFiles]:
        """The plans of these paths. A `possible` one has none unless config finds it."""
        plans: dict[str, PlanFiles] = {}
        taken: set[str] = set()
        for path in [*certain, *possible]:
            head = await self.head()
            find = head.plan_at if path in certain else head.gated_plan_at
            if path not in taken and (plan := await find(path)):
                plans[plan.path] = plan
                taken.update(plan.files)
        return list(plans.values())

    async def _includers(self, touched: set[str], known: Collection[str], found: list[PlanFiles]) -> list[PlanFiles]:
        """The plans whose own files are as they were, but which include one that is not."""
        taken = _files_of(found)
        nearby = []
        if fragments := sorted(filter(is_fragment, touched - taken)):
            nearby = likely_includers(self._setup.config, fragments, (await self.head()).tree.sizes)
        plans = await self._plans_at(
            [path for path in known if path not in taken], [path for path in nearby if path not in taken]
        )

        async def is_includer(plan: PlanFiles) -> bool:
            try:
                async with self._reads:
                    return includes_any(await (await self.head()).read(plan), touched)
            except Unreadable as problem:
                return plan.files[0] in known or str(problem).startswith(tuple(fragments))

        answers = await asyncio.gather(*map(is_includer, plans))
        return [plan for plan, answer in zip(plans, answers, strict=True) if answer]

    async def _files(self, paths: list[str]) -> list[PlanFile]:
        files = []
        for path, blob in (await (await self.head()).blobs(paths)).items():
            change = self._changes.get(path)
            files.append(PlanFile(path=path, blob=blob, hunks=change.hunks if change else [], changed=bool(change)))
        return files

    async def _merged(self, plan: PlanFiles) -> Document | None:
        """The plan as the base branch has it. Text that was merged outside the plan paths never passed the gate."""
        before = (self._changes[path].merged_path if path in self._changes else path for path in plan.files)
        for path in filter(self._setup.config.may_be_plan, filter(None, before)):
            base = await self._base_tree()
            if merged := await base.gated_plan_at(path):
                with suppress(Unreadable):
                    return await base.read(merged)
                break
        return None

    async def _base_tree(self) -> PlanTree:
        self._base = self._base or asyncio.create_task(self._read_base())
        return await self._base

    async def _read_base(self) -> PlanTree:
        return await self.at(await merge_base(self._client, self._pull.base, self._pull.head))


def plan_files(setup: Setup, files: Sequence[ChangedFile], named: Collection[str] = ()) -> list[ChangedFile]:
    """The added and changed files that config calls plans, or that were named."""
    kept = (file for file in files if file.status != "removed")
    return [file for file in kept if setup.config.is_plan(file.path) or any(_is_within(file.path, n) for n in named)]


def _files_of(plans: Sequence[PlanFiles]) -> set[str]:
    return {path for plan in plans for path in plan.files}


def _names_of(file: ChangedFile) -> list[str]:
    return [file.path, file.previous_path] if file.previous_path and file.status != "copied" else [file.path]


def _is_within(path: str, file_or_folder: str) -> bool:
    return f"{path}/".startswith(f"{file_or_folder}/")


def _outermost(plans: list[ChangedPlan]) -> list[ChangedPlan]:
    """Leaves out each plan that is only a part of another, such as an included chapter, so that it is reviewed once."""
    taken: set[str] = set()
    kept = set()
    for index, plan in sorted(enumerate(plans), key=lambda each: -len(each[1].files)):
        if not taken.issuperset(plan.paths):
            kept.add(index)
            taken.update(plan.paths)
    return [plan for index, plan in enumerate(plans) if index in kept]


def too_large(files: Sequence[ChangedFile] | None, plan_files: Sequence[ChangedFile]) -> Cause | None:
    """Why the plans cannot all be found, if so. `files` is None when GitHub could not list them all."""
    if files is not None and len(plan_files) <= MOST_PLAN_FILES:
        return None
    detail = f"It changes more files than can be listed, or over {MOST_PLAN_FILES:,} plans. Split it."
    return Cause(kind="limit", detail=detail)


def other_paths(files: Sequence[ChangedFile], plan_paths: Collection[str]) -> list[str]:
    """The first few files that changed beside the plans: one more than reviewers are shown, to tell of the rest.

    Of deleted files, only diagrams are listed.
    """
    others = [file.path for file in files if file.status != "removed" and file.path not in plan_paths]
    gone = (file.merged_path for file in files if file.status in ("removed", "renamed"))
    others += [path for path in gone if path and is_diagram(path)]
    others.sort(key=lambda path: not is_diagram(path))  # a review needs to know of each one that its plan shows
    return others[: MOST_CHANGED + 1]


async def has_moved(client: RepoClient, pull: Pull) -> bool:
    """Whether its head or base has changed since it was read. If so, the list of its files may be of another commit."""
    again = await read_pull(client, pull.number)
    return (again.head, again.base_ref) != (pull.head, pull.base_ref)

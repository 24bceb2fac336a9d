"""What git alone shows to be text that has only changed its place: moved plans, links to them, and archived changes."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath

from app.config.layouts import PlanFiles
from app.deliberation.setup import Setup
from app.github.shapes import ChangedFile
from app.ledger.strictest import strictest
from app.plans import Document, Unreadable
from app.pulls.amended_specs import amended_by, follows_from, is_archived
from app.pulls.links import is_link, resolve
from app.pulls.plan_reading import NAMED_FOLDER
from app.pulls.plan_tree import PlanTree

MOST_CANDIDATES = 5

ReadTree = Callable[[], Awaitable[PlanTree]]


class Moves:
    """For one pull request, whose changes are `files`. The base is read only if a plan has left its place."""

    def __init__(self, setup: Setup, files: Sequence[ChangedFile], head: ReadTree, base: ReadTree) -> None:
        self._setup = setup
        self._changes = files
        self._head = head
        self._base = base
        self._old_names: dict[str, str] | None = None

    @cached_property
    def _files(self) -> list[ChangedFile]:
        """The changes to what were plans' files, or are new as such."""
        return [file for file in self._changes if self._setup.config.may_be_plan(file.previous_path or file.path)]

    async def merged_text(self, document: Document) -> Document | None:
        """The merged plan that this one was, where GitHub shows a new file and no rename."""
        if old_name := (await self._linked_from()).get(document.paths[0]):
            return await self._read_merged(old_name)
        name = PurePosixPath(document.paths[0])
        gone = [file.path for file in self._files if file.status == "removed"]
        namesakes = [path for path in gone if name.name.endswith(PurePosixPath(path).name)]
        namesakes.sort(key=lambda path: not name.parent.name.endswith(PurePosixPath(path).parent.name))
        for path in namesakes[:MOST_CANDIDATES]:
            merged = await self._read_merged(path)
            if merged and merged.substance_digest == document.substance_digest:
                return merged
        return None

    def has_scattered(self, merged: Document, part: Document) -> bool:
        """Whether a merged folder has moved to where it is several plans, and `part` is one of them, unedited."""
        moved = {file.merged_path for file in self._files if file.status == "renamed"}
        texts = {file.substance_digest for file in merged.files}
        return moved.issuperset(merged.paths) and all(file.substance_digest in texts for file in part.files)

    async def _linked_from(self) -> dict[str, str]:
        """The merged plan files that are now links, by the file that each leads to."""
        if self._old_names is None:
            tree = (await self._head()).tree
            links = [file.path for file in self._files if file.merged_path and await is_link(tree, file.path)]
            self._old_names = {target: link for link in links if (target := await resolve(tree, link))}
        return self._old_names

    async def _read_merged(self, path: str) -> Document | None:
        base = await self._base()
        if not await base.gated_plan_at(path):
            return None
        with suppress(Unreadable):
            return await base.read_at(await resolve(base.tree, path) or path)
        return None

    async def links_to_ungated_folders(self) -> list[str]:
        """The new links that stand for a plan's folder, and lead to a plan that config would not find where it is."""
        config = self._setup.config
        vacated = {str(PurePosixPath(file.merged_path).parent) for file in self._files if file.merged_path}
        places = (file.path for file in self._changes if file.status != "removed" and file.path not in vacated)
        links = []
        for path in filter(config.is_plans_place, places):
            head = await self._head()
            target = await resolve(head.tree, path) if await is_link(head.tree, path) else None
            plan = await head.plan_at(target) if target else None
            if plan and plan.layout == NAMED_FOLDER:
                links.append(path)
        return links

    async def is_alias(self, plan: PlanFiles) -> bool:
        """Whether all its files are links, to text that is gated where it is or that was merged under this name."""
        targets = await self._targets(plan)
        if not targets:
            return False
        if all([await self._is_gated_like(*pair) for pair in zip(targets, plan.files, strict=True)]):
            return True
        linked, merged = await self.texts_behind(plan)
        return linked is not None and merged is not None and linked.substance_digest == merged.substance_digest

    async def texts_behind(self, plan: PlanFiles) -> tuple[Document | None, Document | None]:
        """The text that a plan of links leads to, and the one that the base has under its name."""
        if targets := await self._targets(plan):
            with suppress(Unreadable):
                linked = await (await self._head()).read(PlanFiles(plan.path, targets))
                return linked, await self._read_merged(plan.files[0])
        return None, None

    async def _targets(self, plan: PlanFiles) -> tuple[str, ...]:
        """Where its files lead. Empty unless each is a link to something in the tree."""
        tree = (await self._head()).tree
        found = [await resolve(tree, path) if await is_link(tree, path) else None for path in plan.files]
        targets = tuple(filter(None, found))
        return targets if len(targets) == len(found) else ()

    async def _is_gated_like(self, target: str, link: str) -> bool:
        """Whether the target is a plan, of which config asks as much as it would at the link's name."""
        config = self._setup.config
        entry = await (await self._head()).tree.entry(target)
        if not (entry and entry.regular and config.is_plan(target)):
            return False
        terms = self._setup.terms(target)
        asked = self._setup.terms(link).model_copy(update={"inline": terms.inline})
        may_pass_as_no_plan = config.is_guessed_plan(target) and not config.is_guessed_plan(link)
        return strictest([terms, asked]) == strictest([terms]) and not may_pass_as_no_plan

    async def is_amended_spec(self, spec: Document, merged: Document | None, plans: Sequence[Document]) -> bool:
        """Whether it only takes in changes that are archived here. `plans` are those that this pull request touches.

        Such a change was merged already, or else is one of those plans, and has a verdict of its own.
        """
        if "openspec/specs/" not in spec.path.lower():
            return False
        files = [file for plan in plans for file in plan.files if is_archived(file.path)]
        deltas = [file for file in files if amended_by(file.path) == spec.path]
        gone = [file.merged_path for file in self._files if file.status in ("removed", "renamed")]
        for path in gone:
            if path and amended_by(path) == spec.path:
                with suppress(Unreadable):
                    deltas.append(await (await self._base()).read(PlanFiles(path, (path,))))
        return bool(deltas) and follows_from(spec, merged, deltas)

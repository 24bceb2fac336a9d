"""The plans at one commit on GitHub."""

from functools import cached_property, partial

from app.config.layouts import PlanFiles
from app.config.path_index import PathIndex
from app.deliberation.setup import Setup
from app.github.plan_files import load_file, paths_around
from app.github.trees import GitHubTree
from app.plans import Document, Unreadable
from app.pulls.plan_reading import no_plan_in, plan_named, read_plan_files


class PlanTree:
    def __init__(self, tree: GitHubTree, setup: Setup, max_kib: int) -> None:
        self.tree = tree
        self._setup = setup
        self._max_kib = max_kib

    @cached_property
    def index(self) -> PathIndex:
        """Links are listed too, so that one is refused and not passed over."""
        return PathIndex(path for path, entry in self.tree.entries.items() if not entry.folder)

    async def plan_at(self, path: str) -> PlanFiles | None:
        """The plan that this file, folder or deleted file belongs to. A file outside any is a plan of its own."""
        entry = await self.tree.entry(path)
        is_file = entry is not None and not entry.folder
        if (is_file or entry is None) and not self._setup.config.may_have_siblings(path):
            return PlanFiles(path, (path,)) if is_file else None
        plan = plan_named(self._setup.config, path, await self._index_around(path))
        return plan if is_file or plan.layout else None

    async def gated_plan_at(self, path: str) -> PlanFiles | None:
        """As `plan_at`, but only a plan that config finds by itself."""
        config = self._setup.config
        if config.may_have_siblings(path):
            return config.plan_of(path, await self._index_around(path))
        return await self.plan_at(path) if config.is_plan(path) else None

    async def _index_around(self, path: str) -> PathIndex:
        nearby = await paths_around(self.tree, path) if self.tree.truncated else []
        return PathIndex({*self.index, *nearby}) if nearby else self.index

    async def read(self, plan: PlanFiles) -> Document:
        """Raises Unreadable."""
        load = partial(load_file, self.tree, self._max_kib)
        return await read_plan_files(plan, load, self._setup, self._max_kib)

    async def read_at(self, path: str) -> Document:
        if plan := await self.plan_at(path):
            return await self.read(plan)
        raise Unreadable(no_plan_in(path) if await self.tree.entry(path) else f"{path} is missing.")

    async def blobs(self, paths: list[str]) -> dict[str, str]:
        return {path: entry.sha if (entry := await self.tree.entry(path)) else "" for path in paths}

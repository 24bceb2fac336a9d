"""Reads a plan's files and all that they include as one document, from GitHub or from a checkout."""

import asyncio
import posixpath
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import replace

from app.config import RepoConfig
from app.config.layouts import PlanFiles
from app.deliberation.repository import CREDENTIAL_FILE, NOT_TEXT, is_document
from app.deliberation.setup import Setup
from app.plans import Document, Unreadable, includes, join

MOST_FILES = 100
FILES_AT_ONCE = 12
NAMED_FOLDER = "named folder"  # the layout of a folder that is a plan because someone said so
MAIN_FILES = ("plan.md", "design.md", "proposal.md", "spec.md", "requirements.md")

Load = Callable[[str], Awaitable[bytes | None]]  # None if there is no such file; may raise Unreadable


def plan_named(config: RepoConfig, path: str, paths: Collection[str]) -> PlanFiles:
    """The plan that someone means by a file or a folder, whether or not config finds one there."""
    return config.plan_of(path, paths) or _named_folder(path, paths) or PlanFiles(path, (path,))


def no_plan_in(folder: str) -> str:
    return f"{folder} is a folder, but not that of one plan. Name a file, or a folder that `plan-panel plans` lists."


def _named_folder(folder: str, paths: Collection[str]) -> PlanFiles | None:
    """A folder of no known layout is one plan if it has a main file. Otherwise it may hold many, as `rfcs` does."""
    prefix = "" if folder == "." else f"{folder}/"
    names = sorted(path.removeprefix(prefix) for path in paths if path.startswith(prefix))
    mains = [name for main in MAIN_FILES for name in names if name.lower() == main]
    others = [name for name in names if is_document(name) and ("/" not in name or name.startswith("specs/"))]
    contracts = [name for name in names if name.startswith("contracts/") and not NOT_TEXT.search(name)]
    files = tuple(prefix + name for name in dict.fromkeys([*mains, *others, *contracts]))
    return PlanFiles(folder, files, layout=NAMED_FOLDER) if mains else None


async def read_plan_files(plan: PlanFiles, load: Load, setup: Setup, max_kib: int) -> Document:
    """The whole plan, or Unreadable: a verdict on some of its files would pass text that nobody read."""
    return await _PlanReading(plan, load, setup, max_kib).document()


class _PlanReading:
    def __init__(self, plan: PlanFiles, load: Load, setup: Setup, max_kib: int) -> None:
        self._plan = plan
        self._load = load
        self._config = setup.config
        self._privacy = setup.privacy
        self._max_kib = max_kib
        self._files: dict[str, Document] = {}
        self._left_out: list[str] = []

    async def document(self) -> Document:
        main, *siblings = self._plan.files
        self._left_out = [path for path in siblings if self._is_kept_from_models(path)]
        own = [main, *(path for path in siblings if path not in self._left_out)]
        for start in range(0, len(own), FILES_AT_ONCE):
            batch = own[start : start + FILES_AT_ONCE]
            contents = await asyncio.gather(*map(self._load, batch))
            for path, data in zip(batch, contents, strict=True):
                if data is None:
                    raise Unreadable(f"{path} is missing.")
                await self._add(path, data)
        if not self._files:
            raise Unreadable(f"{main} is empty.")
        await self._add_includes()
        document = join(self._plan.path, list(self._files.values()), self._privacy)
        return replace(document, context=self._plan.context, left_out=tuple(dict.fromkeys(self._left_out)))

    async def _add(self, path: str, data: bytes) -> None:
        """Takes in a file, unless it is empty. Agents create a folder's files before they fill them."""
        is_main = not self._files and bool(data.strip())
        file = await asyncio.to_thread(Document.read, path, data, self._privacy, self._max_kib * 1024, is_main=is_main)
        if file.source.text.strip():
            self._files[path] = file
        if len(self._files) > 1:
            self._check_size()

    async def _add_includes(self) -> None:
        unsearched = list(self._files.values())
        while unsearched:
            known = len(self._files)
            for meanings in includes(unsearched.pop(0)):
                await self._add_first(meanings)
            unsearched += list(self._files.values())[known:]

    async def _add_first(self, meanings: Sequence[str]) -> None:
        """Takes in the first that exists. If none does, there is no text that could go unread."""
        for path in filter(self._may_be_part, meanings):
            if path in self._files:
                return
            if (data := await self._load(path)) is None:
                continue
            if self._is_kept_from_models(path) or not (_is_prose(path) or self._config.may_quote(path)):
                self._left_out.append(path)
            else:
                await self._add(path, data)
            return

    def _may_be_part(self, included: str) -> bool:
        """Prose from anywhere, and listings from the plan's own folder. The project's code is evidence instead."""
        folder = posixpath.dirname(self._plan.files[0])
        return _is_prose(included) or (included.startswith(f"{folder}/") and not NOT_TEXT.search(included))

    def _is_kept_from_models(self, path: str) -> bool:
        """A file that is only hidden stays in, so that the review is refused with the choice that config must make."""
        return self._config.is_set_aside(path) or CREDENTIAL_FILE.search(path) is not None

    def _check_size(self) -> None:
        sizes = {path: len(file.text.encode()) for path, file in self._files.items()}
        way_out = "Split it, or list the files that need no review under `exclude`."
        if len(sizes) > MOST_FILES:
            raise Unreadable(f"{self._plan.path} has over {MOST_FILES} files. {way_out}")
        if sum(sizes.values()) > self._max_kib * 1024:
            largest = max(sizes, key=sizes.__getitem__)
            raise Unreadable(
                f"The files of {self._plan.path} are together over the plan size limit of {self._max_kib} KiB; "
                f"{largest} has {sizes[largest]:,} bytes of text. {way_out}"
            )


def _is_prose(path: str) -> bool:
    return is_document(path) or path.lower().endswith(".inc")

"""The fetched code of every repository, in one folder that any number of processes share."""

import asyncio
import hashlib
import re
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from app.code.fetching import Remote
from app.code.git import Git, GitError
from app.code.repository_copy import RepositoryCopy
from app.code.snapshot import CommitTree

GIT_COMMANDS_AT_ONCE = 8
COMMITS_IN_A_FETCH = 32
LONGEST_FETCH_SECONDS = 600
LOCK_POLL_SECONDS = 0.02
COMMIT = re.compile(r"[0-9a-f]{40}")
COPY_NAME = re.compile(r"[0-9]+|from-[0-9a-f]{16}")  # a repository's id, or where a command got it

_GIT_THREADS = ThreadPoolExecutor(GIT_COMMANDS_AT_ONCE, thread_name_prefix="git")


@dataclass
class _Queue:
    """The runs in this process that wait for one copy."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    commits: list[str] = field(default_factory=list)


def name_for(location: str) -> str:
    """The name of a copy that is known by its URL or path, and not by a repository's id."""
    return f"from-{hashlib.sha256(location.encode(errors='replace')).hexdigest()[:16]}"


class Copies:
    def __init__(self, folder: Path, most_mb: float) -> None:
        self._folder = folder.absolute()
        self._most_bytes = int(most_mb * 1e6)
        self._queues: dict[str, _Queue] = {}

    async def open(self, name: str, source: Remote | Path, commit: str) -> CommitTree:
        """A commit's files, from a server or from a git folder on this machine. Raises GitError. Close the result."""
        if not COMMIT.fullmatch(commit):
            raise GitError("a commit must be named by its whole hash.")
        copy = RepositoryCopy(self._folder / name)
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._queued(name, commit) as queue:
                async with asyncio.timeout(LONGEST_FETCH_SECONDS), queue.turn, _locked(copy) as lock:
                    git = Git(source if isinstance(source, Path) else copy.git_dir, lock)
                    others = list(islice(dict.fromkeys(queue.commits), COMMITS_IN_A_FETCH))
                    return await self._open_in_thread(copy, git, source, commit, others)
        except TimeoutError:
            raise GitError(f"it took more than {LONGEST_FETCH_SECONDS // 60} minutes.") from None
        except OSError as error:
            raise GitError(f"the folder for fetched code cannot be used: {error.strerror}.") from None

    async def open_at(self, location: str, commit: str) -> CommitTree:
        """A commit's files, from a public clone URL or from the path of a repository, which is only read."""
        if location.startswith(("https://", "http://")):
            return await self.open(name_for(location), Remote(location), commit)
        folder = Path(location).expanduser().resolve()
        git_dir = folder / ".git" if (folder / ".git").exists() else folder
        return await self.open(name_for(str(folder)), git_dir, commit)

    def repository_ids(self) -> set[int]:
        return {int(copy.folder.name) for copy in self._all() if copy.folder.name.isdecimal()}

    def has(self, name: str) -> bool:
        return (self._folder / name).exists()

    async def remove(self, name: str, *, wait: bool = True) -> None:
        """Deletes a copy, in use or not. Without `wait`, one that is being fetched into is left."""
        copy = RepositoryCopy(self._folder / name)
        while copy.folder.exists():
            with copy.try_lock() as lock:
                if lock is not None:
                    await asyncio.to_thread(copy.remove)
            if lock is not None or not wait:
                return
            await asyncio.sleep(LOCK_POLL_SECONDS)

    def trim(self) -> None:
        """Deletes unfinished copies, and then those unused for longest until the rest fit. It blocks."""
        copies = sorted(self._all(), key=lambda copy: copy.last_used)
        sizes = [copy.usage.size for copy in copies]
        excess = sum(sizes) - self._most_bytes
        for copy, size in zip(copies, sizes, strict=True):
            if size and excess <= 0:
                return
            with copy.try_lock() as lock:
                if lock is not None and copy.usage.size == size and not copy.in_use:
                    copy.remove()
                    excess -= size

    def _all(self) -> list[RepositoryCopy]:
        return [RepositoryCopy(folder) for folder in self._folder.glob("*") if COPY_NAME.fullmatch(folder.name)]

    @contextmanager
    def _queued(self, name: str, commit: str) -> Iterator[_Queue]:
        queue = self._queues.setdefault(name, _Queue())
        queue.commits.append(commit)
        try:
            yield queue
        finally:
            queue.commits.remove(commit)
            if not queue.commits:
                del self._queues[name]

    async def _open_in_thread(
        self, copy: RepositoryCopy, git: Git, source: Remote | Path, commit: str, others: list[str]
    ) -> CommitTree:
        def open_and_trim() -> CommitTree:
            before = copy.usage
            snapshot = copy.open(git, source, commit, others, self._most_bytes)
            if copy.usage != before:
                with suppress(OSError):  # the next sweep tries again, and reports it
                    self.trim()
            return snapshot

        job = _GIT_THREADS.submit(open_and_trim)
        opening = asyncio.wrap_future(job)
        try:
            return await asyncio.shield(opening)
        except asyncio.CancelledError:
            git.stop()
            job.cancel()
            # The lock is kept until the thread has let go of the folder, however often this task is cancelled.
            while not opening.done():
                with suppress(asyncio.CancelledError):
                    await asyncio.wait([opening])
            if not opening.cancelled() and opening.exception() is None:
                opening.result().close()
            raise


@asynccontextmanager
async def _locked(copy: RepositoryCopy) -> AsyncIterator[int]:
    while True:
        with copy.try_lock() as lock:
            if lock is not None:
                yield lock
                return
        await asyncio.sleep(LOCK_POLL_SECONDS)

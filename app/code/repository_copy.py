"""One repository's folder on this machine's disk.

`git/` is a bare repository. `contents` holds each file's bytes once, uncompressed, so that a search starts no process
and unpacks nothing; it is only ever appended to. `index.json` says where each blob lies in it, and `usage.json` how
large the folder is. Both are replaced in one step, so a process may be killed at any point.
"""

import fcntl
import json
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import IO, NamedTuple

from app.code.fetching import NotServed, Remote, fetch, has_commit, prepare
from app.code.git import Git, GitError, GitFailed
from app.code.snapshot import CommitTree
from app.code.tree import LARGEST_FILE

LARGEST_LISTING = 128 * 2**20  # about a million files; a few nested trees can name billions
MOST_FETCHES = 200  # each leaves a pack, and git slows down as they pile up
ROOM_TO_GROW = 16 * 2**20

Index = dict[str, tuple[int, int]]  # offset and size, by blob
NOT_KEPT = -1  # the offset of a blob that is too large


class DiskUsage(NamedTuple):
    size: int = 0
    first_size: int = 0
    updates: int = 0

    @property
    def overgrown(self) -> bool:
        """Old commits now take more room than a fresh copy would."""
        return self.size > 2 * self.first_size + ROOM_TO_GROW or self.updates >= MOST_FETCHES


class RepositoryCopy:
    """Every method blocks. Those that change the folder need its lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.git_dir = folder / "git"
        self._contents = folder / "contents"
        self._index = folder / "index.json"
        self._usage = folder / "usage.json"

    @contextmanager
    def try_lock(self) -> Iterator[int | None]:
        """Yields the lock's descriptor, or None if it is taken. The system frees the lock of a killed process."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        descriptor = None
        held = False
        try:
            with suppress(BlockingIOError, FileNotFoundError):
                descriptor = os.open(self.folder, os.O_RDONLY)
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                held = os.path.samestat(os.fstat(descriptor), self.folder.stat())  # its last holder may have removed it
            yield descriptor if held else None
        finally:
            if descriptor is not None:
                os.close(descriptor)

    @property
    def usage(self) -> DiskUsage:
        """All zeros unless a fetch has been completed."""
        try:
            return DiskUsage(*json.loads(self._usage.read_bytes()))
        except (FileNotFoundError, ValueError):
            return DiskUsage()

    @property
    def last_used(self) -> float:
        try:
            return self._usage.stat().st_mtime
        except FileNotFoundError:
            return 0

    @property
    def in_use(self) -> bool:
        try:
            with self._contents.open("rb") as contents:
                fcntl.flock(contents, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, FileNotFoundError) as error:
            return isinstance(error, BlockingIOError)
        return False

    def remove(self) -> None:
        self._usage.unlink(missing_ok=True)  # first, so that half a folder is never taken for a copy
        shutil.rmtree(self.folder)

    def open(
        self, git: Git, source: Remote | Path, commit: str, others: Collection[str], most_bytes: int
    ) -> CommitTree:
        """The commit's files. If it has to be fetched, `others` come with it, which saves each of them a trip."""
        usage = self.usage
        if usage.updates and not (usage.overgrown and not has_commit(self.git_dir, commit)):
            # If the copy is damaged, or lacks a large blob that the server's delta builds on, it starts again.
            with suppress(GitFailed, ValueError, FileNotFoundError):
                return self._open(git, source, commit, others, most_bytes)
        self._empty()
        return self._open(git, source, commit, others, most_bytes)

    def _empty(self) -> None:
        for file in (self._usage, self._index, self._contents):
            file.unlink(missing_ok=True)
        if self.git_dir.exists():
            shutil.rmtree(self.git_dir)

    def _open(
        self, git: Git, source: Remote | Path, commit: str, others: Collection[str], most_bytes: int
    ) -> CommitTree:
        fetching = isinstance(source, Remote) and not has_commit(self.git_dir, commit)
        if isinstance(source, Remote) and fetching:
            self._fetch(git, source, commit, others)
        blobs, links = _list_files(git, commit)
        index = self._read_index()
        new = [blob for blob in dict.fromkeys(blobs.values()) if blob not in index]
        if new or fetching or not index:
            index |= self._append(git, new, most_bytes)
            _replace(self._index, index)
            self._measure()
        os.utime(self._usage)
        sizes = {path: index[blob][1] for path, blob in blobs.items()}
        offsets = {path: index[blob][0] for path, blob in blobs.items() if index[blob][0] != NOT_KEPT}
        contents = FileIO(self._contents)
        fcntl.flock(contents, fcntl.LOCK_SH)
        return CommitTree(commit, contents, sizes, offsets, links)

    def _fetch(self, git: Git, remote: Remote, commit: str, others: Collection[str]) -> None:
        prepare(self.git_dir)
        wanted = {commit, *(other for other in others if not has_commit(self.git_dir, other))}
        try:
            fetch(git, remote, sorted(wanted))
        except NotServed:
            if len(wanted) == 1:
                raise
            fetch(git, remote, [commit])  # one of the others may be gone

    def _read_index(self) -> Index:
        if not self.usage.updates:
            return {}
        index: Index = json.loads(self._index.read_bytes())
        if self._contents.stat().st_size < max((sum(place) for place in index.values() if place[0] >= 0), default=0):
            raise ValueError("The contents are cut short.")
        return index

    def _append(self, git: Git, blobs: list[str], most_bytes: int) -> Index:
        """Adds the blobs to `contents`. One that git lacks was too large to fetch, and its size is a lower bound."""
        added = dict.fromkeys(blobs, (NOT_KEPT, LARGEST_FILE + 1))
        asked = "".join(f"{blob}\n" for blob in blobs)
        with self._contents.open("ab") as contents:
            start = offset = contents.tell()
            try:
                with git.output("cat-file", "--batch", "--buffer", stdin=asked) as output:
                    while header := output.readline().decode().split():
                        if header[1:2] != ["blob"]:
                            continue
                        blob = header[0]
                        size = int(header[2])
                        if size > LARGEST_FILE:
                            added[blob] = NOT_KEPT, size
                            _skip(output, size + 1)
                            continue
                        added[blob] = offset, size
                        offset += contents.write(output.read(size + 1))
                        if offset - start > most_bytes:
                            raise GitError("its files need more room than PLAN_PANEL_CODE_MB allows.")
            except BaseException:
                contents.truncate(start)
                raise
            contents.flush()
            os.fsync(contents.fileno())
        return added

    def _measure(self) -> None:
        before = self.usage
        size = sum(Path(folder, name).stat().st_size for folder, _, names in os.walk(self.folder) for name in names)
        _replace(self._usage, DiskUsage(size, before.first_size or size, before.updates + 1))


def _list_files(git: Git, commit: str) -> tuple[dict[str, str], list[str]]:
    """The blob of each regular file by path, and the paths of links. Attributes play no part, so they hide nothing."""
    with git.output("ls-tree", "-r", "-z", "--full-tree", commit) as output:
        listing = output.read(LARGEST_LISTING)
        if output.read(1):
            raise GitError("it has too many files.")
    blobs = {}
    links = []
    for line in listing.decode(errors="replace").split("\0"):
        details, _, path = line.partition("\t")
        if details.startswith("100"):
            blobs[path] = details.rpartition(" ")[2]
        elif path:
            links.append(path)
    return blobs, links


def _skip(stream: IO[bytes], count: int) -> None:
    while count and (skipped := stream.read(min(count, LARGEST_FILE))):
        count -= len(skipped)


def _replace(file: Path, value: object) -> None:
    draft = file.with_suffix(".draft")
    draft.write_text(json.dumps(value, separators=(",", ":")))
    draft.replace(file)

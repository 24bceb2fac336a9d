"""Blobs, trees and commits under the names git would give them."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

FILE = "100644"
SYMLINK = "120000"
DIRECTORY = "040000"
SUBMODULE = "160000"
_FROM_BASE = 1
_FROM_HEAD = 2
_FROM_BOTH = 3


@dataclass(frozen=True)
class Symlink:
    target: str


@dataclass(frozen=True)
class Submodule:
    commit: str


Files = Mapping[str, str | bytes | Symlink | Submodule | None]


class GitEntry(NamedTuple):
    mode: str
    sha: str


Changes = Mapping[str, GitEntry | None]


@dataclass(frozen=True)
class GitCommit:
    sha: str
    tree: str
    parents: tuple[str, ...]
    message: str
    author: str
    at: datetime
    order: int


def _name(kind: str, content: bytes) -> str:
    return hashlib.sha1(f"{kind} {len(content)}\0".encode() + content, usedforsecurity=False).hexdigest()


EMPTY_TREE = _name("tree", b"")


class Objects:
    def __init__(self) -> None:
        self.blobs: dict[str, bytes] = {}
        self.trees: dict[str, dict[str, GitEntry]] = {EMPTY_TREE: {}}
        self.commits: dict[str, GitCommit] = {}
        self.encoded: dict[str, bytes] = {EMPTY_TREE: b""}  # trees and commits, as git stores them

    def store(self, files: Files) -> Changes:
        return {path: None if content is None else self._blob(content) for path, content in files.items()}

    def commit(self, parents: tuple[str, ...], changes: Changes, message: str, author: str, at: datetime) -> str:
        """Applies the changes to the first parent."""
        tree = self._edit(self.commits[parents[0]].tree if parents else EMPTY_TREE, changes)
        who = f"{author} <{author}@example.com> {int(at.timestamp())} +0000"
        lines = [f"tree {tree}", *(f"parent {sha}" for sha in parents), f"author {who}", f"committer {who}"]
        sha = self._encode("commit", "\n".join([*lines, "", message, ""]).encode())
        self.commits.setdefault(sha, GitCommit(sha, tree, parents, message, author, at, len(self.commits)))
        return sha

    def find(self, tree: str, path: str) -> GitEntry | None:
        entry = GitEntry(DIRECTORY, tree)
        for name in filter(None, path.split("/")):
            if not (child := self.trees.get(entry.sha, {}).get(name)):
                return None
            entry = child
        return entry

    def read(self, commit: str, path: str) -> str:
        if not (entry := self.find(self.commits[commit].tree, path)):
            raise FileNotFoundError(path)
        return self.blobs[entry.sha].decode()

    def walk(self, tree: str, prefix: str = "") -> Iterator[tuple[str, GitEntry]]:
        for name, entry in self.trees[tree].items():
            yield prefix + name, entry
            if entry.mode == DIRECTORY:
                yield from self.walk(entry.sha, f"{prefix}{name}/")

    def differences(
        self, old: str, new: str, prefix: str = ""
    ) -> Iterator[tuple[str, GitEntry | None, GitEntry | None]]:
        """Each file that differs between two trees, with its entry before and after."""
        if old == new:
            return
        before = self.trees[old]
        after = self.trees[new]
        for name in sorted(before.keys() | after.keys()):
            (old_file, old_tree) = _split(before.get(name))
            (new_file, new_tree) = _split(after.get(name))
            if old_file != new_file:
                yield prefix + name, old_file, new_file
            yield from self.differences(old_tree, new_tree, f"{prefix}{name}/")

    def changes(self, base: str, head: str) -> Changes:
        """What head did since it left base."""
        old = self.merge_base(base, head).tree
        new = self.commits[head].tree
        return {path: after for path, _, after in self.differences(old, new)}

    def merge_base(self, base: str, head: str) -> GitCommit:
        return next(commit for commit, reach in self._history(base, head) if reach == _FROM_BOTH)

    def between(self, base: str, head: str) -> list[GitCommit]:
        """The commits of head that base lacks, oldest first."""
        return [commit for commit, reach in self._history(base, head) if reach == _FROM_HEAD][::-1]

    def _history(self, base: str, head: str) -> Iterator[tuple[GitCommit, int]]:
        """Commits from the newest down, with the tips that reach each, until only shared history is left."""
        reach = {base: _FROM_BASE}
        reach[head] = reach.get(head, 0) | _FROM_HEAD
        frontier = sorted((-self.commits[sha].order, sha) for sha in reach)
        while frontier:
            all_shared = all(reach[sha] == _FROM_BOTH for _, sha in frontier)
            commit = self.commits[heapq.heappop(frontier)[1]]
            yield commit, reach[commit.sha]
            if all_shared:
                return
            for parent in commit.parents:
                if parent not in reach:
                    heapq.heappush(frontier, (-self.commits[parent].order, parent))
                reach[parent] = reach.get(parent, 0) | reach[commit.sha]

    def _encode(self, kind: str, content: bytes) -> str:
        sha = _name(kind, content)
        self.encoded[sha] = content
        return sha

    def _blob(self, content: str | bytes | Symlink | Submodule) -> GitEntry:
        if isinstance(content, Submodule):
            return GitEntry(SUBMODULE, content.commit)
        if isinstance(content, Symlink):
            return self._blob(content.target)._replace(mode=SYMLINK)
        data = content.encode() if isinstance(content, str) else content
        sha = _name("blob", data)
        self.blobs[sha] = data
        return GitEntry(FILE, sha)

    def _edit(self, tree: str, changes: Changes) -> str:
        entries: dict[str, GitEntry | None] = dict(self.trees[tree])
        below: dict[str, dict[str, GitEntry | None]] = defaultdict(dict)
        for path, entry in changes.items():
            name, _, rest = path.partition("/")
            if rest:
                below[name][rest] = entry
            else:
                entries[name] = entry
        for name, inner in below.items():
            file, subtree = _split(entries.get(name))
            edited = self._edit(subtree, inner)
            entries[name] = file if edited == EMPTY_TREE else GitEntry(DIRECTORY, edited)
        return self._tree({name: entry for name, entry in entries.items() if entry})

    def _tree(self, entries: dict[str, GitEntry]) -> str:
        ordered = sorted(entries.items(), key=lambda item: f"{item[0]}/" if item[1].mode == DIRECTORY else item[0])
        rows = (f"{entry.mode.lstrip('0')} {name}\0".encode() + bytes.fromhex(entry.sha) for name, entry in ordered)
        sha = self._encode("tree", b"".join(rows))
        self.trees[sha] = dict(ordered)
        return sha


def _split(entry: GitEntry | None) -> tuple[GitEntry | None, str]:
    """An entry seen as a file and as a tree."""
    return (None, entry.sha) if entry and entry.mode == DIRECTORY else (entry, EMPTY_TREE)

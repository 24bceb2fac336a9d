"""Files at a commit. Read as blobs, by hash: the contents API would follow a symlink."""

from base64 import b64decode
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote
from weakref import WeakValueDictionary

from app.github.client import RepoClient
from app.github.errors import Missing

REGULAR_MODES = ("100644", "100755")
ENTRY_BYTES = 330  # in memory, apart from the characters of its path


class TreeEntry(NamedTuple):
    mode: str
    sha: str
    size: int

    @property
    def regular(self) -> bool:
        return self.mode in REGULAR_MODES

    @property
    def folder(self) -> bool:
        return self.mode == "040000"


@dataclass(frozen=True)
class _Listing:
    entries: dict[str, TreeEntry]
    truncated: bool


# Each repository's latest listing of a commit, for as long as the cache holds it.
_latest_listings: WeakValueDictionary[str, _Listing] = WeakValueDictionary()


async def read_blob(client: RepoClient, sha: str) -> bytes:
    async def load() -> bytes:
        return b64decode((await client.get(f"/git/blobs/{sha}"))["content"])

    return await client.cached(("blob", sha), load, len)


async def keep_blob(client: RepoClient, sha: str, data: bytes) -> None:
    """Saves `read_blob` its request, for bytes that have come another way."""

    async def load() -> bytes:
        return data

    await client.cached(("blob", sha), load, len)


def _entries(reply: dict[str, Any]) -> dict[str, TreeEntry]:
    return {each["path"]: TreeEntry(each["mode"], each["sha"], each.get("size", 0)) for each in reply["tree"]}


def _weight(entries: dict[str, TreeEntry]) -> int:
    """The bytes that a listing takes if it shares nothing with another."""
    return len(entries) * ENTRY_BYTES + sum(map(len, entries))


def _sharing(entries: dict[str, TreeEntry], earlier: dict[str, TreeEntry]) -> dict[str, TreeEntry]:
    """The same entries, made of the earlier listing's objects where they are equal. Commits differ in few files."""
    paths = {path: path for path in earlier}
    shared = {}
    for path, entry in entries.items():
        before = earlier.get(path)
        shared[paths.get(path, path)] = before if before is not None and before == entry else entry
    return shared


async def _listing(client: RepoClient, sha: str, *, recursive: bool) -> _Listing:
    async def load() -> _Listing:
        reply = await client.get(f"/git/trees/{sha}", **({"recursive": 1} if recursive else {}))
        latest = _latest_listings.get(client.name)
        earlier = latest.entries if latest else {}
        listing = _Listing(_sharing(_entries(reply), earlier), reply.get("truncated", False))
        is_whole_commit = len(listing.entries) > len(earlier) / 2  # one folder would be of little use to the next
        if is_whole_commit:
            _latest_listings[client.name] = listing
        return listing

    return await client.cached(("tree", sha, recursive), load, lambda listing: _weight(listing.entries))


async def _folder_listing(client: RepoClient, sha: str, folder: str) -> dict[str, TreeEntry]:
    """Lists a folder at any depth in one request. Empty if that did not work, which proves nothing."""

    async def load() -> dict[str, TreeEntry]:
        reply = await client.get_or_none(f"/git/trees/{sha}:{quote(folder, safe='')}")
        return _entries(reply) if reply else {}

    if {"", ".", ".."} & set(folder.split("/")):
        return {}
    return await client.cached(("folder", sha, folder), load, _weight)


@dataclass
class GitHubTree:
    client: RepoClient
    sha: str
    entries: dict[str, TreeEntry]
    truncated: bool

    @classmethod
    async def at(cls, client: RepoClient, sha: str) -> "GitHubTree":
        listing = await _listing(client, sha, recursive=True)
        return cls(client, sha, listing.entries, listing.truncated)

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {path: entry.size for path, entry in self.entries.items() if entry.regular}

    async def entry(self, path: str) -> TreeEntry | None:
        if path in self.entries or not self.truncated:
            return self.entries.get(path)
        folder, _, name = path.rpartition("/")
        if siblings := await _folder_listing(self.client, self.sha, folder):
            return siblings.get(name)
        return await self._walk_to(path)

    async def _walk_to(self, path: str) -> TreeEntry | None:
        found: TreeEntry | None = TreeEntry("040000", self.sha, 0)
        for name in path.split("/"):
            if found is None or not found.folder:
                return None
            found = (await _listing(self.client, found.sha, recursive=False)).entries.get(name)
        return found

    async def read(self, path: str) -> bytes:
        entry = await self.entry(path)
        if entry is None:
            raise Missing(f"{path} is not in this commit.")
        return await read_blob(self.client, entry.sha)

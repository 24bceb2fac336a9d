"""Reads about a pull request and the people on it."""

from collections.abc import Iterable
from urllib.parse import quote

from app.github.client import RepoClient
from app.github.errors import Missing
from app.github.shapes import Access, ChangedFile, CheckRun, Pull
from app.github.trees import GitHubTree


async def read_pull(client: RepoClient, number: int) -> Pull:
    return Pull.model_validate(await client.get(f"/pulls/{number}"))


async def open_pulls(client: RepoClient) -> list[Pull]:
    return await client.all(Pull, "/pulls", state="open")


async def changed_files(client: RepoClient, number: int) -> list[ChangedFile]:
    """Lists the files that a pull request changes. GitHub stops at 3,000."""
    return await client.all(ChangedFile, f"/pulls/{number}/files")


def changed_between(base: GitHubTree, head: GitHubTree) -> list[ChangedFile]:
    """Added, changed and removed files, from two whole trees. A file that only moved counts as renamed."""
    removed = {entry.sha: path for path, entry in base.entries.items() if path not in head.entries}
    changed = []
    for path, entry in head.entries.items():
        if not entry.folder and base.entries.get(path) != entry:
            previous = None if path in base.entries else removed.get(entry.sha)
            status = "modified" if path in base.entries else "renamed" if previous else "added"
            fields = {"filename": path, "status": status, "sha": entry.sha, "previous_filename": previous}
            changed.append(ChangedFile.model_validate(fields))
    moved = {file.previous_path for file in changed}
    gone = [path for path, entry in base.entries.items() if not (entry.folder or path in head.entries or path in moved)]
    return changed + [ChangedFile.model_validate({"filename": path, "status": "removed"}) for path in gone]


async def merge_base(client: RepoClient, base: str, head: str) -> str:
    async def load() -> str:
        # Files come with the first page only, and they are not needed.
        reply = await client.get(f"/compare/{base}...{head}", per_page=1, page=2)
        return str(reply["merge_base_commit"]["sha"])

    return await client.cached(("merge base", base, head), load, len)


async def missing_branches(client: RepoClient, names: Iterable[str], default_branch: str) -> list[str]:
    async def exists(name: str) -> bool:
        try:
            # The old name of a renamed branch leads to the new one.
            return (
                name.lower() == default_branch.lower() or (await client.get(f"/branches/{quote(name)}"))["name"] == name
            )
        except Missing:
            return False

    return [name for name in names if not await exists(name)]


async def access_of(client: RepoClient, login: str) -> Access:
    try:
        return Access.model_validate(await client.get(f"/collaborators/{quote(login, safe='')}/permission"))
    except Missing:
        return Access()


async def check_runs(client: RepoClient, commit: str, **params: object) -> list[CheckRun]:
    return await client.all(CheckRun, f"/commits/{commit}/check-runs", within="check_runs", **params)

"""A repository's code, fetched with git. It costs no REST quota, and no listing is cut short."""

import asyncio
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

from app.code.copies import Copies
from app.code.fetching import AccessRefused, PassingFault, Remote
from app.code.git import GitError
from app.code.snapshot import CommitTree
from app.code.tree import LARGEST_DIAGRAM
from app.github.client import RepoClient
from app.github.tokens import Token
from app.github.trees import GitHubTree, read_blob
from app.plans import Unreadable

RETRY_PAUSES = 0, 0.1, 0.2


class NoCode(Exception):
    """The code could not be fetched. The message is one sentence for users, with the cause."""


def clone_url(api_url: str, name: str) -> str:
    """The address to fetch from. Enterprise Server has its API under /api/v3, and the others on a subdomain."""
    api = urlsplit(api_url)
    if api.path.endswith("/api/v3"):
        return f"{api_url.removesuffix('/api/v3')}/{name}.git"
    return f"{api.scheme}://{api.netloc.removeprefix('api.')}{api.path}/{name}.git"


async def _read_large(client: RepoClient, commit: str, path: str) -> bytes:
    """Reads a file that was too large to fetch, such as a screenshot, through the API."""
    entry = await (await GitHubTree.at(client, commit)).entry(path)
    if entry is None or entry.size > LARGEST_DIAGRAM:
        raise Unreadable(f"{path} is too large.")
    return await read_blob(client, entry.sha)


async def _open_with_retries(copies: Copies, copy_name: str, remote: Remote, commit: str) -> CommitTree:
    """Repeats a fetch that met a passing fault. Only a review resumes by itself, so one 502 would end any other run."""
    for pause in RETRY_PAUSES:
        with suppress(PassingFault):
            return await copies.open(copy_name, remote, commit)
        await asyncio.sleep(pause)
    return await copies.open(copy_name, remote, commit)


async def fetch_code(
    copies: Copies, copy_name: str, client: RepoClient, commit: str, *, retry: bool = True
) -> CommitTree:
    """Fetches a commit's files. GitHub serves a fork's or the merge queue's from the base repository too."""
    url = clone_url(client.api_url, client.name)
    open_copy = partial(_open_with_retries, copies) if retry else copies.open

    async def fetch_with(token: Token) -> CommitTree:
        fetch = partial(open_copy, copy_name, Remote(url, token.value), commit)
        code = await token.retry_while_new(fetch, (AccessRefused,))
        code.read_large = partial(_read_large, client, commit)
        return code

    try:
        with suppress(AccessRefused):
            return await fetch_with(await client.credentials(False))
        # The token may have expired, or be older than a newly granted permission.
        return await fetch_with(await client.credentials(True))
    except GitError as error:
        raise NoCode(f"The repository's code could not be fetched: {error}") from None

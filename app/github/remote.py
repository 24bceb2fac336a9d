"""A repository's code, fetched with git. It costs no REST quota, and no listing is cut short."""

from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

from app.code.copies import Copies
from app.code.fetching import AccessRefused, Remote
from app.code.git import GitError
from app.code.snapshot import CommitTree
from app.github.client import RepoClient
from app.github.tokens import Token


class NoCode(Exception):
    """Its text is one sentence for users, with the cause."""


def clone_url(api_url: str, name: str) -> str:
    """Enterprise Server has its API under /api/v3. GitHub.com and GHE.com have theirs on a host of its own."""
    api = urlsplit(api_url)
    if api.path.endswith("/api/v3"):
        return f"{api_url.removesuffix('/api/v3')}/{name}.git"
    return f"{api.scheme}://{api.netloc.removeprefix('api.')}{api.path}/{name}.git"


async def fetch_code(copies: Copies, copy_name: str, client: RepoClient, commit: str) -> CommitTree:
    """The commit may be a fork's or the merge queue's: GitHub serves both from the pull request's repository."""
    url = clone_url(client.api_url, client.name)

    async def fetch_with(token: Token) -> CommitTree:
        fetch = partial(copies.open, copy_name, Remote(url, token.value), commit)
        return await token.patiently(fetch, (AccessRefused,))

    try:
        with suppress(AccessRefused):
            return await fetch_with(await client.credentials(False))
        # The token may have expired, or be older than a newly granted permission.
        return await fetch_with(await client.credentials(True))
    except GitError as error:
        raise NoCode(f"The repository's code could not be fetched: {error}") from None

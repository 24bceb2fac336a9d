"""Reads about a repository itself, and about the teams and people that it names."""

import re
from urllib.parse import quote

from pydantic import BaseModel, Field

from app.github.client import RepoClient
from app.github.errors import Denied, Missing, Unauthorized


class RepoFacts(BaseModel):
    name: str = Field(validation_alias="full_name")
    visibility: str = "unknown"  # public, internal or private
    default_branch: str
    pushed_at: str | None = None


class TeamUnseen(Exception):
    """The team's members cannot be known. The message is a sentence for users, and does not name the team."""


NO_PERMISSION = "Plan Panel may not read the organisation's teams: that takes the permission Members: read."
NO_TEAM = "A team that may waive does not exist, or Plan Panel cannot see it."
NO_REPLY_ADDRESS = re.compile(r"(?:\d+\+)?([\w-]+)@users\.noreply\.github\.com")


async def read_repo(client: RepoClient) -> RepoFacts:
    return RepoFacts.model_validate(await client.get(""))


async def is_member(client: RepoClient, team: str, login: str) -> bool:
    """Whether they are in the team, or in one below it. An invitation does not count. Raises TeamUnseen."""
    try:
        membership = await _get_of_team(client, team, f"/memberships/{quote(login, safe='')}")
    except Missing:  # as GitHub also answers for a team that it does not show
        await require_team(client, team)
        return False
    return bool(membership["state"] == "active")


async def login_of(client: RepoClient, owner: str) -> str:
    """The account that a code owner's login or e-mail address stands for, in lower case. Empty if it is not known.

    GitHub looks up no address, but it does say whose a commit is that was written under one.
    """
    if "@" not in owner:
        return owner
    if no_reply := NO_REPLY_ADDRESS.fullmatch(owner):
        return no_reply[1]
    for commit in await client.get("/commits", author=owner):
        if commit["author"] and commit["commit"]["author"]["email"].lower() == owner:
            return str(commit["author"]["login"]).lower()
    return ""


async def is_missing_team(client: RepoClient, team: str) -> bool:
    """False also where the permission to tell is lacking."""
    try:
        await require_team(client, team)
    except TeamUnseen as unseen:
        return str(unseen) == NO_TEAM
    return False


async def require_team(client: RepoClient, team: str) -> None:
    try:
        await _get_of_team(client, team, "")
    except Missing:
        raise TeamUnseen(NO_TEAM) from None


async def _get_of_team(client: RepoClient, team: str, path: str) -> dict[str, object]:
    """`team` is `org/team`, or `team:NAME` for one of the repository's owner."""
    owner, _, slug = team.replace("team:", f"{client.name.partition('/')[0]}/").partition("/")
    if await _lacks_permission(client, fresh=False) and await _lacks_permission(client, fresh=True):
        raise TeamUnseen(NO_PERMISSION)
    try:
        reply: dict[str, object] = await client.get_from_root(f"/orgs/{owner}/teams/{quote(slug, safe='')}{path}")
    except Unauthorized:
        raise
    except Denied:
        raise TeamUnseen(NO_PERMISSION) from None
    return reply


async def _lacks_permission(client: RepoClient, *, fresh: bool) -> bool:
    """Only an App's token lists its permissions."""
    permissions = (await client.credentials(fresh)).permissions
    return bool(permissions) and "members" not in permissions

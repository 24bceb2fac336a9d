"""Works out where a person may waive: by login, role or team, or as a code owner, and never as a plan's author."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from app.config import RepoConfig
from app.config.names import CODE_OWNERS, is_team
from app.github.client import RepoClient
from app.github.config_files import read_code_owners
from app.github.repositories import TeamUnseen, is_member
from app.github.shapes import Access
from app.ledger.plans import Snapshot
from app.ledger.voiding import has_waivers


@dataclass
class WaiverRight:
    """Where a person may set a blocker aside, and what to tell them where they may not."""

    everywhere: bool = False
    plans: set[str] = field(default_factory=set)  # by path, as their code owner
    other_owners: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of files that are not theirs
    unowned: list[str] = field(default_factory=list)  # plans that are left to the admins
    unseen: list[str] = field(default_factory=list)  # why a team's members are not known


async def right_to_waive(
    client: RepoClient,
    config: RepoConfig,
    login: str,
    access: Access,
    plans: Mapping[str, Sequence[str]],
    is_author: Callable[[], Awaitable[bool]],
) -> WaiverRight:
    """The one rule for every way to waive. `plans` are the files of each plan, by its path.

    `is_author` costs requests, so it is asked last.
    """
    if not access.writes:
        return WaiverRight()
    right = await _as_named(client, config, login, access, plans)
    if (right.everywhere or right.plans) and access.permission != "admin" and await is_author():
        return WaiverRight()
    return right


async def _as_named(
    client: RepoClient, config: RepoConfig, login: str, access: Access, plans: Mapping[str, Sequence[str]]
) -> WaiverRight:
    right = WaiverRight(everywhere=config.may_waive(login, access.role_name, access.permission))
    person = _Person(client, login.lower(), right.unseen)
    right.everywhere = right.everywhere or await person.is_among(filter(is_team, config.waivers))
    if right.everywhere or CODE_OWNERS not in config.waivers:
        return right
    code_owners = await read_code_owners(client)
    is_admin = access.permission == "admin"
    for plan, files in plans.items():
        owned = {path: owners for path in files if code_owners and (owners := code_owners.of(path))}
        # All of them, or an author could add one file that a friend owns.
        others = {path: owners for path, owners in owned.items() if not await person.is_among(owners)}
        right.other_owners |= others
        if not (owned or is_admin):
            right.unowned.append(plan)
        elif not others:
            right.plans.add(plan)
    right.everywhere = right.plans == plans.keys() if plans else is_admin
    return right


def loses_waivers(snapshot: Snapshot, path: str, config: RepoConfig) -> bool:
    """Whether its waivers lapse at `path`. Or a plan could be waived where a friend owns it, and then moved."""
    return CODE_OWNERS in config.waivers and snapshot.plan.path != path and has_waivers(snapshot)


@dataclass
class _Person:
    client: RepoClient
    login: str
    unseen: list[str]
    teams: dict[str, bool] = field(default_factory=dict)

    async def is_among(self, names: Iterable[str]) -> bool:
        listed = list(names)
        if self.login in listed:
            return True
        for team in filter(is_team, listed):
            if await self._is_in(team):
                return True
        return False

    async def _is_in(self, team: str) -> bool:
        if team not in self.teams:
            try:
                self.teams[team] = await is_member(self.client, team, self.login)
            except TeamUnseen as why:
                self.teams[team] = False
                if str(why) not in self.unseen:
                    self.unseen.append(str(why))
        return self.teams[team]

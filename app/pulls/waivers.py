"""Works out where a person may waive: by login, role or team, or as a code owner, and never as a plan's author."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from app.config import RepoConfig
from app.config.names import CODE_OWNERS, is_team
from app.github.client import RepoClient
from app.github.config_files import read_code_owners
from app.github.pulls import access_of
from app.github.repositories import TeamUnseen, is_member, is_missing_team, login_of
from app.github.shapes import Access
from app.ledger.plans import Snapshot
from app.ledger.voiding import has_waivers

IsAuthor = Callable[[str], Awaitable[bool]]  # by login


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
    is_author: IsAuthor,
) -> WaiverRight:
    """The one rule for every way to waive. `plans` are the files of each plan, by its path.

    `is_author` costs requests, so it is asked last.
    """
    if not access.writes:
        return WaiverRight()
    right = await _as_named(client, config, login, access, plans, is_author)
    if (right.everywhere or right.plans) and access.permission != "admin" and await is_author(login):
        return WaiverRight()
    return right


async def _as_named(
    client: RepoClient,
    config: RepoConfig,
    login: str,
    access: Access,
    plans: Mapping[str, Sequence[str]],
    is_author: IsAuthor,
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
        is_owner = bool(owned) and not others
        if is_owner or (is_admin and not await _any_can_waive(client, _in_common(owned.values()), is_author)):
            right.plans.add(plan)
        elif owned:
            right.other_owners |= others
        else:
            right.unowned.append(plan)
    right.everywhere = right.plans == plans.keys() if plans else is_admin
    return right


def _in_common(lists: Collection[Sequence[str]]) -> list[str]:
    return [name for name in next(iter(lists), ()) if all(name in names for names in lists)]


async def _any_can_waive(client: RepoClient, owners: Iterable[str], is_author: IsAuthor) -> bool:
    """Whether there is an owner to ask. They may have left, or have written the plan, and then an admin stands in."""
    for owner in owners:
        if is_team(owner):
            if not await is_missing_team(client, owner):
                return True
        elif login := await login_of(client, owner):
            access = await access_of(client, login)
            if access.permission == "admin" or (access.writes and not await is_author(login)):
                return True
    return False


def loses_waivers(snapshot: Snapshot, path: str, config: RepoConfig) -> bool:
    """Whether its waivers lapse at `path`. Or a plan could be waived where a friend owns it, and then moved."""
    return CODE_OWNERS in config.waivers and snapshot.plan.path != path and has_waivers(snapshot)


@dataclass
class _Person:
    client: RepoClient
    login: str
    unseen: list[str]
    answers: dict[str, bool] = field(default_factory=dict)  # whether each name that was looked up means them

    async def is_among(self, names: Iterable[str]) -> bool:
        listed = list(names)
        if self.login in listed:
            return True
        for name in listed:
            if name not in self.answers:
                self.answers[name] = await self._is_meant_by(name)
            if self.answers[name]:
                return True
        return False

    async def _is_meant_by(self, name: str) -> bool:
        if not is_team(name):
            return await login_of(self.client, name) == self.login
        try:
            return await is_member(self.client, name, self.login)
        except TeamUnseen as why:
            if str(why) not in self.unseen:
                self.unseen.append(str(why))
            return False

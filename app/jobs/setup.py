"""Reads a repository's config and roles, and keeps the last valid ones while its files are broken."""

from pydantic import BaseModel

from app.config import RepoConfig, Role, builtin_roles
from app.config.fields import STORED
from app.deliberation.setup import Setup
from app.github.client import RepoClient
from app.pulls.setup import read_or_salvage
from app.store.archive import Archive

NOTE = "setup"


class _StoredSetup(BaseModel):
    config: RepoConfig = RepoConfig()
    team_roles: list[Role] = []
    problem: str = ""  # what is wrong with the files that have replaced these

    @property
    def roles(self) -> dict[str, Role]:
        return builtin_roles() | {role.name: role for role in self.team_roles}


async def last_valid_setup(archive: Archive) -> Setup:
    stored = await _load(archive)
    return Setup(stored.config, stored.roles, stored.problem)


async def read_setup(client: RepoClient, archive: Archive) -> Setup:
    stored = await _load(archive)
    setup = await read_or_salvage(client, Setup(stored.config, stored.roles))
    if setup.problem:
        stored.problem = setup.problem
        await _save(archive, stored)
        return setup
    team_roles = [role for role in setup.roles.values() if role.from_team]
    await _save(archive, _StoredSetup(config=setup.config, team_roles=team_roles))
    return setup


async def _load(archive: Archive) -> _StoredSetup:
    return _StoredSetup.model_validate_json(await archive.notes.get(NOTE) or "{}", context=STORED)


async def _save(archive: Archive, stored: _StoredSetup) -> None:
    text = stored.model_dump_json(exclude_defaults=True)
    if text != (await archive.notes.get(NOTE) or "{}"):
        await archive.notes.put(NOTE, text)

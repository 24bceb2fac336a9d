"""Reads a repository's config and roles, and keeps the last valid ones while its files are broken."""

from contextlib import suppress

from pydantic import BaseModel

from app.config import ConfigError, RepoConfig, Role, builtin_roles
from app.config.broken import salvage
from app.config.fields import STORED
from app.config.places import MisplacedConfig
from app.deliberation.setup import Setup, parse_setup
from app.github.client import RepoClient
from app.github.config_files import SettingsFolders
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
    folders = await SettingsFolders.listed(client)
    source = b""
    try:
        source = await folders.config()
        setup = parse_setup(source, await folders.roles())
    except ConfigError as error:
        if isinstance(error, MisplacedConfig):
            with suppress(ConfigError):
                source = await folders.read(error.path)
        stored = await _load(archive)
        stored.problem = str(error)
        await _save(archive, stored)
        return Setup(salvage(source, stored.config), stored.roles, stored.problem)
    team_roles = [role for role in setup.roles.values() if role.from_team]
    await _save(archive, _StoredSetup(config=setup.config, team_roles=team_roles))
    return setup


async def _load(archive: Archive) -> _StoredSetup:
    return _StoredSetup.model_validate_json(await archive.notes.get(NOTE) or "{}", context=STORED)


async def _save(archive: Archive, stored: _StoredSetup) -> None:
    text = stored.model_dump_json(exclude_defaults=True)
    if text != (await archive.notes.get(NOTE) or "{}"):
        await archive.notes.put(NOTE, text)

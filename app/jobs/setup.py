"""Reads a repository's config and roles, and keeps the last valid ones while its files are broken."""

from dataclasses import replace

from pydantic import BaseModel

from app.config import ConfigError, RepoConfig, Role, builtin_roles
from app.config.fields import STORED
from app.deliberation.setup import Setup, parse_setup
from app.github.client import Client
from app.github.config_files import read_config_files
from app.store.archive import Archive

NOTE = "setup"


class _Stored(BaseModel):
    config: RepoConfig = RepoConfig()
    team_roles: list[Role] = []


async def last_valid_setup(archive: Archive) -> Setup:
    stored = _Stored.model_validate_json(await archive.notes.get(NOTE) or "{}", context=STORED)
    return Setup(stored.config, builtin_roles() | {role.name: role for role in stored.team_roles})


async def read_setup(client: Client, archive: Archive) -> Setup:
    try:
        files = await read_config_files(client)
        setup = parse_setup(files.config, files.roles)
    except ConfigError as error:
        return replace(await last_valid_setup(archive), problem=str(error))
    team_roles = [role for role in setup.roles.values() if role.from_team]
    stored = _Stored(config=setup.config, team_roles=team_roles).model_dump_json(exclude_defaults=True)
    if stored != (await archive.notes.get(NOTE) or "{}"):
        await archive.notes.put(NOTE, stored)
    return setup

"""Reads an organisation's shared config, roles and central records from GitHub."""

from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from app.config import CONFIG_PATH, MAX_CONFIG_BYTES, ConfigError, builtin_roles, parse_config
from app.config.broken import may_lock, readable_value
from app.config.model import parse_as
from app.config.organisation import (
    CentralRecords,
    Organisation,
    RecordSource,
    SharedConfig,
    shared_repository_of,
)
from app.config.places import MisplacedConfig
from app.config.roles import parse_roles
from app.deliberation.setup import check_config_roles
from app.github.client import RepoClient
from app.github.config_files import SettingsFolders
from app.github.errors import Denied, Missing, Rejected, Unauthorized
from app.github.repositories import RepoFacts, read_repo

ClientFor = Callable[[str], RepoClient]  # by owner/repo


async def read_with_one_token(client: RepoClient) -> Organisation:
    """What the token of a person or a workflow can read of this repository's organisation."""
    nothing = Organisation(repository=shared_repository_of(client.name))
    try:
        return await read_organisation(client.beside, nothing)
    except (Denied, Missing):
        return out_of_reach(nothing)


async def read_organisation(client_for: ClientFor, last: Organisation) -> Organisation:
    """The organisation's files as they are now. While they are broken, `last` holds."""
    client = client_for(last.repository)
    facts = await read_repo(client)
    if facts.name.lower() != last.repository.lower():  # renamed, and GitHub still leads to it
        return await with_current_records(client_for, out_of_reach(last))
    try:
        folders = await SettingsFolders.listed(client)
    except Rejected:  # it has no commit
        return Organisation(repository=last.repository, visibility=facts.visibility)
    source = b""
    try:
        source = await folders.config()
        found = _parse(folders.config_path, source, await folders.roles(), facts)
    except ConfigError as error:
        if isinstance(error, MisplacedConfig):
            source = await folders.misplaced(error)
        found = broken(last, str(error), source, facts.visibility)
    found = found.model_copy(update={"pushed_at": facts.pushed_at or ""})
    return await with_current_records(client_for, found)


async def with_current_records(client_for: ClientFor, organisation: Organisation) -> Organisation:
    """The organisation, with the repositories that its config names as they are now."""
    wanted = organisation.config.central_records if organisation.config else ()
    records = [await _read_source(client_for, organisation.repository, each) for each in wanted]
    return organisation.model_copy(update={"records": records})


def out_of_reach(last: Organisation) -> Organisation:
    """What was valid holds: a lock or a `hide` must not lapse because someone took a repository from the App."""
    kept = Organisation(repository=last.repository) if last.never_valid else last
    return kept.model_copy(update={"reachable": False})


def broken(last: Organisation, problem: str, source: bytes = b"", visibility: str = "") -> Organisation:
    """The last valid config, with whatever more the broken file plainly hides or redacts."""
    if last.config is None or last.never_valid:
        return Organisation(
            repository=last.repository,
            visibility=visibility,
            config=_probably_meant(source),
            problem=problem,
            never_valid=True,
            broken_file=source[:MAX_CONFIG_BYTES].decode(errors="ignore"),
        )
    hide = [glob for glob in readable_value(source, "hide") if glob[0] != "!" and glob not in last.config.hide]
    redact = [name for name in readable_value(source, "redact") if name not in last.config.redact]
    more = {"hide": hide, "redact": redact}
    widened = {key: (*getattr(last.config, key), *entries) for key, entries in more.items() if entries}
    now = {"problem": problem, "reachable": True, "visibility": visibility or last.visibility}
    return last.model_copy(update=now | {"config": last.config.model_copy(update=widened)})


def _probably_meant(source: bytes) -> SharedConfig:
    """What is hidden and who may override, so far as a broken file tells. Any lock may be one on the gate."""
    values: dict[str, Any] = {
        key: value for key in ("hide", "redact", "waivers") if (value := readable_value(source, key))
    }
    if may_lock(source):
        values["locked"] = ("gate", "waivers")
    return SharedConfig.model_construct(**values)


def _parse(path: str | None, source: bytes, role_files: dict[str, bytes], facts: RepoFacts) -> Organisation:
    config = parse_as(SharedConfig, source, path or CONFIG_PATH)
    roles = parse_roles(role_files, builtin_roles())
    check_config_roles(config, builtin_roles() | {role.name: role for role in roles}, path or CONFIG_PATH)
    shares = path is not None or bool(roles)
    return Organisation(
        repository=facts.name, visibility=facts.visibility, config=config if shares else None, roles=roles
    )


async def _read_source(client_for: ClientFor, shared_repository: str, entry: CentralRecords) -> RecordSource:
    owner = shared_repository.partition("/")[0]
    name = entry.repository if "/" in entry.repository else f"{owner}/{entry.repository}"
    source = RecordSource(repository=name, paths=entry.paths, share_with=entry.share_with)
    try:
        if name.partition("/")[0].lower() != owner.lower():
            raise ConfigError(f"It does not belong to {owner}.")
        return source.model_copy(update=await _as_it_stands(client_for(name), shared_repository))
    except Unauthorized:
        raise
    except (Denied, Missing, Rejected):
        return source.model_copy(update={"problem": "It does not exist, is empty, or cannot be read with this token."})
    except ConfigError as error:
        return source.model_copy(update={"problem": str(error)})


async def _as_it_stands(client: RepoClient, shared_repository: str) -> dict[str, object]:
    """Its newest commit, who can read that, and what its own config keeps from the models."""
    facts = await read_repo(client)
    if facts.name.lower() != client.name.lower():
        raise ConfigError(f"It is now called {facts.name}.")
    commit = (await client.get(f"/branches/{quote(facts.default_branch)}"))["commit"]["sha"]
    found: dict[str, object] = {"repository": facts.name, "visibility": facts.visibility, "commit": commit}
    if facts.name.lower() == shared_repository.lower():
        return found
    config = parse_config(await (await SettingsFolders.listed(client)).config())
    return found | {"hide": config.hide, "redact": config.redact}

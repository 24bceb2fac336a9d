"""Reads the config and roles that a pull request is reviewed by, even if they are broken."""

from dataclasses import replace

from app.config import ConfigError, parse_config
from app.config.audience import PUBLIC, Audience
from app.config.broken import salvage
from app.config.merging import shared_roles
from app.config.organisation import Organisation, is_shared_repository
from app.config.places import MisplacedConfig
from app.config.roles import parse_roles
from app.deliberation.setup import Setup, check_config_roles
from app.github.client import RepoClient
from app.github.config_files import SettingsFolders
from app.github.repositories import read_repo
from app.pulls.setup_sources import SetupSources


async def read_or_salvage(client: RepoClient, organisation: Organisation, visibility: str) -> Setup:
    """The setup as one token can read it, where none is remembered from earlier."""
    _, setup = await read_sources(client, SetupSources(), organisation, visibility)
    return replace(setup, notices=what_is_missed(organisation))


def what_is_missed(organisation: Organisation) -> tuple[str, ...]:
    """What to tell someone whose token may see less than the App does. It names nothing that may be private."""
    if not organisation.reachable:
        unread = f"{organisation.repository} does not exist, or this token cannot read it"
        return (f"No organisation config applies: {unread}.",)
    if any(source.problem for source in organisation.records):
        return ("Some of the organisation's central records cannot be read with this token, and are not searched.",)
    return ()


async def read_sources(
    client: RepoClient, last: SetupSources, organisation: Organisation, visibility: str = ""
) -> tuple[SetupSources, Setup]:
    """What to remember, and the setup. A broken one has its `problem`, and is good only for telling what is a plan."""
    audience = await _audience(client, organisation, visibility)
    sources = SetupSources(organisation=organisation, audience=audience)
    if is_shared_repository(client.name):  # its files are the organisation's
        return sources, sources.setup()
    folders = await SettingsFolders.listed(client)
    source = b""
    try:
        source = await folders.config()
        sources.config = parse_config(source)
        sources.team_roles = parse_roles(await folders.roles(), shared_roles(organisation, audience))
        setup = sources.setup()
        check_config_roles(setup.config, setup.roles)
        return sources, setup
    except ConfigError as error:
        if isinstance(error, MisplacedConfig):
            source = await folders.misplaced(error)
        sources = last.model_copy(update={"organisation": organisation, "audience": audience, "problem": str(error)})
        return sources, sources.model_copy(update={"config": salvage(source, last.config)}).setup()


async def _audience(client: RepoClient, organisation: Organisation, visibility: str) -> Audience:
    """Asks for the repository's visibility only if it is not known, and something turns on it."""
    if not organisation.shares_closed_text:
        return Audience(client.name, PUBLIC)
    return Audience(client.name, visibility or (await read_repo(client)).visibility)

"""Reads the config and roles that a pull request is reviewed by, even if they are broken."""

from contextlib import suppress

from app.config import ConfigError
from app.config.broken import salvage
from app.config.places import MisplacedConfig
from app.deliberation.setup import Setup, parse_setup
from app.github.client import RepoClient
from app.github.config_files import SettingsFolders


async def read_or_salvage(client: RepoClient, last_valid: Setup) -> Setup:
    """A broken setup has its `problem`, and a config that is good only for telling which files may be plans."""
    folders = await SettingsFolders.listed(client)
    source = b""
    try:
        source = await folders.config()
        return parse_setup(source, await folders.roles())
    except ConfigError as error:
        if isinstance(error, MisplacedConfig):
            with suppress(ConfigError):
                source = await folders.read(error.path)
        return Setup(salvage(source, last_valid.config), last_valid.roles, str(error))

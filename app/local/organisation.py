"""This machine's copy of an organisation's config, for commands on local files, which ask GitHub nothing."""

import os
import re
import tempfile
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError

from app.code.checkout import Checkout
from app.code.git import GitError
from app.config import CONFIG_PATH, ConfigError, builtin_roles, parse_config
from app.config.audience import Audience
from app.config.fields import STORED
from app.config.merging import shared_roles
from app.config.model import parse_as
from app.config.organisation import SHARED_REPOSITORY, Organisation, SharedConfig
from app.config.roles import parse_roles
from app.deliberation.setup import Setup, check_config_roles
from app.local.config_files import ConfigFiles
from app.local.terminal import BadInput

SAVED_FOLDER = "organisations"

_REMOTE = re.compile(r"^remote\.(\S+)\.url \S*?[:/]([\w-]+)/[\w.-]+/?$", re.ASCII | re.MULTILINE)


@dataclass(frozen=True)
class LocalCopy:
    organisation: Organisation
    place: Path
    changed: datetime

    def setup_with(self, files: ConfigFiles) -> Setup:
        """A checkout's own files over the organisation's. Whoever has the copy may read all of it."""
        from app.pulls.setup_sources import SetupSources  # so that a checkout with no copy starts no later

        organisation = self.organisation
        audience = Audience(organisation.repository, organisation.visibility)
        config = parse_config(files.read_config())
        roles = parse_roles(files.read_roles(), shared_roles(organisation, audience))
        setup = SetupSources(config=config, team_roles=roles, organisation=organisation, audience=audience).setup()
        check_config_roles(setup.config, setup.roles)
        notice = f"The config of {organisation.repository} applies, as of {self.changed:%Y-%m-%d}, from {self.place}."
        return replace(setup, notices=(notice,))


def save_copy(data_dir: Path, organisation: Organisation) -> None:
    """Keeps what a token has just read. If it could read no valid config, an earlier copy holds."""
    file = _saved_file(data_dir, organisation.repository.partition("/")[0])
    if organisation.problem or not organisation.reachable:
        return
    if organisation.config is None and not file.exists():
        return
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=file.parent, delete=False) as draft:
            draft.write(organisation.model_dump_json())
        Path(draft.name).replace(file)
    except OSError as error:
        raise BadInput(f"PLAN_PANEL_DATA_DIR ({data_dir}) cannot be used: {error.strerror}.") from None


def find_copy(data_dir: Path, root: Path) -> LocalCopy | None:
    """The newer of a clone of `.github` and the saved copy, for the first owner of a remote that has a config."""
    clones = [each / SHARED_REPOSITORY for each in root.parents if (each / SHARED_REPOSITORY / ".git").exists()]
    if not (clones or (data_dir / SAVED_FOLDER).exists()):
        return None  # without starting git
    for owner in _owners(root):
        copies = [_saved(data_dir, owner), *(_cloned(clone, owner) for clone in clones if owner in _owners(clone))]
        newest = max(filter(None, copies), key=lambda copy: copy.changed, default=None)
        if newest and newest.organisation.config:
            return newest
    return None


def _owners(root: Path) -> list[str]:
    """The accounts that a checkout's remotes belong to, that of `origin` first."""
    try:
        listed = Checkout(root).git("config", "--get-regexp", r"^remote\..*\.url$")
    except GitError:  # it has no remote, or is no checkout
        return []
    remotes = _REMOTE.findall(os.fsdecode(listed))
    remotes.sort(key=lambda remote: remote[0] != "origin")
    return [owner.lower() for _, owner in remotes]


def _saved(data_dir: Path, owner: str) -> LocalCopy | None:
    file = _saved_file(data_dir, owner)
    if not file.exists():
        return None
    try:
        organisation = Organisation.model_validate_json(file.read_bytes(), context=STORED)
    except (OSError, ValidationError):
        raise BadInput(f"{file} cannot be read. Delete it, and review a pull request's URL to save it again.") from None
    return LocalCopy(organisation, file, _changed(file))


def _cloned(clone: Path, owner: str) -> LocalCopy | None:
    """A broken file stops the command, since it may hide more than any other copy."""
    try:
        files = ConfigFiles.of(Checkout(clone))
        config = parse_as(SharedConfig, files.read_config(), files.config or CONFIG_PATH)
        roles = parse_roles(files.read_roles(), builtin_roles())
    except (ConfigError, GitError) as error:
        raise ConfigError(f"The organisation's config in {clone} cannot be used: {error}") from None
    if not files.paths:
        return None
    organisation = Organisation(repository=f"{owner}/{SHARED_REPOSITORY}", config=config, roles=roles)
    on_disk = [clone / path for path in files.paths if (clone / path).exists()]
    return LocalCopy(organisation, clone, max(map(_changed, on_disk or [clone])))


def _saved_file(data_dir: Path, owner: str) -> Path:
    return data_dir / SAVED_FOLDER / f"{owner.lower()}.json"


def _changed(file: Path) -> datetime:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC)

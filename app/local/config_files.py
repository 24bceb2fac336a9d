"""Reads the config and role files of a folder."""

from dataclasses import dataclass
from pathlib import Path

from app.code.checkout import Checkout
from app.config import ROLES_FOLDER
from app.config.organisation import SHARED_REPOSITORY
from app.config.places import CONFIG_PATHS, SETTINGS_FOLDERS, SHARED_CONFIG_PATHS, SHARED_ROLE_FOLDERS, find_config


@dataclass(frozen=True)
class ConfigFiles:
    """A sparse checkout seldom has `.github`. Its files are then read from git, so that `hide` and `redact` hold."""

    checkout: Checkout
    config: str | None
    roles: list[str]

    @classmethod
    def of(cls, checkout: Checkout) -> "ConfigFiles":
        is_shared = checkout.root.name == SHARED_REPOSITORY
        places = SHARED_CONFIG_PATHS if is_shared else CONFIG_PATHS
        role_folders = SHARED_ROLE_FOLDERS if is_shared else (ROLES_FOLDER,)
        config = find_config(_files_in(checkout, SETTINGS_FOLDERS), places)
        roles = [path for path in _files_in(checkout, role_folders) if path.endswith(".md")]
        return cls(checkout, config, roles)

    @property
    def paths(self) -> list[str]:
        return [self.config, *self.roles] if self.config else self.roles

    def read_config(self) -> bytes:
        return self._read(self.config) if self.config else b""

    def read_roles(self) -> dict[str, bytes]:
        return {Path(path).name: self._read(path) for path in self.roles}

    def _read(self, path: str) -> bytes:
        if path in self.checkout.left_out:
            return self.checkout.git("cat-file", "blob", f":{path}")
        return (self.checkout.root / path).read_bytes()


def _files_in(checkout: Checkout, folders: tuple[str, ...]) -> list[str]:
    paths = []
    for folder in folders:
        on_disk = [file for file in (checkout.root / folder).glob("*") if file.is_file()]
        left_out = [path for path in checkout.left_out if path.rpartition("/")[0] == folder]
        paths += sorted([*(file.relative_to(checkout.root).as_posix() for file in on_disk), *left_out])
    return paths

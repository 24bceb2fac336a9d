"""Reads the config and role files of a folder."""

from dataclasses import dataclass
from pathlib import Path

from app.config import ROLES_FOLDER
from app.config.organisation import SHARED_REPOSITORY
from app.config.places import CONFIG_PATHS, SETTINGS_FOLDERS, SHARED_CONFIG_PATHS, SHARED_ROLE_FOLDERS, find_config


@dataclass(frozen=True)
class ConfigFiles:
    config: Path | None
    roles: list[Path]

    @classmethod
    def under(cls, root: Path) -> "ConfigFiles":
        files = [file for folder in SETTINGS_FOLDERS for file in (root / folder).glob("*") if file.is_file()]
        is_shared = root.name == SHARED_REPOSITORY
        places = SHARED_CONFIG_PATHS if is_shared else CONFIG_PATHS
        name = find_config([file.relative_to(root).as_posix() for file in files], places)
        folders = SHARED_ROLE_FOLDERS if is_shared else (ROLES_FOLDER,)
        roles = [file for folder in folders for file in sorted((root / folder).glob("*.md"))]
        return cls(root / name if name else None, roles)

    @property
    def paths(self) -> list[Path]:
        return [self.config, *self.roles] if self.config else self.roles

    def read_config(self) -> bytes:
        return self.config.read_bytes() if self.config else b""

    def read_roles(self) -> dict[str, bytes]:
        return {file.name: file.read_bytes() for file in self.roles}

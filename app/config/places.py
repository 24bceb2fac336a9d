"""Where the config is kept, and the names and places under which people save it by mistake."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

from app.config.errors import ConfigError, shown
from app.config.model import CONFIG_PATH
from app.config.roles import ROLES_FOLDER

CONFIG_PATHS = (CONFIG_PATH, ".github/plan-panel.yaml")
SHARED_CONFIG_PATHS = (*CONFIG_PATHS, "plan-panel.yml", "plan-panel.yaml")  # in the `.github` repository
SHARED_ROLE_FOLDERS = (ROLES_FOLDER, "plan-panel/roles")
SETTINGS_FOLDERS = ("", ".github", ".github/plan-panel")

_NAME = re.compile(r"(\.?(?:plan\.)?[^.]{1,40}?)(?:rc|[-_.]config)?(?:\.(?:ya?ml|ym|json5?|toml))*(?:\.txt)?")


class MisplacedConfig(ConfigError):
    """A file that looks like the config is not where the config is read from."""

    def __init__(self, paths: Sequence[str], problem: str) -> None:
        super().__init__(problem)
        self.paths = paths  # each may be the one that was meant


def find_config(paths: Collection[str], places: Sequence[str] = CONFIG_PATHS) -> str | None:
    """The config among a repository's files. To pass over a misnamed one would drop its `paths` and `redact`."""
    found = [path for path in places if path in paths]
    if len(found) > 1:
        raise MisplacedConfig(found, f"`{found[0]}` and `{found[1]}` both exist. Keep one.")
    if found:
        return found[0]
    is_shared = places == SHARED_CONFIG_PATHS
    for path in paths:
        folder = path.rpartition("/")[0]
        # The shared repository may leave out `.github/`, so its near misses may too.
        as_if_usual = f".github/{path}" if is_shared and folder == "plan-panel" else path
        if as_if_usual.rpartition("/")[0] in SETTINGS_FOLDERS and looks_like_config(as_if_usual):
            raise MisplacedConfig([path], f"{shown(path)} is not read as config. Move it to `{CONFIG_PATH}`.")
    return None


def looks_like_config(path: str) -> bool:
    folder, _, name = path.lower().rpartition("/")
    is_yaml = name.removesuffix(".txt").endswith((".yml", ".yaml"))
    if folder == ".github/plan-panel":
        return is_yaml
    # Elsewhere, `plan-panel.json` is a saved result, `plan-panel` a script, and a workflow runs the Action.
    if folder.endswith("workflows") or not (is_yaml or folder == ".github" or name.startswith(".")):
        return False
    stem = _NAME.fullmatch(name)
    return stem is not None and SequenceMatcher(None, re.sub(r"[\W_]", "", stem[1]), "planpanel").ratio() > 0.85

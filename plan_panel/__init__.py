"""Starts the program with its own packages, whatever else is on Python's path.

Many projects have an `app`, `handlers`, `roles` or `templates` of their own. So the wheel installs ours inside this
package, where they overwrite and hide nothing, and `main` makes those four names mean ours for this process.
"""

import atexit
import gc
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

PACKAGES = ("app", "handlers", "roles", "templates")


class _OwnPackageFinder:
    """An import hook that looks for our packages in one folder only."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [str(self._folder)]) if name in PACKAGES else None


def _packages_folder() -> Path:
    """This package's folder in a wheel, and the one above it in a checkout."""
    here = Path(__file__).parent
    return here if (here / "app").is_dir() else here.parent


def main() -> None:
    # A project's sitecustomize may have imported its own `app` already.
    for name in list(sys.modules):
        if name.partition(".")[0] in PACKAGES:
            del sys.modules[name]
    sys.meta_path.insert(0, _OwnPackageFinder(_packages_folder()))

    # Python would spend up to half a second, as it exits, looking for garbage among the SDKs' objects.
    atexit.register(gc.freeze)

    from app.cli import main as cli

    cli.main()

"""Exits with 0 if this environment holds the project and every locked version."""

import sys
import tomllib
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

installed = {canonicalize_name(each.name): each.version for each in distributions()}
locked = [Requirement(line) for line in Path("requirements-dev.lock").read_text(encoding="utf-8").splitlines()]
project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
locked.append(Requirement(f"{project['name']}=={project['version']}"))
wanted = [each for each in locked if each.marker is None or each.marker.evaluate()]
versions = [(each, installed.get(canonicalize_name(each.name))) for each in wanted]
sys.exit(not all(version and each.specifier.contains(version, prereleases=True) for each, version in versions))

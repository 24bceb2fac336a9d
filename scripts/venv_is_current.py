"""Exits with 0 if this environment holds the project and every locked version."""

import sys
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

installed = {canonicalize_name(each.name): each.version for each in distributions()}
locked = [Requirement(line) for line in Path("requirements-dev.lock").read_text(encoding="utf-8").splitlines()]
wanted = [each for each in [*locked, Requirement("plan-panel")] if each.marker is None or each.marker.evaluate()]
versions = [(each, installed.get(canonicalize_name(each.name))) for each in wanted]
sys.exit(not all(version and each.specifier.contains(version, prereleases=True) for each, version in versions))

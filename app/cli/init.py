"""plan-panel init: a starter config that names the plan folders it finds."""

import json
import re
from collections import Counter
from importlib.resources import files
from pathlib import PurePosixPath

from jinja2 import StrictUndefined, Template

from app.config import CONFIG_PATH, RepoConfig
from app.config.places import CONFIG_PATHS, find_config
from app.local import terminal
from app.local.project import Project
from app.local.terminal import say

SCHEMA_PATH = ".github/plan-panel.schema.json"
PLAN_LIKE = re.compile(
    r"(?:^|/)(?:specs?|designs?|architecture|enhancements|rfcs?|adrs?|proposals)/.*\.(?:md|rst|adoc)$", re.I
)
RECORDS = re.compile(r"(?:^|/)(?:adrs?|decisions)$", re.I)
MOST_FOLDERS = 8


def config_schema() -> str:
    return json.dumps(RepoConfig.model_json_schema() | {"title": "Plan Panel"}, indent=2) + "\n"


def _folders(paths: list[str]) -> list[tuple[str, int]]:
    """Counts the plans in each folder. One in a folder of its own (`0042-x/README.md`) counts for the one above."""
    parents = [PurePosixPath(path).parent for path in paths]
    homes = Counter(str(each.parent if each.name[:1].isdigit() else each) for each in parents)
    return [(home, count) for home, count in homes.most_common(MOST_FOLDERS) if home.isprintable()]


async def initialise(*, only_schema: bool) -> int:
    if only_schema:
        print(config_schema(), end="")
        return terminal.PASSED
    project = Project.around()
    defaults = RepoConfig()
    target = project.root / CONFIG_PATH
    if any((project.root / path).exists() for path in CONFIG_PATHS) or find_config(project.sizes):
        raise terminal.BadInput(f"{CONFIG_PATH} exists already, and was left as it is.")
    found = _folders([path for path in project.sizes if defaults.is_plan(path)])
    missed = _folders([path for path in project.sizes if PLAN_LIKE.search(path) and not defaults.is_plan(path)])
    template = Template(
        files("templates").joinpath("plan-panel.yml").read_text(), undefined=StrictUndefined, trim_blocks=True
    )
    records = [folder for folder, _ in found if RECORDS.search(folder)]
    try:
        target.parent.mkdir(exist_ok=True)
        target.write_text(template.render(found=found, missed=missed, records=records) + "\n", encoding="utf-8")
        (project.root / SCHEMA_PATH).write_text(config_schema(), encoding="utf-8")
    except OSError as error:
        raise terminal.BadInput(f"{CONFIG_PATH} cannot be written: {error.strerror}.") from None
    plans = ", ".join(f"{folder} ({count})" for folder, count in found) or "none yet"
    say(f"Wrote {CONFIG_PATH} and its schema. Plans found: {plans}.")
    return terminal.PASSED

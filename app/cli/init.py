"""plan-panel init: a starter config that names the plan folders it finds."""

import json
import re
from importlib.resources import files

from jinja2 import StrictUndefined, Template

from app.config import CONFIG_PATH
from app.config.organisation import SharedConfig
from app.config.places import CONFIG_PATHS, find_config
from app.config.suggestions import suggest
from app.local import terminal
from app.local.project import Project
from app.local.terminal import say

SCHEMA_PATH = ".github/plan-panel.schema.json"
RECORDS = re.compile(r"(?:^|/)(?:adrs?|decisions)/\*\*$", re.I)


def config_schema() -> str:
    """One schema for a repository's file and its organisation's, since both have the same name."""
    heading = {"title": "Plan Panel", "description": "Plan Panel's settings. Every key is optional."}
    return json.dumps(SharedConfig.model_json_schema() | heading, indent=2) + "\n"


async def initialise(*, only_schema: bool) -> int:
    if only_schema:
        print(config_schema(), end="")
        return terminal.PASSED
    project = Project.around()
    target = project.root / CONFIG_PATH
    if any((project.root / path).exists() for path in CONFIG_PATHS) or find_config(project.sizes):
        raise terminal.BadInput(f"{CONFIG_PATH} exists already, and was left as it is.")
    suggested = suggest(project.sizes)
    template = Template(
        files("templates").joinpath("plan-panel.yml").read_text(), undefined=StrictUndefined, trim_blocks=True
    )
    records = [glob.removesuffix("/**") for glob, _ in suggested.found if RECORDS.search(glob)]
    try:
        target.parent.mkdir(exist_ok=True)
        target.write_text(template.render(**vars(suggested), records=records) + "\n", encoding="utf-8")
        (project.root / SCHEMA_PATH).write_text(config_schema(), encoding="utf-8")
    except OSError as error:
        raise terminal.BadInput(f"{CONFIG_PATH} cannot be written: {error.strerror}.") from None
    say(f"Wrote {CONFIG_PATH} and its schema. Plans found: {_listing(suggested.found) or 'none yet'}.")
    if suggested.missed:
        say(f"These look like plans too: {_listing(suggested.missed)}. To review them, uncomment `paths`.")
    if suggested.folders:
        say(f"Each of these folders looks like one plan: {_listing(suggested.folders)}. If so, uncomment `layouts`.")
    return terminal.PASSED


def _listing(patterns: list[tuple[str, int]]) -> str:
    return ", ".join(f"{pattern} ({count})" for pattern, count in patterns)

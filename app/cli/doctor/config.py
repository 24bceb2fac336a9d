"""Doctor's checks of one repository's config, against its files and branches."""

from app.cli.doctor.results import Result
from app.config import CONFIG_PATH, ConfigError, RepoConfig
from app.config.places import CONFIG_PATHS, looks_like_config
from app.deliberation.setup import parse_setup
from app.github.client import Client
from app.github.config_files import read_config_files
from app.github.pulls import missing_branches
from app.github.trees import Tree

PLANS_NAMED = 5


async def check_config(client: Client, commit: str, default_branch: str) -> list[Result]:
    try:
        files = await read_config_files(client)
        config = parse_setup(files.config, files.roles).config
    except ConfigError as error:
        return [Result("Config", "failed", str(error), f"Correct it on {default_branch}.")]
    source = f"{CONFIG_PATH} is valid" if files.config else "No config file, so the defaults apply"
    tree = await Tree.at(client, commit)
    return [
        Result("Config", "ok", f"{source}: trigger {config.trigger}, mode {config.mode}, gate {config.gate}."),
        *_strays(tree),
        _plans(config, tree),
        *_patterns(config, tree),
        *await _branches(client, config, default_branch),
    ]


def _strays(tree: Tree) -> list[Result]:
    strays = [path for path in tree.sizes if path not in CONFIG_PATHS and looks_like_config(path)]
    fix = f"If it holds settings, move them to {CONFIG_PATH}."
    return [Result("Config", "warning", f"{path} is not read.", fix) for path in strays[:PLANS_NAMED]]


def _plans(config: RepoConfig, tree: Tree) -> Result:
    plans = sorted(filter(config.is_plan, tree.sizes))
    if not plans:
        detail = f"No file counts as a plan yet. Plans are {config.where_it_looks()}."
        return Result("Plans", "warning", detail, f"If yours are elsewhere, set `paths` in {CONFIG_PATH}.")
    others = f" and {len(plans) - PLANS_NAMED} more" if len(plans) > PLANS_NAMED else ""
    return Result("Plans", "ok", f"{', '.join(plans[:PLANS_NAMED])}{others}")


def _patterns(config: RepoConfig, tree: Tree) -> list[Result]:
    unmatched = [] if tree.truncated else config.unmatched(tree.sizes)
    if not unmatched:
        return []
    fix = "Correct each pattern, unless its files are yet to come. Patterns are written as in .gitignore."
    return [Result("Patterns", "warning", f"No file matches {', '.join(map(str, unmatched))}.", fix)]


async def _branches(client: Client, config: RepoConfig, default_branch: str) -> list[Result]:
    problems = [
        f"There is no branch {name}." for name in await missing_branches(client, config.branch_names, default_branch)
    ]
    if not config.covers_branch(default_branch):
        problems.append(f"Pull requests into {default_branch} are not reviewed.")
    fix = f"If that is not meant, correct `branches` in {CONFIG_PATH}."
    return [Result("Branches", "warning", " ".join(problems), fix)] if problems else []

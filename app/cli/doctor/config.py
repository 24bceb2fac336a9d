"""Doctor's checks of one repository's config, against its files and branches."""

from app.cli.doctor.results import DoctorResult
from app.config import CONFIG_PATH, ConfigError, RepoConfig
from app.config.places import CONFIG_PATHS, looks_like_config
from app.deliberation.setup import parse_setup
from app.github.client import RepoClient
from app.github.config_files import read_config_files
from app.github.pulls import missing_branches
from app.github.trees import GitHubTree

PLANS_NAMED = 5


async def check_config(client: RepoClient, commit: str, default_branch: str) -> list[DoctorResult]:
    try:
        files = await read_config_files(client)
        config = parse_setup(files.config, files.roles).config
    except ConfigError as error:
        return [DoctorResult("Config", "failed", str(error), f"Correct it on {default_branch}.")]
    source = f"{CONFIG_PATH} is valid" if files.config else "No config file, so the defaults apply"
    tree = await GitHubTree.at(client, commit)
    return [
        DoctorResult("Config", "ok", f"{source}: trigger {config.trigger}, mode {config.mode}, gate {config.gate}."),
        *_strays(tree),
        _plans(config, tree),
        *_patterns(config, tree),
        *await _branches(client, config, default_branch),
    ]


def _strays(tree: GitHubTree) -> list[DoctorResult]:
    strays = [path for path in tree.sizes if path not in CONFIG_PATHS and looks_like_config(path)]
    fix = f"If it holds settings, move them to {CONFIG_PATH}."
    return [DoctorResult("Config", "warning", f"{path} is not read.", fix) for path in strays[:PLANS_NAMED]]


def _plans(config: RepoConfig, tree: GitHubTree) -> DoctorResult:
    plans = [plan.path for plan in config.plans_in(tree.sizes)]
    if not plans:
        detail = f"No file counts as a plan yet. Plans are {config.where_it_looks()}."
        return DoctorResult("Plans", "warning", detail, f"If yours are elsewhere, set `paths` in {CONFIG_PATH}.")
    others = f" and {len(plans) - PLANS_NAMED} more" if len(plans) > PLANS_NAMED else ""
    return DoctorResult("Plans", "ok", f"{', '.join(plans[:PLANS_NAMED])}{others}")


def _patterns(config: RepoConfig, tree: GitHubTree) -> list[DoctorResult]:
    unmatched = [] if tree.truncated else config.unmatched(tree.sizes)
    if not unmatched:
        return []
    fix = "Correct each pattern, unless its files are yet to come. Patterns are written as in .gitignore."
    return [DoctorResult("Patterns", "warning", f"No file matches {', '.join(map(str, unmatched))}.", fix)]


async def _branches(client: RepoClient, config: RepoConfig, default_branch: str) -> list[DoctorResult]:
    problems = [
        f"There is no branch {name}." for name in await missing_branches(client, config.branch_names, default_branch)
    ]
    if not config.covers_branch(default_branch):
        problems.append(f"Pull requests into {default_branch} are not reviewed.")
    fix = f"If that is not meant, correct `branches` in {CONFIG_PATH}."
    return [DoctorResult("Branches", "warning", " ".join(problems), fix)] if problems else []

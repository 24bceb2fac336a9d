"""Doctor's checks of one repository's config, against its files and branches."""

from collections.abc import Collection
from functools import partial

from app.cli.doctor.organisation import check_organisation, check_record_files, last_known
from app.cli.doctor.results import DoctorResult
from app.cli.doctor.values import list_values
from app.cli.doctor.waivers import check_waivers
from app.config import CONFIG_PATH, RepoConfig
from app.config.organisation import is_shared_repository
from app.config.places import CONFIG_PATHS, SHARED_CONFIG_PATHS, looks_like_config
from app.github.app import App
from app.github.client import RepoClient
from app.github.pulls import missing_branches
from app.github.trees import GitHubTree
from app.jobs.organisation import read_as_app
from app.pulls.setup import read_sources
from app.pulls.setup_sources import SetupSources
from app.settings import Settings
from handlers.requests import Repo

PLANS_NAMED = 5


async def check_config(app: App, settings: Settings, repo: Repo, commit: str) -> list[DoctorResult]:
    client = app.client(repo)
    organisation = await read_as_app(app, repo.installation, await last_known(settings, repo))
    sources, setup = await read_sources(client, SetupSources(), organisation)
    shared = check_organisation(sources, setup, receives_pushes="push" in (await app.identity()).events)
    if sources.problem:
        return [*shared, DoctorResult("Config", "failed", sources.problem, f"Correct it on {repo.default_branch}.")]
    config = setup.config
    tree = await GitHubTree.at(client, commit)
    places = SHARED_CONFIG_PATHS if is_shared_repository(repo.name) else CONFIG_PATHS
    path = next((path for path in places if path in tree.sizes), None)
    source = f"{path} is valid" if path else "No config file, so the defaults apply"
    return [
        *shared,
        *await check_record_files(partial(app.reader, repo.installation), setup),
        DoctorResult("Config", "ok", f"{source}: trigger {config.trigger}, mode {config.mode}, gate {config.gate}."),
        *list_values(sources, setup),
        *_strays(tree, places),
        _plans(config, tree),
        *_patterns(config, tree),
        *await _branches(client, config, repo.default_branch),
        *await check_waivers(client, config, tree),
    ]


def _strays(tree: GitHubTree, places: Collection[str]) -> list[DoctorResult]:
    strays = [path for path in tree.sizes if path not in places and looks_like_config(path)]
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

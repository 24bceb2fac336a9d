"""Doctor's checks of the organisation's shared config and central records, as one repository gets them."""

from contextlib import suppress

from app.cli.doctor.results import APP_SETTINGS, DoctorResult
from app.cli.runs.sources import has_service, open_store
from app.config import RepoConfig
from app.config.audience import PUBLIC
from app.config.merging import ALWAYS_SHOWN
from app.config.organisation import Organisation, RecordSource, SharedConfig, shared_repository_of
from app.deliberation.setup import Setup
from app.github.trees import GitHubTree
from app.jobs.organisation_cache import cached
from app.local.terminal import BadInput
from app.pulls.organisation import ClientFor
from app.pulls.records import records_among
from app.pulls.setup_sources import SetupSources
from app.settings import Settings, SettingsError
from handlers.requests import Repo

CHECK = "Organisation"


async def last_known(settings: Settings, repo: Repo) -> Organisation:
    """What the service would fall back on. Doctor reports a Redis that is down elsewhere."""
    name = shared_repository_of(repo.name)
    if has_service(settings):
        with suppress(BadInput, SettingsError):
            async with open_store(settings) as store:
                if last := (await cached(store.organisations, repo.installation))[0]:
                    return last.model_copy(update={"repository": name})
    return Organisation(repository=name)


def check_organisation(sources: SetupSources, setup: Setup, *, receives_pushes: bool) -> list[DoctorResult]:
    organisation = sources.organisation
    results = [_state(organisation)]
    if organisation.config is None or organisation.never_valid:
        return results
    if not receives_pushes:
        fix = f"{APP_SETTINGS}, subscribe to Push and Repository under Permissions & events."
        results.append(DoctorResult(CHECK, "warning", "A change to it takes up to five minutes to arrive.", fix))
    records = [_records(source, sources, setup) for source in organisation.records]
    return [*results, *_half_locked(organisation.config, sources.config), *_left_out(sources), *records]


async def check_record_files(client_for: ClientFor, setup: Setup) -> list[DoctorResult]:
    results = []
    for source in setup.records:
        tree = await GitHubTree.at(client_for(source.repository), source.commit)
        if not (tree.truncated or records_among(tree.sizes, source, setup)):
            matching = f" that matches {', '.join(source.paths)}" if source.paths else ""
            detail = f"{source.repository} has no document{matching}, or each one is hidden."
            results.append(DoctorResult("Central records", "warning", detail, "Check its entry's `paths`, and `hide`."))
    return results


def _half_locked(shared: SharedConfig, own: RepoConfig) -> list[DoctorResult]:
    """`gate` and `waivers` hold only together, so this says when a repository uses the one that is not locked."""
    if "waivers" in shared.locked and "gate" not in shared.locked and _is_advisory(own):
        detail = "`waivers` is locked, but this repository's advisory gate lets a blocker merge with no waiver."
        return [DoctorResult(CHECK, "warning", detail, "If that is not meant, lock `gate` too.")]
    replaces_waivers = shared.waivers and "waivers" in own.model_fields_set and own.waivers != shared.waivers
    if "gate" in shared.locked and "waivers" not in shared.locked and replaces_waivers:
        detail = "`gate` is locked, but this repository chooses for itself who may waive a blocker."
        return [DoctorResult(CHECK, "warning", detail, "If that is not meant, lock `waivers` too.")]
    return []


def _is_advisory(config: RepoConfig) -> bool:
    return "advisory" in (config.gate, *(rule.gate for rule in config.rules))


def _state(organisation: Organisation) -> DoctorResult:
    name = organisation.repository
    if organisation.problem:
        meanwhile = "No plan is reviewed meanwhile." if organisation.never_valid else "The last valid config holds."
        return DoctorResult(CHECK, "failed", f"{name}: {organisation.problem} {meanwhile}", f"Correct it in {name}.")
    if organisation.reachable:
        detail = f"The config in {name} is valid." if organisation.config else f"{name} has no config to share."
        return DoctorResult(CHECK, "ok", detail)
    absent = f"{name} does not exist, or the App is not installed on it"
    if organisation.config is None:
        return DoctorResult(CHECK, "ok", f"No shared config: {absent}.")
    fix = f"Give the App a repository {name} again. If that has no config, nothing is shared any more."
    return DoctorResult(CHECK, "warning", f"{absent}. Its last valid config holds.", fix)


def _left_out(sources: SetupSources) -> list[DoctorResult]:
    organisation = sources.organisation
    shared = organisation.config
    if shared is None or organisation.is_open_to(sources.audience):
        return []
    names = [f"the role {role.name}" for role in organisation.roles]
    names += [f"`{key}`" for key in ALWAYS_SHOWN if key in shared.model_fields_set]
    names += ["`stuck.notify`"] if shared.stuck.notify else []
    if not names:
        return []
    detail = (
        f"{organisation.repository} is {organisation.visibility}, so this repository does without {', '.join(names)}."
    )
    return [DoctorResult(CHECK, "warning", detail, _how_to_share(organisation.repository, "`share_with`"))]


def _records(source: RecordSource, sources: SetupSources, setup: Setup) -> DoctorResult:
    name = source.repository
    if source.problem:
        fix = "Check its name in `central_records`, and add it to the App's installation."
        return DoctorResult("Central records", "failed", f"{name} is not searched. {source.problem}", fix)
    if not source.is_open_to(sources.audience):
        detail = f"{name} is {source.visibility} and not shared with this repository, so it is not searched."
        return DoctorResult("Central records", "warning", detail, _how_to_share(name, "its entry's `share_with`"))
    if not setup.config.search:
        return DoctorResult("Central records", "warning", f"{name} is not searched, since `search` is false.")
    return DoctorResult("Central records", "ok", f"{name} is searched at {source.commit[:7]}.")


def _how_to_share(name: str, key: str) -> str:
    return f"Name a private or internal repository in {key}. A {PUBLIC} one gets it only if {name} is {PUBLIC} too."

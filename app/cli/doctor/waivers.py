"""Doctor's checks of the teams and code owners that may waive."""

from app.cli.doctor.results import APP_SETTINGS, DoctorResult
from app.config import RepoConfig
from app.config.names import CODE_OWNERS, is_team
from app.github.client import RepoClient
from app.github.config_files import read_code_owners
from app.github.pulls import access_of
from app.github.repositories import NO_PERMISSION, TeamUnseen, login_of, require_team
from app.github.trees import GitHubTree

MOST_NAMED = 5
MOST_LOOKED_UP = 20
GRANT = f"{APP_SETTINGS}, grant it under Organization permissions, then accept the change."


async def check_waivers(client: RepoClient, config: RepoConfig, tree: GitHubTree) -> list[DoctorResult]:
    results = []
    named = list(config.waivers)
    if CODE_OWNERS in named:
        owners = await read_code_owners(client)
        plans = config.plans_in(tree.sizes)
        by_plan = {plan.path: [name for path in plan.files for name in owners.of(path)] for plan in plans if owners}
        named += [name for names in by_plan.values() for name in names]
        results.append(_code_owners(by_plan) if owners else _no_file())
    addresses = sorted({name for name in named if "@" in name})[:MOST_LOOKED_UP]
    if unknown := [address for address in addresses if not await login_of(client, address)]:
        listed = ", ".join(unknown[:MOST_NAMED])
        detail = f"No commit here ties these code owners to an account, so they cannot waive: {listed}."
        results.append(DoctorResult("Waivers", "warning", detail, "Name them by their logins in CODEOWNERS."))
    teams = list(dict.fromkeys(filter(is_team, named)))[:MOST_LOOKED_UP]
    return [*results, *await _logins(client, config), *[await _team(client, team) for team in teams]]


async def _logins(client: RepoClient, config: RepoConfig) -> list[DoctorResult]:
    """A team that was written without its organisation is read as an account."""
    entries = [entry for entry in config.waivers if entry != CODE_OWNERS and not entry.endswith("[bot]")]
    logins = [entry for entry in entries if not (is_team(entry) or entry.startswith("role:"))][:MOST_LOOKED_UP]
    unable = [login for login in logins if not (await access_of(client, login)).writes]
    if not unable:
        return []
    detail = f"`waivers` names accounts that have no write access here, and so cannot waive: {', '.join(unable)}."
    fix = f"Check each login. A team is written as {client.name.partition('/')[0]}/{unable[0]}."
    return [DoctorResult("Waivers", "warning", detail, fix)]


def _no_file() -> DoctorResult:
    detail = "`waivers` names `codeowners`, and there is no CODEOWNERS file, so admins stand in for the owners."
    return DoctorResult("Waivers", "warning", detail, "Add .github/CODEOWNERS on the default branch.")


def _code_owners(by_plan: dict[str, list[str]]) -> DoctorResult:
    if unowned := [path for path, names in by_plan.items() if not names]:
        others = f" and {len(unowned) - MOST_NAMED} more" if len(unowned) > MOST_NAMED else ""
        detail = f"Admins stand in for the code owners of {', '.join(unowned[:MOST_NAMED])}{others}: there are none."
        return DoctorResult("Waivers", "warning", detail, "Add a line for their folder to CODEOWNERS.")
    return DoctorResult("Waivers", "ok", "Every plan has a code owner.")


async def _team(client: RepoClient, team: str) -> DoctorResult:
    try:
        await require_team(client, team)
    except TeamUnseen as unseen:
        fix = GRANT if str(unseen) == NO_PERMISSION else "Check the team's name, as it stands in its address."
        return DoctorResult("Waivers", "failed", f"Nobody can waive as a member of {team}. {unseen}", fix)
    return DoctorResult("Waivers", "ok", f"The members of {team} can be read.")

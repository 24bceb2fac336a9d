"""Doctor's checks of the App, its deliveries and one repository."""

from collections.abc import Awaitable, Mapping
from contextlib import aclosing

import handlers.events
from app.cli.doctor.config import check_config
from app.cli.doctor.optional import check_optional_permissions
from app.cli.doctor.results import APP_SETTINGS, DoctorResult
from app.github import inspection, manifest
from app.github.app import App
from app.github.errors import Denied, GitHubError, Missing
from app.github.inspection import BranchRules, InstalledAccount
from app.github.shapes import Identity
from app.publish.checks import CHECK_NAME
from app.settings import Settings, SettingsError
from app.worker.owners import may_serve

NEW_TOKEN_SECONDS = 5  # doctor meets real refusals, and someone is waiting for it
UNREACHABLE = "Check GITHUB_API_URL and the network, then try again."
DELIVERY_FIXES = {
    401: "Give the App and GITHUB_WEBHOOK_SECRET the same secret.",
    404: f"{APP_SETTINGS}, end the webhook URL with /webhook.",
    503: "Check that the service is running and can reach Redis.",
}


async def check_github(settings: Settings, repository: str | None) -> list[DoctorResult]:
    if missing := settings.missing_credentials:
        fix = "Set the App's variables, or run `plan-panel serve` with none of them and open the link that it prints."
        return [DoctorResult("Credentials", "failed", f"Not set: {', '.join(missing)}.", fix)]
    try:
        app = App(settings.model_copy(update={"new_token_seconds": min(settings.new_token_seconds, NEW_TOKEN_SECONDS)}))
    except SettingsError as error:
        return [
            DoctorResult("Credentials", "failed", str(error), f"{APP_SETTINGS}, generate a private key and use that.")
        ]
    async with aclosing(app.transport):
        try:
            identity = await app.identity()
        except (Denied, Missing) as error:
            fix = "Check that GITHUB_APP_ID and the key are of one App, and that this machine's clock is right."
            return [DoctorResult("Credentials", "failed", str(error), fix)]
        except GitHubError as error:
            return [DoctorResult("Credentials", "failed", str(error), UNREACHABLE)]
        return [
            DoctorResult("Credentials", "ok", f"Signed in as {identity.slug}."),
            _permissions(identity),
            _events(identity),
            *await _asking("Installation", _installations(app, identity, settings)),
            *await _asking("Webhook", _webhook(app)),
            *await _asking("Deliveries", _deliveries(app)),
            *(await _asking("Repository", _repository(app, settings, identity, repository)) if repository else []),
        ]


async def _asking(check: str, results: Awaitable[list[DoctorResult]]) -> list[DoctorResult]:
    try:
        return await results
    except GitHubError as error:
        fix = "Grant the App what it lacks, and try again." if isinstance(error, Denied) else UNREACHABLE
        return [DoctorResult(check, "failed", str(error), fix)]


def _lacking(granted: Mapping[str, str]) -> str:
    return ", ".join(f"{name}: {manifest.PERMISSIONS[name]}" for name in manifest.lacking(granted))


def _permissions(identity: Identity) -> DoctorResult:
    if lacking := _lacking(identity.permissions):
        fix = f"{APP_SETTINGS}, grant it under Permissions & events, then accept the change on each installation."
        return DoctorResult("Permissions", "failed", f"The App lacks {lacking}.", fix)
    commits = identity.permissions["contents"] == "write"
    return DoctorResult(
        "Permissions", "ok", f"All that it needs. `/panel apply` {'can' if commits else 'cannot'} commit."
    )


def _events(identity: Identity) -> DoctorResult:
    if lacking := [event for event in manifest.EVENTS if event not in {*identity.events, *manifest.OPTIONAL_EVENTS}]:
        fix = f"{APP_SETTINGS}, subscribe under Permissions & events."
        return DoctorResult("Events", "failed", f"The App does not receive {', '.join(lacking)}.", fix)
    return DoctorResult("Events", "ok", "All that it needs.")


async def _installations(app: App, identity: Identity, settings: Settings) -> list[DoctorResult]:
    accounts = await inspection.accounts(app)
    if not accounts:
        fix = f"{APP_SETTINGS}, choose Install App."
        return [DoctorResult("Installation", "failed", "The App is installed nowhere.", fix)]
    served = [account for account in accounts if may_serve(settings, identity, account.owner)]
    optional = check_optional_permissions(identity, served)
    return [*(_installation(account, identity, settings) for account in accounts), *optional]


def _installation(account: InstalledAccount, identity: Identity, settings: Settings) -> DoctorResult:
    owner = account.owner
    page = f"In the settings of {account.owner}, under GitHub Apps"
    if not may_serve(settings, identity, owner):
        fix = f"To serve it, add {owner} to PLAN_PANEL_ALLOWED_OWNERS."
        return DoctorResult("Installation", "warning", f"Events from {owner} are ignored.", fix)
    if account.suspended_at:
        return DoctorResult("Installation", "failed", f"Suspended on {owner}.", f"{page}, unsuspend it.")
    if lacking := _lacking(account.permissions):
        fix = f"{page}, accept the App's new permissions."
        return DoctorResult("Installation", "failed", f"{owner} has not granted {lacking}.", fix)
    return DoctorResult("Installation", "ok", f"Installed on {owner}.")


async def _webhook(app: App) -> list[DoctorResult]:
    try:
        hook = await inspection.hook(app)
    except Missing:
        hook = inspection.Hook()
    if not hook.url or hook.content_type != "json":
        fix = f"{APP_SETTINGS}, make the webhook active, with this server's URL and JSON as its content type."
        return [DoctorResult("Webhook", "failed", "GitHub has no URL to send JSON to.", fix)]
    return [DoctorResult("Webhook", "ok", f"Events go to {hook.url}")]


async def _deliveries(app: App) -> list[DoctorResult]:
    attempts = await inspection.latest_deliveries(app)
    arrived = {each.guid for each in attempts if 200 <= each.status_code < 300}
    # A new App's ping can come before set-up has ended. Nothing waits for it, or for any event that we do not read.
    attempts = [each for each in attempts if each.guid in arrived or handlers.events.reads(each.event, each.action)]
    lost = [each for each in attempts if each.guid not in arrived]
    if not lost:
        return [DoctorResult("Deliveries", "ok", f"None of the last {len(arrived)} is missing.")]
    newest = lost[0]
    count = len({each.guid for each in lost})
    answer = f"HTTP {newest.status_code}" if newest.status_code else "no answer"
    detail = f"{count} of the last {count + len(arrived)} did not arrive. The newest of them got {answer}."
    if newest is not attempts[0]:
        return [
            DoctorResult("Deliveries", "warning", detail, "Later ones arrived. A running worker asks for these again.")
        ]
    fix = DELIVERY_FIXES.get(newest.status_code, "Check that the webhook URL reaches this server from the internet.")
    return [DoctorResult("Deliveries", "failed", detail, fix)]


async def _repository(app: App, settings: Settings, identity: Identity, name: str) -> list[DoctorResult]:
    repo = await inspection.installed_repository(app, name)
    if repo is None:
        fix = "Check the name, and add the repository to the App's installation."
        return [DoctorResult("Repository", "failed", f"The App is not installed on {name}.", fix)]
    client = app.client(repo)
    rules = await inspection.read_branch(client, repo.default_branch)
    config = await check_config(app, settings, repo, rules.commit)
    return [*config, _gate(rules, identity, repo.default_branch)]


def _gate(rules: BranchRules, identity: Identity, branch: str) -> DoctorResult:
    sources = {each.app for each in rules.required if each.context == CHECK_NAME}
    fix = f"In Settings → Rules → Rulesets, require `{CHECK_NAME}` on {branch}, with {identity.slug} as its source."
    if not sources and rules.needs_paid_plan:
        detail = "GitHub Free cannot require a check in a private repository, so it blocks nothing."
        return DoctorResult("Required check", "failed", detail, "Move to GitHub Pro or Team, or make it public.")
    if "statuses" not in identity.permissions:
        fix += " An organisation's ruleset offers the App only once it has Commit statuses: write."
    if not sources:
        return DoctorResult("Required check", "failed", f"{branch} does not require it, so it blocks nothing.", fix)
    if sources - {identity.id, None, -1}:  # the last two stand for any source
        return DoctorResult("Required check", "failed", f"{branch} waits for it from another App.", fix)
    if identity.id not in sources:
        return DoctorResult("Required check", "warning", "Any source will do, so anyone who can push can fake it.", fix)
    return DoctorResult("Required check", "ok", f"{branch} requires it from this App.")

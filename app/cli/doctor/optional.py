"""Doctor's checks of the permissions that the App can do without. None of them fails."""

from app.cli.doctor.results import APP_SETTINGS, DoctorResult
from app.github.inspection import InstalledAccount
from app.github.shapes import Identity


def check_optional_permissions(identity: Identity, accounts: list[InstalledAccount]) -> list[DoctorResult]:
    return [_logs(identity, accounts), _issues(identity, accounts), _statuses(identity, accounts)]


def _logs(identity: Identity, accounts: list[InstalledAccount]) -> DoctorResult:
    """Whether `/stuck` can read the logs of GitHub Actions."""
    if "actions" not in identity.permissions:
        detail = (
            f"Optional: `/stuck` does not read failed jobs' logs. {APP_SETTINGS}, grant Actions: read "
            "under Permissions & events to allow it, then accept the change on each installation."
        )
    elif behind := ", ".join(account.owner for account in accounts if "actions" not in account.permissions):
        detail = f"Optional: `/stuck` reads failed jobs' logs once the App's new permissions are accepted on {behind}."
    else:
        detail = "`/stuck` reads failed jobs' logs."
    return DoctorResult("CI logs", "ok", detail)


def _issues(identity: Identity, accounts: list[InstalledAccount]) -> DoctorResult:
    """Whether commands work on issues."""
    if identity.permissions.get("issues") != "write":
        detail = (
            f"Optional: commands on issues are ignored. {APP_SETTINGS}, grant Issues: Read and write "
            "under Permissions & events, then accept the change on each installation."
        )
    elif behind := ", ".join(account.owner for account in accounts if account.permissions.get("issues") != "write"):
        detail = f"Optional: commands on issues are ignored until the App's new permissions are accepted on {behind}."
    else:
        detail = "Commands work on issues."
    return DoctorResult("Issues", "ok", detail)


def _statuses(identity: Identity, accounts: list[InstalledAccount]) -> DoctorResult:
    """Whether `/finalize` follows commit statuses. It follows check runs regardless."""
    if "statuses" not in identity.permissions or "status" not in identity.events:
        detail = (
            f"Optional: `/finalize` follows check runs, but not commit statuses. {APP_SETTINGS}, grant Commit statuses "
            "and subscribe to Status under Permissions & events, then accept the change on each installation."
        )
    elif behind := ", ".join(account.owner for account in accounts if "statuses" not in account.permissions):
        detail = f"Optional: `/finalize` follows statuses once the App's new permissions are accepted on {behind}."
    else:
        detail = "`/finalize` follows check runs and commit statuses."
    return DoctorResult("CI results", "ok", detail)

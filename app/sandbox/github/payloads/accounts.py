"""Users, apps, installations and repositories."""

from functools import lru_cache
from zlib import crc32

from app.sandbox.github.clock import stamp
from app.sandbox.github.records import Json
from app.sandbox.github.state import InstallationState, RepoState, SiteState

_EVENTS = (
    "check_run",
    "issue_comment",
    "merge_group",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "pull_request_review_thread",
    "push",
    "repository",
)
_USER_LINKS = "avatar events followers following gists organizations received_events repos starred subscriptions"
_REPO_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
    deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys
    labels languages merges milestones notifications pulls releases stargazers statuses subscribers subscription
    tags teams trees clone git ssh svn"""
_REPO_COUNTS = """forks forks_count network_count open_issues open_issues_count size stargazers_count
    subscribers_count watchers watchers_count"""
_REPO_DEFAULTS: Json = {
    **dict.fromkeys(_REPO_COUNTS.split(), 0),
    **dict.fromkeys(("description", "homepage", "language", "license", "mirror_url")),
    **dict.fromkeys(("archived", "disabled", "has_discussions", "has_pages", "has_projects", "has_wiki"), False),
    "has_issues": True,
    "topics": [],
}


@lru_cache(maxsize=256)
def _links(url: str, names: str) -> dict[str, str]:
    """Links that nothing follows. They give payloads their real shape and weight."""
    return {"url": url} | {f"{name}_url": f"{url}/{name}" for name in names.split()}


def repo_url(repo: RepoState) -> str:
    return f"{repo.github.url}/repos/{repo.full_name}"


def repo_page(repo: RepoState) -> str:
    return f"{repo.github.web_url}/{repo.full_name}"


def user(github: SiteState, login: str, kind: str = "User") -> Json:
    number = crc32(login.encode())
    return {
        "login": login,
        "id": number,
        "node_id": f"U_{number}",
        "type": "Bot" if login.endswith("[bot]") or login == "Copilot" else kind,
        "site_admin": False,
        "gravatar_id": "",
        "html_url": f"{github.web_url}/{login}",
        **_links(f"{github.url}/users/{login}", _USER_LINKS),
    }


def _enterprise(github: SiteState) -> Json:
    number = crc32(github.owner.encode())
    return {
        "id": number,
        "node_id": f"E_{number}",
        **dict.fromkeys(("slug", "name"), github.owner),
        **dict.fromkeys(("html_url", "avatar_url"), f"{github.web_url}/enterprises/{github.owner}"),
        **dict.fromkeys(("created_at", "updated_at"), "2026-01-01T00:00:00Z"),
    }


def app(github: SiteState, app_id: int) -> Json:
    ours = app_id == github.app_id
    slug, owner = (github.slug, github.owner) if ours else ("github-actions", "github")
    return {
        "id": app_id,
        "node_id": f"A_{app_id}",
        "slug": slug,
        "name": slug.replace("-", " ").title(),
        "owner": _enterprise(github) if github.enterprise and ours else user(github, owner, "Organization"),
        "description": None,
        **dict.fromkeys(("external_url", "html_url"), f"{github.web_url}/apps/{slug}"),
        **dict.fromkeys(("created_at", "updated_at"), "2026-01-01T00:00:00Z"),
        "permissions": github.permissions,
        "events": _EVENTS,
    }


def installation(installed: InstallationState) -> Json:
    github = installed.github
    account = user(github, installed.owner, "Organization")
    return {
        "id": installed.id,
        "account": account,
        "app_id": github.app_id,
        "app_slug": github.slug,
        "target_id": account["id"],
        "target_type": "Organization",
        "repository_selection": installed.selection,
        "access_tokens_url": f"{github.url}/app/installations/{installed.id}/access_tokens",
        "repositories_url": f"{github.url}/installation/repositories",
        "html_url": f"{github.web_url}/settings/installations/{installed.id}",
        "permissions": installed.permissions,
        "events": _EVENTS,
        "created_at": stamp(installed.created_at),
        "updated_at": stamp(installed.updated_at),
        "single_file_name": None,
        "suspended_at": stamp(installed.suspended_at),
        "suspended_by": user(github, "admin") if installed.suspended_at else None,
    }


def repo_name(repo: RepoState) -> Json:
    names = {"id": repo.id, "node_id": f"R_{repo.id}", "name": repo.name, "full_name": repo.full_name}
    return names | {"private": repo.visibility != "public"}


def repository(repo: RepoState, forked_by: str | None = None) -> Json:
    github = repo.github
    full_name = f"{forked_by or repo.owner}/{repo.name}"
    number = crc32(full_name.encode()) if forked_by else repo.id
    return {
        **repo_name(repo),
        "id": number,
        "node_id": f"R_{number}",
        "full_name": full_name,
        "fork": bool(forked_by),
        "owner": user(github, forked_by) if forked_by else user(github, repo.owner, "Organization"),
        "default_branch": repo.default_branch,
        "visibility": repo.visibility,
        "html_url": f"{github.web_url}/{full_name}",
        **dict.fromkeys(("created_at", "updated_at"), stamp(repo.created_at)),
        "pushed_at": stamp(repo.pushed_at),
        **_links(f"{github.url}/repos/{full_name}", _REPO_LINKS),
        **_REPO_DEFAULTS,
    }

"""A repository's settings, people and pull requests."""

from app.sandbox.github import payloads
from app.sandbox.github.api.routing import ANY_TOKEN, ApiCall, Routes, found
from app.sandbox.github.faults import ApiError
from app.sandbox.github.records import Json, SandboxTeam

routes = Routes()

_MAX_FILES = 3000
_MAX_COMMITS = 250
# Any other role, "maintain" or a custom one, builds on write.
_PERMISSION_OF_ROLE = {"admin": "admin", "triage": "read", "read": "read", "none": "none"}


@routes.on("GET", "/repo", "metadata=read")
def get_repo(call: ApiCall) -> Json:
    return payloads.repository(call.repo)


def _required_checks(call: ApiCall) -> list[str]:
    return call.repo.rules if call.params["branch"] == call.repo.default_branch else []


@routes.on("GET", "/repo/rules/branches/{branch:path}", "metadata=read")
def list_rules(call: ApiCall) -> list[Json]:
    if not call.repo.can_have_rules:
        raise ApiError(403, "Upgrade to GitHub Pro or make this repository public to enable this feature.")
    checks = [{"context": name} for name in _required_checks(call)]
    parameters = {"required_status_checks": checks, "strict_required_status_checks_policy": False}
    return [{"type": "required_status_checks", "ruleset_id": 1, "parameters": parameters}] if checks else []


@routes.on("GET", "/repo/branches/{branch:path}", "contents=read")
def get_branch(call: ApiCall) -> Json:
    repo = call.repo
    name = call.params["branch"]
    tip = payloads.commit(repo, repo.objects.commits[found(repo.branches.get(name))])
    classic = {"enforcement_level": "off", "contexts": [], "checks": []}  # Rulesets do not show here.
    return {
        "name": name,
        "commit": tip,
        "protected": bool(_required_checks(call)),
        "protection": {"enabled": False, "required_status_checks": classic},
        "protection_url": f"{call.request.url}/protection",
        "_links": {"self": str(call.request.url), "html": tip["html_url"]},
    }


@routes.on("GET", "/repo/collaborators/{login}/permission", "metadata=read")
def get_permission(call: ApiCall) -> Json:
    login = call.params["login"]
    role = next((role for name, role in call.repo.collaborators.items() if name.lower() == login.lower()), "read")
    user = payloads.user(call.github, login) | {"role_name": role}
    return {"permission": _PERMISSION_OF_ROLE.get(role, "write"), "role_name": role, "user": user}


@routes.on("GET", "/repo/pulls", "pull_requests=read")
def list_pulls(call: ApiCall) -> list[Json]:
    state = call.query("state", "open")
    base = call.query("base")
    sort = call.query("sort", "created")
    pulls = [pull for pull in call.repo.pulls.values() if state in (pull.state, "all") and base in (pull.base, "")]
    if ":" in (head := call.query("head")):  # with no owner, it filters nothing
        pulls = [pull for pull in pulls if f"{pull.author if pull.fork else call.repo.owner}:{pull.branch}" == head]
    if sort == "updated":
        pulls.sort(key=lambda pull: pull.updated_at)
    if call.query("direction", "desc" if sort == "created" else "asc") == "desc":
        pulls.reverse()
    return [payloads.pull(pull) for pull in call.page(pulls)]


@routes.on("GET", "/repo/pulls/{number:int}", "pull_requests=read;contents=read")
def get_pull(call: ApiCall) -> Json:
    pull = call.pull
    return pull.stale_reads.pop(0) if pull.stale_reads else payloads.pull_in_full(pull)


@routes.on("GET", "/repo/pulls/{number:int}/files", "pull_requests=read")
def list_files(call: ApiCall) -> list[Json]:
    pull = call.pull
    return [payloads.file_diff(call.repo, pull.head_sha, file) for file in call.page(pull.diff[:_MAX_FILES])]


@routes.on("GET", "/repo/pulls/{number:int}/commits", "pull_requests=read")
def list_commits(call: ApiCall) -> list[Json]:
    return [payloads.commit(call.repo, commit) for commit in call.page(call.pull.commits[:_MAX_COMMITS])]


def _team(call: ApiCall) -> SandboxTeam:
    """An installation sees only the teams of its own account."""
    owner = call.params["org"].lower()
    installation = call.token.installation
    if installation and installation.owner.lower() != owner:
        raise ApiError(404, "Not Found")
    call.token.require("members=read")
    return found(call.github.teams.get(f"{owner}/{call.params['slug'].lower()}"))


@routes.on("GET", "/orgs/{org}/teams/{slug}", ANY_TOKEN)
def get_team(call: ApiCall) -> Json:
    return {"slug": call.params["slug"], "members_count": len(_team(call).members)}


@routes.on("GET", "/orgs/{org}/teams/{slug}/memberships/{login}", ANY_TOKEN)
def get_membership(call: ApiCall) -> Json:
    state = found(_team(call).state_of(call.params["login"]))
    return {"url": str(call.request.url), "role": "member", "state": state}

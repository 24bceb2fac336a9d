"""What a person does with their own token, besides talk: branches, pull requests and merges."""

import re

from starlette.responses import Response

from app.sandbox.github import payloads
from app.sandbox.github.api.routing import ANY_TOKEN, ApiCall, Routes
from app.sandbox.github.faults import ApiError
from app.sandbox.github.pull import SandboxPull
from app.sandbox.github.records import Json

routes = Routes()

_BRANCH_REF = re.compile(r"refs/heads/(?!.*(?:\.\.|//|@\{|/\.|\.lock$|[./]$))([^\x00-\x20~^:?*\[\\]+)")


def _not_valid(reason: str) -> ApiError:
    return ApiError(422, "Validation Failed", errors=[{"resource": "PullRequest", "code": "custom", "message": reason}])


def _open_pulls(call: ApiCall) -> list[SandboxPull]:
    return [pull for pull in call.repo.pulls.values() if pull.state == "open"]


@routes.on("GET", "/user", ANY_TOKEN)
def get_user(call: ApiCall) -> Json:
    if call.token.installation:
        raise ApiError(403, "Resource not accessible by integration")
    return payloads.user(call.github, call.actor)


@routes.on("POST", "/repo/git/refs", "contents=write", 201)
def create_ref(call: ApiCall) -> Json:
    repo = call.repo
    call.require_write_access(repo)
    ref = call.body.required("ref", str)
    sha = call.body.required("sha", str)
    if not (named := _BRANCH_REF.fullmatch(ref)):
        raise ApiError(422, f"{ref} is not a valid ref name.")
    branch = named[1]
    if branch in repo.branches:
        raise ApiError(422, "Reference already exists")
    if any(other.startswith(f"{branch}/") or branch.startswith(f"{other}/") for other in repo.branches):
        raise ApiError(422, "Reference update failed")  # git cannot keep a file and a folder under one name
    if sha not in repo.objects.commits:
        raise ApiError(422, "Object does not exist")
    repo.branches[branch] = sha
    url = str(call.request.url)
    target = {"type": "commit", "sha": sha, "url": f"{url.removesuffix('refs')}commits/{sha}"}
    return {"ref": ref, "node_id": f"REF_{sha}", "url": f"{url}/heads/{branch}", "object": target}


@routes.on("DELETE", "/repo/git/refs/heads/{branch:path}", "contents=write")
def delete_ref(call: ApiCall) -> Response:
    repo = call.repo
    call.require_write_access(repo)
    branch = call.params["branch"]
    if branch not in repo.branches:
        raise ApiError(422, "Reference does not exist")
    if branch == repo.default_branch:
        raise ApiError(422, "Cannot delete the default branch")
    for pull in _open_pulls(call):
        if branch == pull.base or (branch == pull.branch and not pull.fork):
            pull.close(call.actor)
    del repo.branches[branch]
    return Response(status_code=204)


@routes.on("POST", "/repo/pulls", "pull_requests=write", 201)
def create_pull(call: ApiCall) -> Json:
    repo = call.repo
    call.require_write_access(repo)
    title = call.body.text("title", 256)
    head = call.body.required("head", str).removeprefix(f"{repo.owner}:")
    base = call.body.required("base", str)
    body = call.body.optional("body", str) or ""
    draft = call.body.optional("draft", bool) or False
    for field, branch in (("head", head), ("base", base)):
        if branch not in repo.branches:
            problem = {"resource": "PullRequest", "field": field, "code": "invalid"}
            raise ApiError(422, "Validation Failed", errors=[problem])
    if any((pull.branch, pull.base) == (head, base) for pull in _open_pulls(call)):
        raise _not_valid(f"A pull request already exists for {repo.owner}:{head}.")
    if not repo.objects.between(repo.branches[base], repo.branches[head]):
        raise _not_valid(f"No commits between {base} and {head}")
    pull = SandboxPull(repo, repo.next_number, call.actor, title, body, draft, False, base, repo.branches[head])
    pull.branch = head
    repo.pulls[pull.number] = pull
    pull.announce("opened", call.actor)
    return payloads.pull_in_full(pull)


@routes.on("PATCH", "/repo/pulls/{number:int}", "pull_requests=write")
def update_pull(call: ApiCall) -> Json:
    pull = call.pull
    if call.actor != pull.author:
        call.require_write_access(call.repo)
    state = call.body.choice("state", ("open", "closed")) or pull.state
    if state != pull.state:
        if pull.merged_by:
            raise _not_valid("state cannot be changed. The pull request has been merged.")
        (pull.close if state == "closed" else pull.reopen)(call.actor)
    return payloads.pull_in_full(pull)


@routes.on("PUT", "/repo/pulls/{number:int}/merge", "contents=write")
def merge_pull(call: ApiCall) -> Json:
    """Merges with a merge commit. The stand-in's repositories allow no other method."""
    pull = call.pull
    call.require_write_access(call.repo)
    method = call.body.choice("merge_method", ("merge", "squash", "rebase")) or "merge"
    if method != "merge":
        raise ApiError(405, f"{method.capitalize()} merges are not allowed on this repository.")
    if pull.state != "open" or pull.draft:
        raise ApiError(405, "Pull Request is not mergeable")
    if call.body.optional("sha", str) not in (None, pull.head_sha):
        raise ApiError(409, "Head branch was modified. Review and try the merge again.")
    for name in call.repo.rules if pull.base == call.repo.default_branch else ():
        run = pull.check_named(name)
        if run is None or run.conclusion not in ("success", "neutral", "skipped"):
            raise ApiError(405, f'Required status check "{name}" is {"failing" if run else "expected"}.')
    return {"sha": pull.merge(call.actor), "merged": True, "message": "Pull Request successfully merged"}

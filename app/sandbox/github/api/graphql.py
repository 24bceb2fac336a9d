"""A few GraphQL operations, known by name. Their arguments come as variables, and their replies have a fixed shape."""

import base64
import re

from app.sandbox.github import payloads
from app.sandbox.github.api.fields import Fields, invalid
from app.sandbox.github.api.routing import ANY_TOKEN, ApiCall, Routes, found
from app.sandbox.github.faults import ApiError
from app.sandbox.github.git import Files
from app.sandbox.github.records import Json, SandboxComment
from app.sandbox.github.repo import SandboxRepo

routes = Routes()

_ERROR_TYPES = {403: "FORBIDDEN", 404: "NOT_FOUND", 409: "STALE_DATA", 422: "UNPROCESSABLE"}


@routes.on("POST", "/graphql", ANY_TOKEN)
@routes.on("POST", "/api/graphql", ANY_TOKEN)
def execute(call: ApiCall) -> Json:
    if (installation := call.token.installation) and not installation.graphql.take():
        call.reply_headers |= installation.graphql.headers
        return {"errors": [{"type": "RATE_LIMIT", "code": "graphql_rate_limit", "message": "API rate limit exceeded"}]}
    operations = {
        "resolveReviewThread": _resolve,
        "createCommitOnBranch": _commit,
        "reviewThreads": _threads,
        "userContentEdits": _edits,
        "viewer": _viewer,
    }
    try:
        query = call.body.required("query", str)
        if not (name := next((name for name in operations if name in query), None)):
            raise invalid(f"The sandbox knows only {', '.join(operations)}.")
        return {"data": operations[name](call, call.body.child("variables"))}
    except ApiError as error:  # GraphQL reports failure inside a 200.
        return {"data": None, "errors": [{"type": _ERROR_TYPES[error.status], "message": str(error)}]}


def _repo(call: ApiCall, full_name: str) -> SandboxRepo:
    repo = found(call.github.repo_names.get(full_name.lower()))
    return found(repo if call.token.sees(repo) else None)


def _viewer(call: ApiCall, _variables: Fields) -> Json:
    return {"viewer": {"login": call.actor}}


def _edits(call: ApiCall, variables: Fields) -> Json:
    call.token.require("pull_requests=read")
    kind, number = found(re.fullmatch(r"(IC|PRR)_([0-9]{1,18})", variables.required("id", str))).groups()
    comment_id = int(number)
    repos = filter(call.token.sees, call.github.repos.values())
    if kind == "PRR":  # nobody edits a review here
        found(next((pull for each in repos for pull in each.pulls.values() if comment_id in pull.reviews_by_id), None))
        return {"node": {"userContentEdits": {"totalCount": 0, "nodes": []}}}
    repo = found(next((each for each in repos if comment_id in each.comment_pulls), None))
    comment = repo.pulls[repo.comment_pulls[comment_id]].discussion.comments[comment_id]
    # The history of an edited comment begins with its first text. A bot's login has no suffix here.
    editors = [comment.author, *(edit.by for edit in comment.edits)] if comment.edits else []
    nodes = [{"editor": {"login": login.removesuffix("[bot]")}} for login in reversed(editors)]
    return {"node": {"userContentEdits": {"totalCount": len(nodes), "nodes": nodes[:100]}}}


def _thread(root: SandboxComment) -> Json:
    first = {"nodes": [{"fullDatabaseId": str(root.id)}]}
    return {"id": payloads.thread_id(root), "isResolved": root.resolved, "comments": first}


def _threads(call: ApiCall, variables: Fields) -> Json:
    call.token.require("pull_requests=read")
    repo = _repo(call, f"{variables.required('owner', str)}/{variables.required('name', str)}")
    pull = found(repo.pulls.get(variables.required("number", int)))
    first = re.search(r"reviewThreads\s*\([^)]{0,200}first:\s*([0-9]{1,9})", call.body.required("query", str))
    if not first or not 1 <= (size := int(first[1])) <= 100:
        raise invalid("reviewThreads needs a `first` between 1 and 100.")
    after = str(variables.raw.get("after") or "")
    roots = [each for each in pull.review_comments if not each.in_reply_to and payloads.thread_id(each) > after]
    nodes = [_thread(root) for root in roots[:size]]
    page = {"hasNextPage": len(roots) > size, "endCursor": nodes[-1]["id"] if nodes else None}
    return {"repository": {"pullRequest": {"reviewThreads": {"nodes": nodes, "pageInfo": page}}}}


def _resolve(call: ApiCall, variables: Fields) -> Json:
    call.token.require("pull_requests=write")
    call.token.require("contents=write")
    root_id = int(found(re.fullmatch(r"PRRT_([0-9]{1,18})", variables.child("input").required("threadId", str)))[1])
    repos = filter(call.token.sees, call.github.repos.values())
    repo = found(next((each for each in repos if root_id in each.comment_pulls), None))
    pull = repo.pulls[repo.comment_pulls[root_id]]
    root = pull.discussion.comments[root_id]
    pull.discussion.resolve(root, call.actor)
    return {"resolveReviewThread": {"thread": _thread(root)}}


def _commit(call: ApiCall, variables: Fields) -> Json:
    call.token.require("contents=write")
    given = variables.child("input")
    target = given.child("branch")
    message = given.child("message")
    repo = _repo(call, target.required("repositoryNameWithOwner", str))
    call.require_write_access(repo)
    branch = target.required("branchName", str).removeprefix("refs/heads/")
    head = found(repo.branches.get(branch))
    expected = given.required("expectedHeadOid", str)
    if head != expected:
        raise ApiError(409, f'Expected branch to point to "{expected}" but it did not. Pull and try again.')
    text = "\n\n".join(filter(None, [message.required("headline", str), message.optional("body", str)]))
    sha = repo.write((head,), repo.objects.store(_files(given.child("fileChanges"))), text, call.actor)
    repo.move(branch, sha, call.actor)
    url = payloads.commit(repo, repo.objects.commits[sha])["html_url"]
    return {"createCommitOnBranch": {"commit": {"oid": sha, "url": url}}}


def _files(changes: Fields) -> Files:
    files: dict[str, bytes | None] = {each.required("path", str): None for each in changes.children("deletions")}
    for each in changes.children("additions"):
        try:
            files[each.required("path", str)] = base64.b64decode(each.required("contents", str), validate=True)
        except ValueError as error:
            raise invalid("File contents must be Base64.") from error
    return files

"""Commits, comparisons, trees, blobs and contents."""

import base64
import posixpath
from itertools import islice

from starlette.responses import Response

from app.sandbox.github import payloads
from app.sandbox.github.api.routing import ApiCall, Routes, found
from app.sandbox.github.git import DIRECTORY, EMPTY_TREE, FILE, SUBMODULE, SYMLINK, GitCommit, GitEntry
from app.sandbox.github.records import Json

routes = Routes()

_MAX_FILES = 300
_MAX_COMMITS = 250
_MAX_LISTING = 1000
_MAX_INLINE_BYTES = 1024 * 1024


def _commit(call: ApiCall, ref: str) -> GitCommit:
    return call.repo.objects.commits[found(call.repo.resolve(ref))]


def _raw(call: ApiCall, data: bytes) -> Response | None:
    wanted = ".raw" in call.request.headers.get("accept", "")
    return Response(data, media_type="application/vnd.github.raw") if wanted else None


def _encoded(data: bytes) -> Json:
    return {"encoding": "base64", "content": base64.encodebytes(data).decode(), "size": len(data)}


@routes.on("GET", "/repo/commits", "contents=read")
def list_commits(call: ApiCall) -> list[Json]:
    """Along the default branch's first parents, newest first. `author` is a login or an e-mail address."""
    history = [_commit(call, "HEAD")]
    while history[-1].parents:
        history.append(_commit(call, history[-1].parents[0]))
    listed = [payloads.commit(call.repo, commit) for commit in history]
    if wanted := call.query("author"):
        listed = [each for each in listed if wanted in (each["author"]["login"], each["commit"]["author"]["email"])]
    return list(call.page(listed))


@routes.on("GET", "/repo/commits/{ref:path}", "contents=read")
def get_commit(call: ApiCall) -> Json:
    repo = call.repo
    commit = _commit(call, call.params["ref"])
    before = _commit(call, commit.parents[0]).tree if commit.parents else EMPTY_TREE
    files = [payloads.file_diff(repo, commit.sha, file) for file in repo.diff(before, commit.tree)[:_MAX_FILES]]
    return payloads.commit(repo, commit) | {"files": files}


@routes.on("GET", "/repo/compare/{base:path}...{head:path}", "contents=read")
def compare(call: ApiCall) -> Json:
    repo = call.repo
    base = _commit(call, call.params["base"])
    head = _commit(call, call.params["head"])
    ahead = repo.objects.between(base.sha, head.sha)
    behind = repo.objects.between(head.sha, base.sha)
    commits = call.page(ahead) if call.query("page") or call.query("per_page") else ahead[-_MAX_COMMITS:]
    files = repo.compare(base.sha, head.sha)[:_MAX_FILES] if call.number("page", 1) == 1 else []
    return {
        **dict.fromkeys(("url", "html_url", "permalink_url", "diff_url", "patch_url"), str(call.request.url)),
        "base_commit": payloads.commit(repo, base),
        "merge_base_commit": payloads.commit(repo, repo.objects.merge_base(base.sha, head.sha)),
        "status": ("diverged" if behind else "ahead") if ahead else ("behind" if behind else "identical"),
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "commits": [payloads.commit(repo, commit) for commit in commits],
        "files": [payloads.file_diff(repo, head.sha, file) for file in files],
    }


@routes.on("GET", "/repo/git/trees/{ref:path}", "contents=read")
def get_tree(call: ApiCall) -> Json:
    repo = call.repo
    objects = call.repo.objects
    ref, _, path = call.params["ref"].partition(":")
    sha = found(objects.find(ref if ref in objects.trees else _commit(call, ref).tree, path)).sha
    children = found(objects.trees.get(sha))
    recursive = "recursive" in call.request.query_params  # Any value counts, even "false".
    entries = list(objects.walk(sha) if recursive else children.items())
    listed = entries[: repo.tree_limit] if recursive else entries
    return {
        "sha": sha,
        "url": str(call.request.url),
        "truncated": len(listed) < len(entries),
        "tree": [_tree_entry(call, name, entry) for name, entry in listed],
    }


def _tree_entry(call: ApiCall, path: str, entry: GitEntry) -> Json:
    if entry.mode == SUBMODULE:
        return {"path": path, "mode": entry.mode, "type": "commit", "sha": entry.sha}
    return payloads.tree_entry(call.repo, path, entry)


@routes.on("GET", "/repo/git/blobs/{sha}", "contents=read")
def get_blob(call: ApiCall) -> Json | Response:
    sha = call.params["sha"]
    data = found(call.repo.objects.blobs.get(sha))
    return _raw(call, data) or {"sha": sha, "node_id": f"B_{sha}", "url": str(call.request.url), **_encoded(data)}


@routes.on("GET", "/repo/contents", "contents=read")
@routes.on("GET", "/repo/contents/{path:path}", "contents=read")
def get_content(call: ApiCall) -> Json | list[Json] | Response:
    repo = call.repo
    objects = call.repo.objects
    commit = _commit(call, call.query("ref", "HEAD"))
    path = call.params.get("path", "").strip("/")
    entry = _followed(call, commit, path)
    if entry.mode == DIRECTORY:
        children = islice(objects.trees[entry.sha].items(), _MAX_LISTING)
        return [payloads.content(repo, commit.sha, posixpath.join(path, name), child) for name, child in children]
    shown = payloads.content(repo, commit.sha, path, entry)
    data = objects.blobs[entry.sha]
    if entry.mode == SYMLINK:
        return shown | {"target": data.decode()}
    too_large = {"encoding": "none", "content": ""}
    return _raw(call, data) or shown | (too_large if len(data) > _MAX_INLINE_BYTES else _encoded(data))


def _followed(call: ApiCall, commit: GitCommit, path: str) -> GitEntry:
    """Follows a symlink, if it points at an ordinary file in the repository."""
    objects = call.repo.objects
    entry = found(objects.find(commit.tree, path))
    if entry.mode != SYMLINK:
        return entry
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), objects.blobs[entry.sha].decode()))
    linked = None if posixpath.isabs(target) else objects.find(commit.tree, target)
    return linked if linked and linked.mode == FILE else entry

"""Commits, files, merge groups and check runs."""

from urllib.parse import quote
from zlib import crc32

from app.sandbox.github.clock import stamp
from app.sandbox.github.diffs import FileDiff
from app.sandbox.github.git import DIRECTORY, FILE, SYMLINK, GitCommit, GitEntry
from app.sandbox.github.payloads.accounts import app, repo_page, repo_url, user
from app.sandbox.github.records import Json, SandboxCheckRun
from app.sandbox.github.state import RepoState, SandboxPullState


def _signatures(made: GitCommit) -> Json:
    who = {"name": made.author, "email": f"{made.author}@example.com", "date": stamp(made.at)}
    return {"author": who, "committer": who}


def commit(repo: RepoState, made: GitCommit) -> Json:
    api = repo_url(repo)
    return {
        "sha": made.sha,
        "node_id": f"C_{made.sha}",
        "url": f"{api}/commits/{made.sha}",
        "html_url": f"{repo_page(repo)}/commit/{made.sha}",
        "comments_url": f"{api}/commits/{made.sha}/comments",
        "commit": {
            "url": f"{api}/git/commits/{made.sha}",
            "message": made.message,
            "comment_count": 0,
            "tree": {"sha": made.tree, "url": f"{api}/git/trees/{made.tree}"},
            **_signatures(made),
        },
        **dict.fromkeys(("author", "committer"), user(repo.github, made.author)),
        "parents": [{"sha": sha, "url": f"{api}/commits/{sha}"} for sha in made.parents],
    }


def file_diff(repo: RepoState, head: str, file: FileDiff) -> Json:
    path = quote(file.path)
    optional = {"patch": file.patch, "previous_filename": file.previous_path}
    return {
        "sha": file.sha,
        "filename": file.path,
        "status": file.status,
        "additions": file.additions,
        "deletions": file.deletions,
        "changes": file.additions + file.deletions,
        "blob_url": f"{repo_page(repo)}/blob/{head}/{path}",
        "raw_url": f"{repo_page(repo)}/raw/{head}/{path}",
        "contents_url": f"{repo_url(repo)}/contents/{path}?ref={head}",
        **{name: value for name, value in optional.items() if value},
    }


def tree_entry(repo: RepoState, path: str, entry: GitEntry) -> Json:
    kind = "tree" if entry.mode == DIRECTORY else "blob"
    size = {"size": len(repo.objects.blobs[entry.sha])} if kind == "blob" else {}
    url = f"{repo_url(repo)}/git/{kind}s/{entry.sha}"
    return {"path": path, "mode": entry.mode, "type": kind, "sha": entry.sha, "url": url, **size}


def content(repo: RepoState, sha: str, path: str, entry: GitEntry) -> Json:
    listed = tree_entry(repo, path, entry)
    url = f"{repo_url(repo)}/contents/{quote(path)}?ref={sha}"
    page = f"{repo_page(repo)}/blob/{sha}/{quote(path)}"
    return {
        "type": {FILE: "file", SYMLINK: "symlink", DIRECTORY: "dir"}[entry.mode],
        "name": path.rpartition("/")[2],
        "path": path,
        "sha": entry.sha,
        "size": listed.get("size", 0),
        "url": url,
        "git_url": listed["url"],
        "html_url": page,
        "download_url": None,
        "_links": {"self": url, "git": listed["url"], "html": page},
    }


def merge_group(pr: SandboxPullState, branch: str, base_sha: str) -> Json:
    head = pr.repo.objects.commits[pr.repo.branches[branch]]
    facts = {"id": head.sha, "tree_id": head.tree, "message": head.message, "timestamp": stamp(head.at)}
    return {
        "head_sha": head.sha,
        "head_ref": f"refs/heads/{branch}",
        "base_sha": base_sha,
        "base_ref": f"refs/heads/{pr.trunk}",
        "head_commit": facts | _signatures(head),
    }


def _pull_of_check(pr: SandboxPullState) -> Json:
    repo = {"id": pr.repo.id, "url": repo_url(pr.repo), "name": pr.repo.name}
    return {
        "id": pr.id,
        "number": pr.number,
        "url": f"{repo['url']}/pulls/{pr.number}",
        "head": {"ref": pr.branch, "sha": pr.head_sha, "repo": repo},
        "base": {"ref": pr.base, "sha": pr.base_sha, "repo": repo},
    }


def check_run(repo: RepoState, run: SandboxCheckRun) -> Json:
    url = f"{repo_url(repo)}/check-runs/{run.id}"
    # GitHub does not tie a run to a pull request from a fork.
    pulls = [pr for pr in repo.pulls.values() if pr.head_sha == run.head_sha and not (pr.fork or pr.closed_at)]
    listed = [_pull_of_check(pr) for pr in pulls]
    return {
        "id": run.id,
        "node_id": f"CR_{run.id}",
        "name": run.name,
        "head_sha": run.head_sha,
        "external_id": run.external_id,
        "url": url,
        "html_url": f"{repo_page(repo)}/runs/{run.id}",
        "details_url": run.details_url,
        "status": run.status,
        "conclusion": run.conclusion,
        "started_at": stamp(run.started_at),
        "completed_at": stamp(run.completed_at),
        "output": {
            "title": run.title or None,
            "summary": run.summary or None,
            "text": run.text or None,
            "annotations_count": len(run.annotations),
            "annotations_url": f"{url}/annotations",
        },
        "check_suite": {
            "id": crc32(f"{run.app_id} {run.head_sha}".encode()),
            "head_sha": run.head_sha,
            "head_branch": pulls[0].branch if pulls else None,
            "pull_requests": listed,
        },
        "app": app(repo.github, run.app_id),
        "pull_requests": listed,
    }

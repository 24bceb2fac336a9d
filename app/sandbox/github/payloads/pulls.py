"""Issues, pull requests, comments and reviews."""

from zlib import crc32

from app.sandbox.github.clock import stamp
from app.sandbox.github.payloads.accounts import app, repo_page, repo_url, repository, user
from app.sandbox.github.records import Json, SandboxComment, SandboxReview
from app.sandbox.github.state import RepoState, SandboxIssueState, SandboxPullState

_REACTIONS = dict.fromkeys(("total_count", "+1", "-1", "confused", "eyes", "heart", "hooray", "laugh", "rocket"), 0)


def _urls(pr: SandboxIssueState) -> tuple[str, str, str]:
    """Its addresses as a pull request, as an issue and as a page."""
    api = repo_url(pr.repo)
    area = "pull" if isinstance(pr, SandboxPullState) else "issues"
    return f"{api}/pulls/{pr.number}", f"{api}/issues/{pr.number}", f"{repo_page(pr.repo)}/{area}/{pr.number}"


def _hrefs(**links: str) -> Json:
    return {name: {"href": url} for name, url in links.items()}


def _written_by(repo: RepoState, login: str) -> Json:
    association = "COLLABORATOR" if login in repo.collaborators else "NONE"
    return {"user": user(repo.github, login), "author_association": association}


def label(repo: RepoState, name: str) -> Json:
    number = crc32(name.encode())
    return {
        "id": number,
        "node_id": f"LA_{number}",
        "url": f"{repo_url(repo)}/labels/{name}",
        "name": name,
        "color": "ededed",
        "default": False,
        **dict.fromkeys(("description", "archived_at", "archived_by")),
    }


def _topic(pr: SandboxIssueState) -> Json:
    """What a pull request shares with the issue that stands for it."""
    return {
        "id": pr.id,
        "number": pr.number,
        "state": pr.state,
        "title": pr.title,
        "body": pr.body or None,
        **(
            {"node_id": f"PR_{pr.id}", "draft": pr.draft}
            if isinstance(pr, SandboxPullState)
            else {"node_id": f"I_{pr.id}"}
        ),
        "locked": pr.locked,
        "labels": [label(pr.repo, name) for name in pr.labels],
        "created_at": stamp(pr.created_at),
        "updated_at": stamp(pr.updated_at),
        "closed_at": stamp(pr.closed_at),
        "assignees": [user(pr.repo.github, login) for login in pr.assignees],
        **dict.fromkeys(("active_lock_reason", "assignee", "milestone")),
        **_written_by(pr.repo, pr.author),
    }


def issue(pr: SandboxIssueState) -> Json:
    pull_url, url, page = _urls(pr)
    as_pull = {"url": pull_url, "html_url": page, "diff_url": f"{page}.diff", "patch_url": f"{page}.patch"}
    return _topic(pr) | {
        "url": url,
        "html_url": page,
        "repository_url": repo_url(pr.repo),
        **{f"{name}_url": f"{url}/{name}" for name in ("comments", "events", "labels")},
        "comments": len(pr.comments),
        "reactions": {"url": f"{url}/reactions", **_REACTIONS},
        **({"pull_request": as_pull} if isinstance(pr, SandboxPullState) else {}),
    }


def _end(repo: Json, ref: str, sha: str) -> Json:
    return {"label": f"{repo['owner']['login']}:{ref}", "ref": ref, "sha": sha, "user": repo["owner"], "repo": repo}


def _stack(pr: SandboxPullState) -> Json:
    bottom = pr.stack[0]
    return {
        "id": bottom.id,
        "number": bottom.number,
        "base": {"ref": bottom.base, "sha": bottom.base_sha},
        "size": len(pr.stack),
        "position": pr.stack.index(pr) + 1,
    }


def pull(pr: SandboxPullState) -> Json:
    url, issue_url, page = _urls(pr)
    links = {
        "html": page,
        "issue": issue_url,
        "comments": f"{issue_url}/comments",
        "commits": f"{url}/commits",
        "review_comments": f"{url}/comments",
        "review_comment": f"{repo_url(pr.repo)}/pulls/comments{{/number}}",
        "statuses": f"{repo_url(pr.repo)}/statuses/{pr.head_sha}",
    }
    base = repository(pr.repo)
    return _topic(pr) | {
        "url": url,
        "diff_url": f"{page}.diff",
        "patch_url": f"{page}.patch",
        **{f"{name}_url": link for name, link in links.items()},
        "_links": _hrefs(self=url, **links),
        "head": _end(repository(pr.repo, pr.author) if pr.fork else base, pr.branch, pr.head_sha),
        "base": _end(base, pr.base, pr.base_sha),
        "merged_at": stamp(pr.closed_at) if pr.merged_by else None,
        "auto_merge": None,
        "requested_reviewers": [],
        "requested_teams": [],
        **({"stack": _stack(pr)} if pr.stack else {}),
    }


def pull_in_full(pr: SandboxPullState) -> Json:
    diff = pr.diff
    return pull(pr) | {
        "merged": bool(pr.merged_by),
        "merged_by": user(pr.repo.github, pr.merged_by) if pr.merged_by else None,
        "mergeable": None,
        "mergeable_state": "unknown",
        "maintainer_can_modify": pr.fork,
        "comments": len(pr.comments),
        "review_comments": len(pr.review_comments),
        "commits": len(pr.commits),
        "additions": sum(file.additions for file in diff),
        "deletions": sum(file.deletions for file in diff),
        "changed_files": len(diff),
    }


def comment(pr: SandboxIssueState, said: SandboxComment) -> Json:
    url = f"{repo_url(pr.repo)}/{'pulls' if said.path else 'issues'}/comments/{said.id}"
    return {
        "id": said.id,
        "url": url,
        "body": said.body,
        "created_at": stamp(said.created_at),
        "updated_at": stamp(said.updated_at),
        "reactions": {"url": f"{url}/reactions", **_REACTIONS},
        **_written_by(pr.repo, said.author),
        **(_in_diff(pr, said, url) if said.path else _in_conversation(pr, said)),
    }


def _in_conversation(pr: SandboxIssueState, said: SandboxComment) -> Json:
    _, issue_url, page = _urls(pr)
    github = pr.repo.github
    return {
        "node_id": f"IC_{said.id}",
        "html_url": f"{page}#issuecomment-{said.id}",
        "issue_url": issue_url,
        "performed_via_github_app": app(github, github.app_id) if said.author == github.bot else None,
    }


def _in_diff(pr: SandboxIssueState, said: SandboxComment, url: str) -> Json:
    pull_url, _, page = _urls(pr)
    link = f"{page}#discussion_r{said.id}"
    line = said.line or 1  # A file-level comment reports line 1.
    return {
        "node_id": f"PRRC_{said.id}",
        "html_url": link,
        "pull_request_url": pull_url,
        "pull_request_review_id": said.review_id,
        "_links": _hrefs(self=url, html=link, pull_request=pull_url),
        "path": said.path,
        "diff_hunk": "",
        "subject_type": "line" if said.line else "file",
        "side": said.side,
        "start_side": said.side if said.start_line else None,
        **dict.fromkeys(("commit_id", "original_commit_id"), said.commit_id),
        **dict.fromkeys(("line", "original_line", "position", "original_position"), line),
        **dict.fromkeys(("start_line", "original_start_line"), said.start_line),
        **({"in_reply_to_id": said.in_reply_to} if said.in_reply_to else {}),
    }


def thread_id(said: SandboxComment) -> str:
    return f"PRRT_{said.in_reply_to or said.id}"


def review(pr: SandboxPullState, given: SandboxReview) -> Json:
    pull_url, _, page = _urls(pr)
    link = f"{page}#pullrequestreview-{given.id}"
    return {
        "id": given.id,
        "node_id": f"PRR_{given.id}",
        "body": given.body,
        "state": given.state,
        "commit_id": given.commit_id,
        "html_url": link,
        "pull_request_url": pull_url,
        "_links": _hrefs(html=link, pull_request=pull_url),
        **({} if given.state == "PENDING" else {"submitted_at": stamp(given.created_at)}),
        **_written_by(pr.repo, given.author),
    }

"""The JSON that GitHub sends for each thing, in replies and in webhooks alike."""

from app.sandbox.github.payloads.accounts import app, installation, repo_name, repository, user
from app.sandbox.github.payloads.code import check_run, commit, content, file_diff, merge_group, tree_entry
from app.sandbox.github.payloads.pulls import comment, issue, label, pull, pull_in_full, review, thread_id

__all__ = [
    "app",
    "check_run",
    "comment",
    "commit",
    "content",
    "file_diff",
    "installation",
    "issue",
    "label",
    "merge_group",
    "pull",
    "pull_in_full",
    "repo_name",
    "repository",
    "review",
    "thread_id",
    "tree_entry",
    "user",
]

"""What Plan Panel assumes and has never seen live. docs/untested.md shows this list, and a test keeps the two alike."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from app.cli.selftest import github_checks as github
from app.cli.selftest import service_checks as service
from app.cli.selftest.trial import SelftestTrial


class Assumption(NamedTuple):
    name: str
    claim: str
    check: Callable[[SelftestTrial], Awaitable[str]]


ASSUMPTIONS = (
    Assumption("newest-check-wins", "Of two check runs with one name, the newer counts.", github.newest_check_wins),
    Assumption("finished-check-updates", "A finished check run's text can be changed.", github.finished_check_updates),
    Assumption("edit-names-editor", "The sender of a comment's edit is the editor.", github.edit_names_editor),
    Assumption("edit-has-earlier-text", "An edit's event holds the earlier text.", github.edit_has_earlier_text),
    Assumption(
        "resolving-needs-contents",
        "The App can resolve a thread with `contents: write`, and not without.",
        github.resolving_needs_contents,
    ),
    Assumption(
        "comparison-names-merge-base",
        "The second page of a comparison names the merge base.",
        github.comparison_names_merge_base,
    ),
    Assumption("head-is-default-branch", "`HEAD` names the default branch's tree.", github.head_is_default_branch),
    Assumption("fetch-by-hash", "Git serves a commit by hash, shallow and without large files.", github.fetch_by_hash),
    Assumption("fork-commits", "A fork's commit can be read and fetched through the base.", github.fork_commits),
    Assumption("agent-names-requester", "Copilot's pull request names a person.", github.agent_names_requester),
    Assumption(
        "merge-queue", "The queue's branch names its pull request, and its commit can be fetched.", github.merge_queue
    ),
    Assumption(
        "enterprise-server", "Its GraphQL and git addresses follow from `GITHUB_API_URL`.", github.enterprise_server
    ),
    Assumption(
        "model-options",
        "A model takes the effort, schema and cache options, or answers without those that it refuses.",
        service.model_options,
    ),
    Assumption("prompt-cache", "Reviewers read the shared prompt from the provider's cache.", service.prompt_cache),
    Assumption("prices", "The prices of genai-prices are those on the bill.", service.prices),
    Assumption("oldest-redis", "Redis 6.0 is enough.", service.oldest_redis),
)

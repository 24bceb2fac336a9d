"""A pull request in the merge queue."""

import re

from app.github.shapes import Pull

QUEUE_BRANCH = re.compile(r"/pr-(\d+)-[0-9a-f]+$")  # with the pull request's number


def as_queued(pull: Pull, commit: str, base: str, branch: str) -> Pull:
    """The pull request as the queue's commit holds it. `branch` is the one that the queue merges into."""
    changes = {"head": commit, "base": base, "stack_base_ref": branch or pull.trunk, "locked": False}
    return pull.model_copy(update=changes)

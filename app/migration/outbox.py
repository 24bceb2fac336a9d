"""A ledger kept the text of every post for good. It now has an outbox, and notes what was announced as facts.

Only the publisher's receipts say which posts were delivered, so every post goes into the outbox under its old key.
Those that have a receipt are then dropped, and the publisher sends the rest.
"""

import hashlib
import re
from typing import Any

Json = dict[str, Any]

FINDING = re.compile(r"F\d+")
BOARD = re.compile(r"D\d+\.\d+")
SUGGESTION = re.compile(r"edits\.\d+\.\d+")


def move_posts_to_the_outbox(ledger: Json) -> Json:
    if "posts" not in ledger:
        return ledger
    posts = ledger.pop("posts")
    told = ledger.pop("told", {})
    # Any of them may have had its text changed since it was delivered.
    ledger["outbox"] = {key: post | {"rewrites": True} for key, post in posts.items()}
    ledger["announced"] = {
        "findings": {key: {"status": told[key], "has_thread": key in posts} for key in filter(FINDING.fullmatch, told)},
        "boards": {key: told.get(key, "live") for key in filter(BOARD.fullmatch, posts)},
        "suggestions": [_suggestion_key(posts[key]) for key in filter(SUGGESTION.fullmatch, posts)],
    }
    return ledger


def _suggestion_key(post: Json) -> str:
    first, last = post["lines"]
    about = f"{post['commit']}:{post['path']}:{first}:{last}:{post['body']}"
    return f"edit.{hashlib.sha256(about.encode()).hexdigest()[:16]}"

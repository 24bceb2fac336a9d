"""Puts posts in a ledger's outbox, where they wait until the publisher has delivered them.

A post's key says what the post is about, and the publisher keeps a receipt under each key. So a post that is added
twice, by a repeated job or a repeated delivery, appears once.
"""

import hashlib

from app.ledger.ledger import Ledger
from app.ledger.posts import Post


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def add(ledger: Ledger, key: str, post: Post) -> None:
    ledger.outbox.setdefault(key, post)


def say(ledger: Ledger, key: str, body: str, *, thread: int | None = None, under: str = "") -> None:
    """Add a comment. It goes in `thread`, or under our post `under` if that began a thread."""
    is_reply = thread is not None or bool(under)
    add(ledger, key, Post(body=str(body), kind="reply" if is_reply else "comment", parent=under, thread=thread))


def rewrite(ledger: Ledger, key: str, body: str) -> None:
    """Give our post `key` a new text, whether or not it has been delivered yet."""
    post = ledger.outbox.get(key) or Post(body="")
    ledger.outbox[key] = post.model_copy(update={"body": str(body), "rewrites": True})


def add_again(ledger: Ledger, key: str, post: Post) -> None:
    """Add a post that was delivered and then spoilt. A newer text that is already waiting under its key wins."""
    add(ledger, key, post)
    ledger.outbox[key].rewrites = True


def remove(ledger: Ledger, delivered: dict[str, Post]) -> None:
    """Forget these posts. One that was rewritten in the meantime stays."""
    ledger.outbox = {key: post for key, post in ledger.outbox.items() if delivered.get(key) != post}

"""Puts back a post of ours that someone edited or deleted.

Each function corrects the receipts, and returns the post to deliver again, if any.
"""

from app.ledger.ledger import Ledger
from app.ledger.posts import Post
from app.publish.announcements import finding_thread
from app.publish.outbox import digest
from app.publish.sender import SUMMARY, without_marker
from app.rendering.render import render
from app.store.shown import Page


def undo_edit(text_before: str, key: str, ledger: Ledger, page: Page) -> Post | None:
    """No delivered text is kept, so it is taken from GitHub's event, if the receipt's digest shows it to be ours.

    Failing that, as after a second edit, a finding's thread is written afresh from the ledger.
    """
    receipt = page.posts[key]
    body = without_marker(text_before)
    if key != SUMMARY and digest(body) != receipt.digest:
        located = ledger.locate(key)
        if located is None or located[1].anchor is None:
            return None
        # With no suggestion, since the comment may stand on other lines than that would replace.
        body = str(render("findings", "thread", ledger, located[1]))
    receipt.digest = ""
    return None if key == SUMMARY else Post(body=body)


def undo_deletion(key: str, ledger: Ledger, page: Page) -> Post | None:
    """Only the summary and a blocker's thread come back. Both are written afresh from the ledger."""
    page.posts[key].url = ""  # so that the summary stops linking to it
    if key == SUMMARY:
        del page.posts[key]
    elif located := ledger.locate(key):
        plan, finding = located
        if finding.blocker and finding.anchor:
            del page.posts[key]
            return finding_thread(ledger, plan, finding)
    return None

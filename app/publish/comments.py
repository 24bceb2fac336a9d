"""Brings a pull request's comments up to date: the summary, the outbox, each board's boxes and resolved threads."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from app.github.errors import Denied, Missing, Rejected
from app.github.shapes import PostedComment
from app.ledger.posts import Post
from app.publish.boards import Board, live_boards
from app.publish.outbox import digest
from app.publish.report import Report
from app.publish.sender import SUMMARY, PostSender, with_marker, without_marker
from app.publish.summary import Summary
from app.rendering.render import render
from app.store.worker import Later

REJECTION_PAUSE = 2
FindCheck = Callable[[], Awaitable[int | None]]


async def show_comments(sender: PostSender, find_check: FindCheck, *, may_resolve: bool) -> None:
    """Raises Later if some of the work has to wait."""
    await sender.settle_unknown()
    boards = live_boards(sender.ledger, sender.page)  # those that are posted below need no second look
    if SUMMARY not in sender.page.posts:
        await _show_summary(sender, find_check)  # first in the timeline
    for key, post in sender.ledger.outbox.items():
        await sender.send(key, post)
    await _show_summary(sender, find_check)  # now with links to the new posts
    wait = await _align_boards(sender, boards)
    await _resolve_threads(sender, may_resolve)
    if sender.rejections:
        raise Later(REJECTION_PAUSE**sender.rejections)
    if wait:
        raise Later(wait)


async def _show_summary(sender: PostSender, find_check: FindCheck) -> None:
    """A newer check run is no reason for an edit: while the summary reads the same, so does the older one's report."""
    page = sender.page
    report = Report(sender.ledger)
    shown = page.posts.get(SUMMARY)
    if not (shown or report.worth_a_comment):
        return
    links = {key: receipt.url for key, receipt in page.posts.items()}
    if shown and shown.digest == digest(Summary(report, links, page.linked_check).text()):
        return
    page.linked_check = await find_check()
    await sender.send(SUMMARY, Post(body=Summary(report, links, page.linked_check).text(), rewrites=True))


async def _align_boards(sender: PostSender, boards: list[Board]) -> float:
    """Make their boxes show the decisions. Returns how soon to look again, or 0."""
    listed: list[PostedComment] = []
    if any(board.receipt.threaded for board in boards):
        listed += await sender.conversation.threaded()
    if not all(board.receipt.threaded for board in boards):
        listed += await sender.conversation.comments()
    by_id = {posted.id: posted for posted in listed}
    waits = [await _align(sender, board, by_id[board.receipt.id]) for board in boards if board.receipt.id in by_id]
    return max(waits, default=0)


async def _align(sender: PostSender, board: Board, posted: PostedComment) -> float:
    receipt = board.receipt
    body = without_marker(posted.body or "")
    unheard = board.unheard(body)
    if unheard:
        wait = board.seconds_to_wait()
        if wait > 0:
            return wait
        # Said before the box is reset, so that a crash in between cannot lose it.
        notice = Post(body=str(render("decisions", "unheard", board.decision, unheard)), kind="reply", parent=board.key)
        await sender.send(f"unheard.{board.key}.{receipt.resets}", notice)
    if board.differs_from(body):
        wanted = with_marker(board.key, board.wanted_body)
        with suppress(Missing, Rejected):
            await sender.conversation.edit(posted.id, wanted, threaded=receipt.threaded)
    if unheard:
        receipt.resets += 1
    board.note_in_step()
    return 0


async def _resolve_threads(sender: PostSender, may_resolve: bool) -> None:
    """Resolve the thread of each delivered reply that closes a finding."""
    receipts = sender.page.posts
    delivered = {key: post for key, post in sender.ledger.outbox.items() if key in receipts}
    due = {key: post for key, post in delivered.items() if post.resolves and not receipts[key].resolved}
    threads = {thread for post in due.values() if (thread := sender.page.thread_of(post.parent))}
    if threads and may_resolve:
        with suppress(Denied, Rejected):
            await sender.conversation.resolve(threads)
    for key in due:
        receipts[key].resolved = True

"""Delivers a ledger's outbox and keeps its summary current. Each post leaves a receipt, so none is sent twice."""

import re
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import structlog

from app.github.errors import NOT_WRITTEN, Denied, Missing, Rejected
from app.github.shapes import PostedComment
from app.github.writes import Conversation
from app.ledger.ledger import Ledger
from app.ledger.posts import Post
from app.publish.boards import Board, live_boards
from app.publish.outbox import digest
from app.publish.report import Report
from app.rendering.render import render
from app.store.shown import Page, ShownPost
from app.store.worker import Later
from handlers.ticks import ticked_options

SUMMARY = "summary"
MARKER = re.compile(r"<!-- plan-panel:(\S+) -->")
MOST_REJECTIONS = 3
REJECTION_PAUSE = 2
log = structlog.get_logger()


def _marked(key: str, post: Post) -> Post:
    return post.model_copy(update={"body": f"<!-- plan-panel:{key} -->\n\n{post.body}"})


def without_marker(body: str) -> str:
    return MARKER.sub("", body, count=1).lstrip()


def _needs_editing(post: Post, receipt: ShownPost) -> bool:
    return post.rewrites and post.kind != "review" and receipt.digest != digest(post.body)


def _unconfirmed_receipt(post: Post, *, threaded: bool, sent_at: float = 0) -> ShownPost:
    boxes = sorted(ticked_options(post.body))
    return ShownPost(threaded=threaded, digest=digest(post.body), boxes=boxes, sent_at=sent_at)


def is_done(key: str, post: Post, page: Page) -> bool:
    """Whether a post can leave the outbox: it is on show as it should be, or GitHub keeps rejecting it."""
    if page.rejections.get(digest(key + post.body), 0) >= MOST_REJECTIONS:
        return True
    receipt = page.posts.get(key)
    if receipt is None or receipt.id is None or _needs_editing(post, receipt):
        return False
    return receipt.resolved or not post.resolves


@dataclass
class Comments:
    ledger: Ledger
    page: Page
    conversation: Conversation
    login: str
    save: Callable[[], Awaitable[None]]
    pace: Callable[[], Awaitable[None]]
    wait_out: Callable[[float], None]
    may_resolve: bool
    _rejections: int = 0

    async def show(self) -> None:
        await self._confirm_unknown()
        boards = live_boards(self.ledger, self.page)  # those that are posted below need no second look
        if SUMMARY not in self.page.posts:
            await self._summary()  # first in the timeline
        for key, post in self.ledger.outbox.items():
            await self._show(key, post)
        await self._summary()
        wait = await self._align_boards(boards)
        await self._resolve_threads()
        if self._rejections:
            raise Later(REJECTION_PAUSE**self._rejections)
        if wait:
            raise Later(wait)

    async def _align_boards(self, boards: list[Board]) -> float:
        """Make their boxes show the decisions. Returns how soon to look again, or 0."""
        listed: list[PostedComment] = []
        if any(board.shown.threaded for board in boards):
            listed += await self.conversation.threaded()
        if not all(board.shown.threaded for board in boards):
            listed += await self.conversation.comments()
        bodies = {posted.id: without_marker(posted.body or "") for posted in listed}
        waits = [await self._align(board, bodies[board.shown.id]) for board in boards if board.shown.id in bodies]
        return max(waits, default=0)

    async def _align(self, board: Board, body: str) -> float:
        shown = board.shown
        if unheard := board.unheard(body):
            if (wait := board.seconds_to_wait()) > 0:
                return wait
            # Said before the box is reset, so that a crash in between cannot lose it.
            notice = str(render("decisions", "unheard", board.decision, unheard))
            await self._show(f"unheard.{board.key}.{shown.resets}", Post(body=notice, kind="reply", parent=board.key))
        if shown.id and board.differs_from(body):
            wanted = _marked(board.key, Post(body=board.wanted_body))
            with suppress(Missing, Rejected):
                await self.conversation.edit(shown.id, wanted.body, threaded=shown.threaded)
        if unheard:
            shown.resets += 1
        board.note_in_step()
        return 0

    async def _summary(self) -> None:
        report = Report(self.ledger, {key: shown.url for key, shown in self.page.posts.items()})
        if SUMMARY in self.page.posts or report.worth_a_comment:
            await self._show(SUMMARY, Post(body=report.summary(), rewrites=True))

    async def _show(self, key: str, post: Post) -> None:
        """A text that GitHub rejects is offered a few more times, and holds up no other."""
        name = digest(key + post.body)
        rejections = self.page.rejections.get(name, 0)
        try:
            if rejections < MOST_REJECTIONS:
                await self._write(key, post)
        except Rejected:
            log.warning("GitHub rejected a comment", post=key)
            self.page.rejections[name] = self._rejections = rejections + 1

    async def _write(self, key: str, post: Post) -> None:
        shown = self.page.posts.get(key)
        if shown is None:
            await self._create(key, post)
        elif shown.id and _needs_editing(post, shown):
            shown.digest = ""
            await self.save()
            try:
                await self.conversation.edit(shown.id, _marked(key, post).body, threaded=shown.threaded)
            except Missing:
                if key == SUMMARY:
                    return await self._create(key, post)
            shown.digest = digest(post.body)
            await self.save()
        return None

    async def _create(self, key: str, post: Post) -> None:
        await self.pace()
        if post.kind == "review":
            return await self._create_review(key, post)
        marked = _marked(key, post)
        thread = post.thread or self.page.thread_of(post.parent)
        # Each way of posting falls back to a plainer one: the lines, the file or the thread may be gone by now.
        ways: list[Callable[[], Awaitable[PostedComment]]] = []
        if post.kind == "thread" and post.lines:
            ways.append(lambda: self.conversation.thread(marked))
        if post.kind == "thread":
            ways.append(lambda: self.conversation.thread(marked.model_copy(update={"lines": None})))
        if post.kind == "reply" and thread:
            ways.append(lambda: self.conversation.reply(thread, marked.body))
        for way in ways:
            with suppress(Rejected, Missing):
                return await self._send(key, post, way, threaded=True)
        return await self._send(key, post, lambda: self.conversation.comment(marked.body), threaded=False)

    async def _send(
        self, key: str, post: Post, send: Callable[[], Awaitable[PostedComment]], *, threaded: bool
    ) -> None:
        shown = _unconfirmed_receipt(post, threaded=threaded, sent_at=time.time())
        self.page.posts[key] = shown
        await self.save()
        try:
            posted = await send()
        except NOT_WRITTEN:
            del self.page.posts[key]
            raise
        shown.id, shown.url, shown.sent_at = posted.id, posted.url, 0
        await self.save()

    async def _create_review(self, key: str, post: Post) -> None:
        unposted = {name: each for name, each in self.ledger.outbox.items() if name not in self.page.posts}
        threads = {name: each for name, each in unposted.items() if each.parent == key and each.lines}
        for name, thread in threads.items():
            self.page.posts[name] = _unconfirmed_receipt(thread, threaded=True)
        marked, inline = _marked(key, post), [_marked(name, thread) for name, thread in threads.items()]
        try:
            await self._send(key, post, lambda: self.conversation.review(marked, inline), threaded=False)
        except Rejected:
            # One line that has left the diff fails them all; so does a commit that was force-pushed away.
            for name in threads:
                del self.page.posts[name]
            marked.commit = self.ledger.head
            await self._send(key, post, lambda: self.conversation.review(marked, []), threaded=False)
        else:
            if threads:
                self._recognise(await self.conversation.threaded(self.page.posts[key].id))
                await self.save()

    async def _confirm_unknown(self) -> None:
        unknown = {key: shown for key, shown in self.page.posts.items() if shown.id is None}
        reviews = {key for key in unknown if key in self.ledger.outbox and self.ledger.outbox[key].kind == "review"}
        if reviews:
            self._recognise(await self.conversation.reviews())
        if any(shown.threaded for shown in unknown.values()):
            self._recognise(await self.conversation.threaded())
        if any(not shown.threaded and key not in reviews for key, shown in unknown.items()):
            self._recognise(await self.conversation.comments())
        self.wait_out(max((shown.sent_at for shown in unknown.values()), default=0))
        self.page.posts = {key: shown for key, shown in self.page.posts.items() if shown.id}

    def _recognise(self, found: Sequence[PostedComment]) -> None:
        """Anyone can type our marker, so the author counts too. A writer can also edit one of our comments."""
        for posted in found:
            marker = MARKER.match(posted.body or "")
            shown = self.page.posts.get(marker[1]) if marker and posted.author == self.login else None
            if shown and shown.id is None and self.page.key_of(posted.id) is None:
                shown.id, shown.url, shown.sent_at = posted.id, posted.url, 0

    async def _resolve_threads(self) -> None:
        unresolved = {key for key, shown in self.page.posts.items() if not shown.resolved}
        due = [key for key, post in self.ledger.outbox.items() if post.resolves and key in unresolved]
        parents = [self.page.posts.get(self.ledger.outbox[key].parent) for key in due]
        if due and self.may_resolve:
            with suppress(Denied, Rejected):
                await self.conversation.resolve({parent.id for parent in parents if parent and parent.id})
        for key in due:
            self.page.posts[key].resolved = True

"""Sends posts to GitHub, each exactly once.

A receipt is saved before each write, and gets the comment's id afterwards. A receipt with no id means that the outcome
is unknown, so the post is looked for on GitHub, by the marker in its text, before it is sent again.
"""

import re
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import structlog

from app.github.errors import NOT_WRITTEN, Missing, Rejected
from app.github.shapes import PostedComment
from app.github.writes import Conversation
from app.ledger.ledger import Ledger
from app.ledger.posts import Post
from app.publish.outbox import digest
from app.store.shown import Page, ShownPost
from handlers.ticks import ticked_options

SUMMARY = "summary"  # the key of the summary comment
MARKER = re.compile(r"<!-- plan-panel:(\S+) -->")
MOST_REJECTIONS = 3
Write = Callable[[], Awaitable[PostedComment]]
log = structlog.get_logger()


def with_marker(key: str, body: str) -> str:
    return f"<!-- plan-panel:{key} -->\n\n{body}"


def without_marker(body: str) -> str:
    return MARKER.sub("", body, count=1).lstrip()


def done_posts(ledger: Ledger, page: Page) -> dict[str, Post]:
    """The posts that can leave the outbox: they are on show as they should be, or GitHub keeps rejecting them."""
    return {key: post for key, post in ledger.outbox.items() if _is_done(key, post, page)}


def _is_done(key: str, post: Post, page: Page) -> bool:
    if page.rejections.get(_text_id(key, post), 0) >= MOST_REJECTIONS:
        return True
    receipt = page.posts.get(key)
    if receipt is None or receipt.id is None or _needs_editing(post, receipt):
        return False
    return receipt.resolved or not post.resolves


def _text_id(key: str, post: Post) -> str:
    return digest(key + post.body)


def _marked(key: str, post: Post) -> Post:
    return post.model_copy(update={"body": with_marker(key, post.body)})


def _needs_editing(post: Post, receipt: ShownPost) -> bool:
    return post.rewrites and post.kind != "review" and receipt.digest != digest(post.body)


def _unconfirmed_receipt(post: Post, *, threaded: bool, sent_at: float = 0) -> ShownPost:
    boxes = sorted(ticked_options(post.body))
    return ShownPost(threaded=threaded, digest=digest(post.body), boxes=boxes, sent_at=sent_at)


def _confirm(receipt: ShownPost, posted: PostedComment) -> None:
    receipt.id = posted.id
    receipt.url = posted.url
    receipt.sent_at = 0


@dataclass
class PostSender:
    ledger: Ledger
    page: Page
    conversation: Conversation
    login: str  # the App's own
    save_receipts: Callable[[], Awaitable[None]]
    pace: Callable[[], Awaitable[None]]  # raises Later if the installation has posted too much
    wait_out: Callable[[float], None]  # raises Later if a write sent at that time may still arrive
    rejections: int = 0  # how often GitHub has rejected the text that it last rejected here

    async def send(self, key: str, post: Post) -> None:
        """Create or edit a post. A text that GitHub rejects is offered a few more times, and holds up no other."""
        text_id = _text_id(key, post)
        rejections = self.page.rejections.get(text_id, 0)
        if rejections >= MOST_REJECTIONS:
            return
        receipt = self.page.posts.get(key)
        try:
            if receipt is None:
                await self._create(key, post)
            elif receipt.id and _needs_editing(post, receipt):
                await self._edit(key, post, receipt, receipt.id)
        except Rejected:
            log.warning("GitHub rejected a comment", post=key)
            self.rejections = rejections + 1
            self.page.rejections[text_id] = self.rejections

    async def settle_unknown(self) -> None:
        """Look on GitHub for each post whose outcome is unknown. One that is not there loses its receipt."""
        unknown = {key: receipt for key, receipt in self.page.posts.items() if receipt.id is None}
        reviews = {key for key, post in self.ledger.outbox.items() if key in unknown and post.kind == "review"}
        if reviews:
            self._recognise(await self.conversation.reviews())
        if any(receipt.threaded for receipt in unknown.values()):
            self._recognise(await self.conversation.threaded())
        if any(not receipt.threaded and key not in reviews for key, receipt in unknown.items()):
            self._recognise(await self.conversation.comments())
        self.wait_out(max((receipt.sent_at for receipt in unknown.values()), default=0))
        self.page.posts = {key: receipt for key, receipt in self.page.posts.items() if receipt.id}

    async def _edit(self, key: str, post: Post, receipt: ShownPost, comment_id: int) -> None:
        receipt.digest = ""  # unknown until GitHub answers
        await self.save_receipts()
        try:
            await self.conversation.edit(comment_id, with_marker(key, post.body), threaded=receipt.threaded)
        except Missing:
            if key == SUMMARY:
                await self._create(key, post)
                return
        receipt.digest = digest(post.body)
        await self.save_receipts()

    async def _create(self, key: str, post: Post) -> None:
        await self.pace()
        if post.kind == "review":
            await self._create_review(key, post)
            return
        marked = _marked(key, post)
        for write in self._threaded_writes(marked):
            with suppress(Rejected, Missing):
                await self._write(key, post, write, threaded=True)
                return
        await self._write(key, post, lambda: self.conversation.comment(marked.body), threaded=False)

    def _threaded_writes(self, post: Post) -> list[Write]:
        """The ways to put a post in a thread, best first. Its lines, its file or its thread may be gone by now."""
        writes: list[Write] = []
        if post.kind == "thread" and post.lines:
            writes.append(lambda: self.conversation.thread(post))
        if post.kind == "thread":
            writes.append(lambda: self.conversation.thread(post.model_copy(update={"lines": None})))
        thread = post.thread or self.page.thread_of(post.parent)
        if post.kind == "reply" and thread:
            writes.append(lambda: self.conversation.reply(thread, post.body))
        return writes

    async def _create_review(self, key: str, post: Post) -> None:
        """Send a review and its threads in one request."""
        threads = self._unsent_threads(key)
        for thread_key, thread in threads.items():
            self.page.posts[thread_key] = _unconfirmed_receipt(thread, threaded=True)
        review = _marked(key, post)
        inline = [_marked(thread_key, thread) for thread_key, thread in threads.items()]
        try:
            await self._write(key, post, lambda: self.conversation.review(review, inline), threaded=False)
        except Rejected:
            # One line that has left the diff fails them all; so does a commit that was force-pushed away.
            for thread_key in threads:
                del self.page.posts[thread_key]
            review.commit = self.ledger.head
            await self._write(key, post, lambda: self.conversation.review(review, []), threaded=False)
            return
        if threads:
            self._recognise(await self.conversation.threaded(self.page.posts[key].id))
            await self.save_receipts()

    def _unsent_threads(self, review: str) -> Mapping[str, Post]:
        waiting = self.ledger.outbox.items()
        return {
            key: post for key, post in waiting if post.parent == review and post.lines and key not in self.page.posts
        }

    async def _write(self, key: str, post: Post, write: Write, *, threaded: bool) -> None:
        receipt = _unconfirmed_receipt(post, threaded=threaded, sent_at=time.time())
        self.page.posts[key] = receipt
        await self.save_receipts()
        try:
            posted = await write()
        except NOT_WRITTEN:
            del self.page.posts[key]
            raise
        _confirm(receipt, posted)
        await self.save_receipts()

    def _recognise(self, found: Sequence[PostedComment]) -> None:
        """Confirm the receipts of the posts that are among these comments.

        Anyone can type our marker, so the author counts too. A writer can also put it in another comment of ours.
        """
        for posted in found:
            marker = MARKER.match(posted.body or "")
            if marker is None or posted.author != self.login:
                continue
            receipt = self.page.posts.get(marker[1])
            if receipt and receipt.id is None and self.page.key_of(posted.id) is None:
                _confirm(receipt, posted)

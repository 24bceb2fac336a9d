"""Brings a pull request's comments in line with its ledger, and posts nothing twice."""

import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from app.github.errors import Denied, Missing, Rejected
from app.github.shapes import Posted
from app.github.writes import Conversation
from app.ledger.ledger import Ledger
from app.ledger.posts import Post
from app.publish.checks import digest
from app.publish.report import Report
from app.store.shown import Page, ShownPost

SUMMARY = "summary"
MARKER = re.compile(r"<!-- plan-panel:(\S+) -->")


def _marked(key: str, post: Post) -> Post:
    return post.model_copy(update={"body": f"<!-- plan-panel:{key} -->\n\n{post.body}"})


@dataclass
class Comments:
    ledger: Ledger
    page: Page
    conversation: Conversation
    login: str
    save: Callable[[], Awaitable[None]]
    pace: Callable[[], Awaitable[None]]
    may_resolve: bool

    async def show(self) -> None:
        await self._confirm_unknown()
        if SUMMARY not in self.page.posts:
            await self._summary()  # first in the timeline
        for key, post in self.ledger.posts.items():
            await self._show(key, post)
        await self._summary()
        await self._resolve_threads()

    async def _summary(self) -> None:
        report = Report(self.ledger, {key: shown.url for key, shown in self.page.posts.items()})
        if SUMMARY in self.page.posts or report.worth_a_comment:
            await self._show(SUMMARY, Post(body=report.summary()))

    async def _show(self, key: str, post: Post) -> None:
        shown = self.page.posts.get(key)
        if shown is None:
            await self._create(key, post)
        elif shown.id and shown.digest != digest(post.body) and post.kind != "review":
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
        parent = self.page.posts.get(post.parent)
        thread = post.thread or (parent.id if parent and parent.threaded else None)
        # Each way of posting falls back to a plainer one: the lines, the file or the thread may be gone by now.
        ways: list[Callable[[], Awaitable[Posted]]] = []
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

    async def _send(self, key: str, post: Post, send: Callable[[], Awaitable[Posted]], *, threaded: bool) -> None:
        self.page.posts[key] = shown = ShownPost(threaded=threaded, digest=digest(post.body))
        await self.save()
        posted = await send()
        shown.id, shown.url = posted.id, posted.url
        await self.save()

    async def _create_review(self, key: str, post: Post) -> None:
        threads = {name: each for name, each in self.ledger.posts.items() if each.parent == key and each.lines}
        for name, thread in threads.items():
            self.page.posts[name] = ShownPost(threaded=True, digest=digest(thread.body))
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
        reviews = {key for key in unknown if key != SUMMARY and self.ledger.posts[key].kind == "review"}
        if reviews:
            self._recognise(await self.conversation.reviews())
        if any(shown.threaded for shown in unknown.values()):
            self._recognise(await self.conversation.threaded())
        if any(not shown.threaded and key not in reviews for key, shown in unknown.items()):
            self._recognise(await self.conversation.comments())
        self.page.posts = {key: shown for key, shown in self.page.posts.items() if shown.id}

    def _recognise(self, found: Sequence[Posted]) -> None:
        """Anyone can type our marker, so the author counts too."""
        for posted in found:
            marker = MARKER.match(posted.body or "")
            shown = self.page.posts.get(marker[1]) if marker and posted.author == self.login else None
            if shown and shown.id is None:
                shown.id, shown.url = posted.id, posted.url

    async def _resolve_threads(self) -> None:
        due = [key for key, post in self.ledger.posts.items() if post.resolves and not self.page.posts[key].resolved]
        parents = [self.page.posts.get(self.ledger.posts[key].parent) for key in due]
        if due and self.may_resolve:
            with suppress(Denied, Rejected):
                await self.conversation.resolve({parent.id for parent in parents if parent and parent.id})
        for key in due:
            self.page.posts[key].resolved = True

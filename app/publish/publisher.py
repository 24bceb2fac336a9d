"""Makes a pull request show what its ledger says. Publishing again changes nothing."""

import asyncio
import random
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from functools import partial

import structlog

from app.github.app import App
from app.github.client import RepoClient
from app.github.errors import Denied, PostingTooFast, Unauthorized
from app.github.issues import IssueConversation
from app.github.writes import Conversation
from app.ledger.ledger import Address, Ledger
from app.ledger.posts import Post
from app.publish import finalize_check, outbox
from app.publish.checks import CHECK_NAME, Checks
from app.publish.comments import FindCheck, show_comments
from app.publish.sender import PostSender, done_posts
from app.store.ledgers import publish_job
from app.store.locks import Lease
from app.store.shown import Page
from app.store.store import Store
from app.store.worker import Later

log = structlog.get_logger()


@dataclass(frozen=True)
class Publisher:
    store: Store
    app: App
    client: RepoClient
    address: Address
    writes_per_minute: int

    async def publish(self, *, new_check: bool = False) -> None:
        """Show the ledger's checks and summary, and deliver its outbox."""
        store = self.store
        address = self.address
        async with self._lock() as lease:
            revision = await store.ledgers.revision(address)
            ledger, page = await asyncio.gather(store.ledgers.load(address), store.shown.page(address))
            if not ledger.head:
                await store.ledgers.finished(address, revision)
                return
            checks = asyncio.create_task(self._show_checks(lease, ledger, page, new_check))
            # Neither half may be abandoned in mid-write because the other failed.
            results = await asyncio.gather(
                checks,
                self._show_comments(lease, ledger, page, partial(self._written_check, checks, ledger.head)),
                return_exceptions=True,
            )
            await store.shown.save_page(lease, address, page)
            revision = await self._empty_outbox(ledger, page) or revision
        for half, result in zip(("checks", "comments"), results, strict=True):
            if isinstance(result, Later):
                # A job of its own waits, so that this one need not read the pull request all over again.
                alarm = f"{address.repo.id}:{address.key}:{half}"
                await store.queue.set_alarm(alarm, publish_job(address, result.seconds))
            elif isinstance(result, BaseException):
                raise result
        if not (ledger.runs or any(results)):
            await store.ledgers.finished(address, revision)

    def _lock(self) -> AbstractAsyncContextManager[Lease]:
        return self.store.locks.hold(f"pull:{self.address.repo.id}:{self.address.key}")

    async def _empty_outbox(self, published: Ledger, page: Page) -> bytes | None:
        """Remove what is delivered. Returns the new revision, if it holds nothing else that is yet to be published."""
        done = done_posts(published, page)
        if not done:
            return None
        ledgers = self.store.ledgers
        await ledgers.update(self.address, lambda ledger: outbox.remove(ledger, done))
        outbox.remove(published, done)
        revision = await ledgers.revision(self.address)
        current = await ledgers.load(self.address)
        return revision if current.model_dump() == published.model_dump() else None

    async def repair(self, comment_id: int, undo: Callable[[str, Ledger, Page], Post | None]) -> None:
        """Put a comment of ours right, in the way that `undo` finds, and publish."""
        store = self.store
        address = self.address
        async with self._lock() as lease:
            ledger, page = await asyncio.gather(store.ledgers.load(address), store.shown.page(address))
            if key := page.key_of(comment_id):
                # The post goes in before its receipt changes, so that a crash in between loses nothing.
                if post := undo(key, ledger, page):
                    await store.ledgers.update(address, lambda ledger: outbox.add_again(ledger, key, post))
                await store.shown.save_page(lease, address, page)
        await self.publish()

    async def publish_bare_gate(self) -> None:
        """Show the gate's conclusion and nothing else."""
        ledger = await self.store.ledgers.load(self.address)
        if not ledger.address.is_issue:
            await Checks(self.store, self.client, self.address).show_bare_gate(ledger.head)

    async def _show_checks(self, lease: Lease, ledger: Ledger, page: Page, new_check: bool) -> None:
        if ledger.address.is_issue:
            return
        checks = Checks(self.store, self.client, self.address)
        finalizing = ledger.finalizing
        left_behind = [head for head in page.heads if head != ledger.head]
        if ledger.head not in page.heads:
            # Noted before the check is written, so that no commit is left with one in progress.
            page.heads.append(ledger.head)
            await self.store.shown.save_page(lease, self.address, page)
        await checks.show_gate(ledger.head, anew=new_check)
        for head in left_behind:
            await checks.show_gate(head)
            if finalizing:
                await checks.end(head, finalize_check.NAME, closed=False)
            page.heads.remove(head)
        reviewing = any(map(ledger.reviewing, ledger.files))
        if page.since is None or (page.fingerprint != ledger.fingerprint and not reviewing):
            page.fingerprint = ledger.fingerprint
            page.since = self.client.clock
        if finalizing:
            check = finalize_check.check_of(finalizing)
            if check.conclusion or (ledger.open and finalizing.head == ledger.head):
                await checks.show(finalizing.head, finalize_check.NAME, check)
            else:
                await checks.end(finalizing.head, finalize_check.NAME, closed=not ledger.open)

    async def _written_check(self, writing: asyncio.Task[None], head: str) -> int | None:
        """The id of the gate's check run, once `writing` has ended. None if it may not show this result."""
        await asyncio.wait([writing])
        if self.address.is_issue or writing.exception():
            return None
        shown = await self.store.shown.check(self.address.repo.id, head, CHECK_NAME)
        return shown.id if shown and shown.digest else None

    async def _show_comments(self, lease: Lease, ledger: Ledger, page: Page, find_check: FindCheck) -> None:
        if ledger.silent:
            return
        repo = self.address.repo
        posting = f"writes:{repo.installation}"
        conversation = IssueConversation if ledger.address.is_issue else Conversation
        sender = PostSender(
            ledger,
            page,
            conversation(self.client, self.address.number),
            login=(await self.app.identity()).login,
            save_receipts=lambda: self.store.shown.save_page(lease, self.address, page),
            pace=lambda: self.store.locks.pace(posting, self.writes_per_minute),
            wait_out=lease.wait_out,
        )
        token = await self.app.token(repo.installation, repo.id)
        try:
            await show_comments(sender, find_check, may_resolve=token.permissions.get("contents") == "write")
        except PostingTooFast as limit:
            log.warning("comments are throttled", seconds=limit.seconds)
            await self.store.locks.pause(posting, limit.seconds)
            raise Later(limit.seconds + random.random()) from None
        except Unauthorized:
            raise
        except Denied as refusal:  # locked since it was last read: the check still holds the report
            log.warning("may not comment", reason=str(refusal))

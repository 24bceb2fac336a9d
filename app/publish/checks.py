"""Puts a check on a commit. The gate is worked out inside the commit's lock, over every pull request at it."""

import time
from contextlib import AbstractAsyncContextManager
from uuid import uuid4

from app.github import writes
from app.github.client import RepoClient
from app.github.errors import NOT_WRITTEN
from app.github.pulls import check_runs
from app.ledger import gate
from app.ledger.causes import Cause
from app.ledger.ledger import Address, Ledger
from app.ledger.posts import Check
from app.publish.outbox import digest
from app.publish.report import Report
from app.rendering.render import render
from app.store.locks import Lease
from app.store.shown import ShownCheck
from app.store.store import Store

CHECK_NAME = "Plan Panel"


def _worst(live: list[Ledger]) -> Ledger:
    """The ledger with the worst conclusion. Among equals, one with plans has more to report."""
    return min(live, key=lambda each: (gate.WORST_FIRST.index(gate.conclusion(each)), not each.files))


class Checks:
    def __init__(self, store: Store, client: RepoClient, address: Address) -> None:
        self._store = store
        self._client = client
        self._address = address
        self._repo = address.repo.id

    def _lock(self, head: str) -> AbstractAsyncContextManager[Lease]:
        return self._store.locks.hold(f"head:{self._repo}:{head}")

    async def show_gate(self, head: str, *, anew: bool = False) -> None:
        """Show the gate of the open pull requests at a commit. `anew` asks for a new check run, as Re-run does."""
        async with self._lock(head) as lease:
            ledgers = await self._store.ledgers.at_head(self._repo, head)
            if live := [ledger for ledger in ledgers if ledger.open]:
                worst = _worst(live)
                await self._show(lease, head, CHECK_NAME, Report(worst).check(), worst.address.number, anew)
            else:
                await self._end(lease, head, CHECK_NAME, closed=bool(ledgers))

    async def end(self, head: str, name: str, *, closed: bool) -> None:
        async with self._lock(head) as lease:
            await self._end(lease, head, name, closed)

    async def _end(self, lease: Lease, head: str, name: str, closed: bool) -> None:
        """Cancel the check if it may still be in progress."""
        shown = await self._store.shown.check(self._repo, head, name)
        if shown is None:
            return
        # If the last write was never answered, it may have finished the check, and let the merge through.
        on_github = shown if shown.digest else await self._look_up(head, name, shown.external_id)
        if not (on_github and on_github.conclusion):
            title = str(render("report", "ended_title", closed))
            report = str(render("report", "ended"))
            ended = Check(conclusion="cancelled", title=title, report=report)
            await self._show(lease, head, name, ended, self._address.number, anew=False)

    async def show_bare_gate(self, head: str) -> None:
        """Show the conclusion alone, for when the report cannot be written or GitHub will not take it."""
        async with self._lock(head) as lease:
            live = [ledger for ledger in await self._store.ledgers.at_head(self._repo, head) if ledger.open]
            if not live:
                return
            worst = _worst(live)
            conclusion = gate.conclusion(worst)
            shown = await self._store.shown.check(self._repo, head, CHECK_NAME)
            if shown and shown.digest and shown.conclusion == conclusion:
                return
            report = str(render("causes", "explain", Cause(kind="fault"), may_override=conclusion in gate.BLOCKING))
            bare = Check(conclusion=conclusion, title=Report(worst).label, report=report)
            await self._show(lease, head, CHECK_NAME, bare, worst.address.number, anew=False)

    async def show(self, head: str, name: str, check: Check) -> None:
        async with self._lock(head) as lease:
            await self._show(lease, head, name, check, self._address.number, anew=False)

    async def _show(self, lease: Lease, head: str, name: str, check: Check, number: int, anew: bool) -> None:
        wanted = digest(check.model_dump_json())
        shown = await self._store.shown.check(self._repo, head, name)
        if shown and shown.digest == wanted and not anew:
            return
        if shown and not shown.digest:  # the last write was never answered
            sent_at = shown.sent_at
            shown = await self._look_up(head, name, shown.external_id)
            if shown is None:
                lease.wait_out(sent_at)
        # Reopening a finished check run is unreliable, and the newest of a name wins.
        if shown is None or (shown.conclusion and (anew or shown.conclusion != check.conclusion)):
            shown = ShownCheck(external_id=f"{number}:{uuid4().hex[:12]}", sent_at=time.time())
        shown.digest = ""
        await self._store.shown.save_check(lease, self._repo, head, name, shown)
        try:
            if shown.id is None:
                shown.id = await writes.create_check(self._client, name, head, shown.external_id, check, number)
            else:
                await writes.update_check(self._client, shown.id, check)
        except NOT_WRITTEN:
            shown.sent_at = 0
            await self._store.shown.save_check(lease, self._repo, head, name, shown)
            raise
        shown.digest = wanted
        shown.conclusion = check.conclusion
        shown.sent_at = 0
        await self._store.shown.save_check(lease, self._repo, head, name, shown)

    async def _look_up(self, head: str, name: str, external_id: str) -> ShownCheck | None:
        for run in await check_runs(self._client, head, check_name=name, filter="all"):
            if run.external_id == external_id:
                return ShownCheck(external_id=external_id, id=run.id, conclusion=run.conclusion)
        return None

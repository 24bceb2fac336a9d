"""What a run works with: its code, its models and budget, a watch on whether it is wanted, and one way to end."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, TypeVar

import structlog

from app.archive import RunRecord, lessons
from app.code.snapshot import CommitTree
from app.code.tree import SearchableTree
from app.deliberation.panel import Panel, Progress, silently
from app.deliberation.setup import Setup
from app.github.remote import NoCode, fetch_code
from app.github.trees import GitHubTree
from app.jobs.budget import RunBudget, SharedBudget
from app.jobs.plan_finder import read_document
from app.jobs.pull_context import PullContext
from app.jobs.run_metrics import run_counts
from app.jobs.sharing import confirmed_setup
from app.ledger.ledger import Ledger, Spend
from app.ledger.plans import Plan
from app.ledger.runs import ReviewRequest, Run
from app.llm import Asker, InMemoryLimit, NoAnswer
from app.plans import Document
from app.publish.outbox import say
from app.pulls.records import with_records
from app.store.queue import Job

T = TypeVar("T")
Artifacts = Mapping[str, str]  # the files that are kept of a run, by name
WATCH_SECONDS = 0.5, 3  # a long run looks less often, or hundreds of them would keep the worker busy looking
log = structlog.get_logger()


class Unwanted(Exception):
    """The run was cancelled, or its plan has changed."""


class RunContext:
    """One run in a worker. It builds the run's `Panel`, and records the result once."""

    def __init__(self, pr: PullContext, run: Run) -> None:
        self.pr = pr
        self.run = run
        self.ledger = pr.ledger  # as it was when the run began
        self.spend = Spend(run=run.id, usd=0, seconds=0)  # known once the run is being finished
        self._started = time.time()
        self._askers: list[Asker] = []
        self._shared: SharedBudget | None = None
        self._revision: bytes | None = None
        self._current: Run | None = run
        self._finishing = False
        self._job = asyncio.current_task()
        self._code: CommitTree | NoCode | None = None
        self._fetching = asyncio.Lock()
        self._setup: Setup | None = None
        self._confirming = asyncio.Lock()

    @property
    def has_answers(self) -> bool:
        """Whether a model has given this run an answer, which another try would not buy again."""
        return any(call.outcome == "ok" for asker in self._askers for call in asker.calls)

    def catch_up(self) -> None:
        """Begins from the ledger as this job last wrote it, before any work. Raises Unwanted if the run has left it."""
        run = self.pr.ledger.run(self.run.id)
        if run is None:
            raise Unwanted
        self.run = run
        self.ledger = self.pr.ledger

    async def tree(self) -> GitHubTree:
        return await GitHubTree.at(self.pr.client, self.ledger.head)

    async def code(self) -> CommitTree:
        """The head commit's files, fetched once for the run and held until its job ends."""
        async with self._fetching:
            self._code = self._code or await self._fetch_code()
        if isinstance(self._code, NoCode):
            raise NoAnswer("outage", str(self._code))
        return self._code

    async def _fetch_code(self) -> CommitTree | NoCode:
        pr = self.pr
        copies = pr.service.app.copies
        try:
            code = await fetch_code(copies, str(pr.address.repo.id), pr.client, self.ledger.head)
        except NoCode as failure:
            log.warning("no code", reason=str(failure))
            return failure
        assert self._job is not None
        self._job.add_done_callback(lambda _: code.close())
        return code

    async def _confirmed_setup(self) -> Setup:
        async with self._confirming:
            self._setup = self._setup or await confirmed_setup(self.pr)
        return self._setup

    async def _code_and_records(self, setup: Setup) -> SearchableTree:
        """The head commit's files, with the central records that this repository may see."""
        app = self.pr.service.app
        reader = partial(app.reader, self.pr.address.repo.installation)
        in_use = ExitStack()
        assert self._job is not None
        self._job.add_done_callback(lambda _: in_use.close())
        try:
            return await with_records(await self.code(), setup, app.copies, reader, in_use)
        except NoCode as failure:
            raise NoAnswer("outage", str(failure)) from None

    async def document(self, plan: Plan) -> Document:
        if plan.is_file:
            tree = await self.tree()
            whole = await read_document(self.pr, tree, plan.path)
            # A run that was queued before the file became part of a larger plan is still about that file.
            grew = len(plan.files) == 1 and len(whole.files) > 1
            return await read_document(self.pr, tree, plan.path, alone=True) if grew else whole
        document = await self.pr.earlier_text(plan.path, plan.version)
        assert document is not None
        return document

    async def panel(self, path: str | None = None, progress: Progress = silently, *, with_code: bool = True) -> Panel:
        """Make a panel with its own cap on cost. With `path`, it stops asking when that plan changes."""
        pr = self.pr
        models = pr.service.models
        setup = await self._confirmed_setup()
        cap, limits = await pr.limits()
        self._shared = self._shared or SharedBudget(pr, self.run.id, limits)
        budget = RunBudget(InMemoryLimit(cap, "one run"), self._shared, lambda: self.require_wanted(path))
        forced = isinstance(self.run.request, ReviewRequest) and self.run.request.force
        asker = Asker(models, budget, pr.archive.answers, salt=self.run.id if forced else "")
        self._askers.append(asker)
        searches = with_code and setup.config.search and models.vendors
        tree = await self._code_and_records(setup) if searches else await self.tree()
        panel = setup.panel(asker, tree, cap, progress, lessons(await pr.archive.feedback()))
        return replace(panel, changed_files=self.ledger.changed_files)

    async def require_wanted(self, path: str | None = None) -> None:
        """Raise Unwanted if the run has left the ledger, or the plan at `path` has left the run."""
        ledgers = self.pr.store.ledgers
        revision = await ledgers.revision(self.pr.address)
        if revision != self._revision:
            ledger = await ledgers.load(self.pr.address)
            self._current = ledger.run(self.run.id)
            self._revision = revision
        wanted = self._current is not None and (path is None or path in self._current.plans)
        if not (wanted or self._finishing):  # finishing takes the run off the ledger too
            raise Unwanted

    async def watched(self, doing: Coroutine[Any, Any, T], path: str | None = None) -> T:
        """Await `doing`, and drop its calls in flight as soon as the work is unwanted."""
        task = asyncio.create_task(doing)
        try:
            while True:
                await asyncio.wait([task], timeout=self._watch_pause)
                if task.done():
                    return task.result()
                await self.require_wanted(path)
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    @property
    def _watch_pause(self) -> float:
        shortest, longest = WATCH_SECONDS
        return min(shortest + (time.time() - self._started) / 10, longest)

    def say(self, ledger: Ledger, body: str, name: str = "result") -> str:
        """Post a comment where the run was asked for, and return its key. Each of a run's needs its own `name`."""
        key = f"{name}.{self.run.id}"
        say(ledger, key, body, thread=self.run.request.thread)
        return key

    async def finish(
        self,
        record: Callable[[Ledger], str],
        artifacts: Artifacts | Callable[[Ledger], Artifacts] | None = None,
        follow_up: Callable[[Ledger], Sequence[Job]] | None = None,
    ) -> None:
        """End the run, in one write that changes the ledger and archives the run's report.

        `record` puts the result in the ledger and returns it in a word. It is skipped if the run is no longer wanted.
        """
        self._finishing = True
        self.spend = await self._total_spend()

        def end(ledger: Ledger) -> RunRecord:
            result = "stopped"
            if live := ledger.run(self.run.id):
                ledger.runs.remove(live)
                self.run = live  # without the plans that have changed since it began
                result = record(ledger)
            return self._report(result, artifacts(ledger) if callable(artifacts) else artifacts or {})

        report = await self.pr.update(end, follow_up)
        await self.pr.store.counters.add(run_counts(report))

    async def _total_spend(self) -> Spend:
        spent = await self.pr.store.spending.spent(self.pr.address, self.run.id)
        _, limits = await self.pr.limits()
        month_share = spent.month / limits.month if limits.month else 0
        return Spend(run=self.run.id, usd=spent.pull, seconds=time.time() - self._started, month_share=month_share)

    def _report(self, result: str, artifacts: Artifacts) -> RunRecord:
        return RunRecord(
            id=self.run.id,
            kind=self.run.kind,
            repository=self.pr.address.repo.name,
            number=self.pr.address.number,
            commit=self.ledger.head,
            sender=self.run.sender,
            started=datetime.fromtimestamp(self._started, UTC),
            seconds=self.spend.seconds,
            result=result,
            cost_usd=self.spend.usd,
            calls=[call for asker in self._askers for call in asker.calls],
            artifacts=dict(artifacts),
        )

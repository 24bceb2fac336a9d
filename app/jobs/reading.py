"""Reads a pull request afresh, and moves its ledger to what was read."""

import asyncio
import time
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime

from app.deliberation.setup import Setup
from app.github import manifest
from app.github.plan_files import files_of
from app.github.pulls import access_of, read_pull
from app.github.shapes import Pull
from app.jobs.plan_finder import Found, PlanFinder
from app.jobs.pull_context import PullContext
from app.ledger import lineage
from app.ledger.findings import Waiver
from app.ledger.ledger import Address, Ledger
from app.ledger.plans import Cause, Plan, PlanFile, Snapshot
from app.ledger.runs import ReviewRequest
from app.plans import Document
from app.publish.outbox import say
from app.pulls import coverage
from app.pulls.changed_plans import has_moved, other_paths, too_large
from app.pulls.triggers import awaited_trigger, over_plan_limit
from app.rendering.render import render
from app.store.worker import Later
from handlers.requests import Push

NEEDED = ("checks", "pull_requests", "contents")
BURST_SECONDS = 15


@dataclass
class Reading:
    pr: PullContext
    ticket: int
    pull: Pull
    setup: Setup
    at: datetime
    known: Ledger  # as it was before this reading
    covered: bool = True  # by config `branches`
    looked_in: str = ""  # what to say if there is no plan
    found: list[Found] = field(default_factory=list)
    changed_files: list[str] = field(default_factory=list)  # beside the plans, if there are any
    hold: Cause | None = None
    hold_override: Waiver | None = None  # in the merge queue: the pull request's own
    obstacle: Cause | None = None  # stops every run
    outsider: bool = False
    writers: set[str] = field(default_factory=set)  # found to have written or pushed a plan
    _in_a_burst: bool = False

    @property
    def documents(self) -> dict[str, Document]:
        return {each.file.path: each.document for each in self.found if each.document}

    @property
    def paths(self) -> set[str]:
        return {each.file.path for each in self.found}

    @property
    def authors(self) -> set[str]:
        """Those who are known so far, in lower case.

        A waiver follows the text back, so whoever first proposed it counts as an author here too.
        """
        earlier = [snapshot.author.lower() for found in self.found for snapshot in self._earlier(found)]
        return {self.pull.author.lower(), *(self.known.requesters or self.pull.requesters), *self.writers, *earlier}

    @property
    def earlier_pulls(self) -> set[int]:
        remembered = [plan.earlier_pulls for plan in [*self.known.files, *self.known.shelved.values()]]
        return set[int]().union(*remembered, *map(self._pulls_before, self.found))

    def _earlier(self, found: Found) -> list[Snapshot]:
        """Of the pull requests that were opened before this one, or had the text before it."""
        plan = self.known.plans.get(found.file.path)
        seen_here = (plan.seen_at if plan and plan.version == found.version else None) or self.at
        return [
            each
            for each in found.snapshots
            if each.number < self.pull.number or (each.plan.seen_at and each.plan.seen_at < seen_here)
        ]

    def _pulls_before(self, found: Found) -> set[int]:
        numbers = {number for each in self._earlier(found) for number in (each.number, *each.plan.earlier_pulls)}
        return numbers - {self.pull.number}

    def apply(self, ledger: Ledger) -> None:
        if self.ticket < ledger.reading:
            return
        pull, address, config = self.pull, self.pr.address, self.setup.config
        first, before = not ledger.head, ledger.fingerprint
        repo = address.repo.model_copy(update={"name": pull.repo_name})
        ledger.address, ledger.reading = address.model_copy(update={"repo": repo}), self.ticket
        ledger.url, ledger.author, ledger.open = pull.repo_url, pull.author, pull.state == "open"
        ledger.requesters = ledger.requesters or pull.requesters
        ledger.silent = bool(address.queue_commit) or pull.locked
        if not ledger.open:
            for plan in filter(ledger.reviewing, ledger.plans.values()):
                plan.cause = self.obstacle
            ledger.head, ledger.runs = ledger.head or pull.head, []
            return
        ledger.head, ledger.hold, ledger.advisory = pull.head, self.hold, config.gate == "advisory"
        if self.hold_override:
            ledger.hold_override = self.hold_override.model_copy(update={"version": pull.head})
        elif ledger.hold_override and ledger.hold_override.version != pull.head:
            ledger.hold_override = None
        ledger.looked_in = self.looked_in
        ledger.changed_files = self.changed_files
        running = list(ledger.runs)
        if self.hold is None:
            self._place_plans(ledger)
        for run in running:
            if run.kind != "review" and ledger.run(run.id) is None:
                say(ledger, f"superseded.{run.id}", render("replies", "superseded", run.kind))
        if ledger.fingerprint != before:
            self._in_a_burst = time.time() - ledger.changed_at < BURST_SECONDS
            ledger.changed_at, ledger.edited = time.time(), not first

    def _place_plans(self, ledger: Ledger) -> None:
        present = self.paths
        for plan in ledger.files:
            if plan.path not in present:
                ledger.shelved[plan.path] = ledger.plans.pop(plan.path)
                lineage.drop_from_runs(ledger, plan.path)
        for found in self.found:
            plan = self._plan_for(ledger, found)
            plan.files = [PlanFile(path=plan.path, blob=found.blob, hunks=found.file.hunks)]
            plan.followed = found.followed
            plan.terms, plan.precedents = self.setup.terms(plan.path), found.precedents
            baseline = found.baseline.digest if found.baseline else None
            if baseline != plan.baseline and plan.baseline is not None:
                plan.override = None  # it vouched for another edit
                lineage.drop_from_runs(ledger, plan.path)
            plan.baseline = baseline
            plan.earlier_pulls |= self._pulls_before(found)
            lineage.advance(ledger, plan, found.version)
            lineage.inherit(ledger, plan, found.snapshots)
            if found.document:
                lineage.follow(ledger, plan, found.document)
            else:
                plan.cause = Cause(kind="unreadable", detail=found.problem)
            plan.seen_at = plan.seen_at or self.at

    def _plan_for(self, ledger: Ledger, found: Found) -> Plan:
        path = found.file.path
        if path not in ledger.plans or not ledger.plans[path].is_file:
            lineage.drop_from_runs(ledger, path)
            plan = ledger.shelved.pop(found.moved_from or path, None) or Plan(path=path, version=found.version)
            for decision in ledger.decisions_on(plan):
                decision.path = path
            ledger.plans[path], plan.path = plan, path
        return ledger.plans[path]

    def _reason_to_wait(self, ledger: Ledger) -> Cause | None:
        if self.obstacle or ledger.address.queue_commit:
            return self.obstacle
        if self.outsider and not ledger.approved_by:
            return Cause(kind="maintainer")
        if ledger.paused_by:
            return Cause(kind="paused", detail=ledger.paused_by)
        if self.pull.draft:
            return Cause(kind="draft")
        return awaited_trigger(self.setup.config, self.pull)

    def schedule(self, ledger: Ledger, *, retry: bool) -> None:
        """Start the automatic review of whatever lacks one, or say why not. `retry` also takes up failed ones."""
        if self.ticket < ledger.reading or not ledger.open or ledger.hold:
            return
        documents = self.documents
        due = [
            plan
            for plan in ledger.files
            if plan.path in documents
            and not (plan.reviewed or plan.exempt or plan.overridden or ledger.reviewing(plan))
            and not (plan.cause and (plan.cause.needs_asking or (plan.cause.needs_a_new_event and not retry)))
        ]
        cause = self._reason_to_wait(ledger) or self._too_many(ledger, due)
        for plan in due:
            # A review that an outage or the budget cut short needs no second invitation.
            interrupted = plan.cause and plan.cause.passes_by_itself
            plan.cause = None if interrupted and cause and cause.lifted_by_asking else cause
        if starting := [plan for plan in due if plan.cause is None]:
            delay = self.pr.settings.settle_seconds if self._in_a_burst else 0
            ledger.start_run(ReviewRequest(), plans=starting, delay=delay)

    def _too_many(self, ledger: Ledger, due: list[Plan]) -> Cause | None:
        if ledger.address.queue_commit:
            return None
        documents = self.documents
        texts = [(plan, documents[plan.path]) for plan in due]
        return over_plan_limit(texts, self.pr.settings.max_plans, self.pr.service.models)


async def read(pr: PullContext, named: Collection[str] = ()) -> Reading:
    """`named` are files that someone asked to have treated as plans."""
    address, client = pr.address, pr.client
    ticket, lacking = await asyncio.gather(pr.store.ledgers.ticket(address), _lacking(pr))
    setup_read = pr.setup() if "contents" in lacking else pr.fresh_setup()
    pull, setup, known = await asyncio.gather(read_pull(client, address.number), setup_read, pr.load())
    if address.queue_commit:
        pull = _as_queued(pull, address)
    reading = Reading(pr, ticket, pull, setup, client.clock, known, looked_in=coverage.where_plans_are(setup))
    if pull.state == "open":
        await _apply_branches(reading, may_read="contents" not in lacking)
    reading.obstacle = _obstacle(pr, pull, reading.setup, lacking)
    if pull.state != "open" or not reading.covered:
        return reading

    finder = PlanFinder(pr, pull, setup, known)
    files = await files_of(client, pull, in_queue=bool(address.queue_commit))
    plan_files = finder.plan_files(files or [], named)
    if cause := too_large(files, plan_files):
        reading.hold = cause
        if address.queue_commit and (origin := await pr.store.ledgers.find(address.repo.id, str(address.number))):
            reading.hold_override = origin.hold_override
    elif "contents" in lacking and plan_files:
        reading.hold = reading.obstacle
    else:
        reading.found, _ = await asyncio.gather(finder.find(files or [], plan_files), _confirm_unmoved(pr, pull))
    if reading.found:
        reading.changed_files = other_paths(files or [], reading.paths)
    if reading.found and pull.from_fork and not known.approved_by:
        reading.outsider = not (await access_of(client, pull.author)).writes
    if not (reading.found or reading.hold or "contents" in lacking):
        reading.looked_in = await coverage.unmatched_note(client, setup, pull, files or []) + reading.looked_in
    return reading


def _as_queued(pull: Pull, address: Address) -> Pull:
    commits = {"head": address.queue_commit, "base": address.queue_base}
    return pull.model_copy(update=commits | {"stack_base_ref": address.queue_branch or pull.trunk, "locked": False})


async def _apply_branches(reading: Reading, *, may_read: bool) -> None:
    """Leaves the pull request out if config `branches` does. If that looks like a slip, the config counts as broken."""
    pr, setup = reading.pr, reading.setup
    default_branch = pr.address.repo.default_branch
    branch = await coverage.check_branch(pr.client, setup.config, reading.pull.trunk, default_branch, may_read=may_read)
    if branch.mistake:
        reading.setup = replace(setup, problem=setup.problem or branch.mistake)
        reading.looked_in = coverage.where_plans_are(reading.setup)
    elif branch.left_out:
        reading.covered = False
        reading.looked_in = branch.left_out


async def refresh(pr: PullContext, push: Push | None = None) -> None:
    reading = await read(pr)

    def change(ledger: Ledger) -> None:
        if push and push.who != reading.pull.author and push not in ledger.pushes:
            ledger.pushes.append(push)
        reading.apply(ledger)
        reading.schedule(ledger, retry=True)

    await pr.update(change)


async def _lacking(pr: PullContext) -> list[str]:
    """A token knows only the permissions that there were when it was made, so a lack is checked with a new one."""
    lacking = manifest.lacking(await pr.permissions(), NEEDED)
    return lacking and manifest.lacking(await pr.permissions(fresh=True), NEEDED)


def _obstacle(pr: PullContext, pull: Pull, setup: Setup, lacking: list[str]) -> Cause | None:
    if pull.state != "open":
        return Cause(kind="closed")
    if lacking:
        return Cause(kind="permission", detail=", ".join(f"`{name}: {manifest.PERMISSIONS[name]}`" for name in lacking))
    if pull.locked:
        return Cause(kind="locked")
    if setup.problem:
        return Cause(kind="config", detail=setup.problem)
    return None if pr.service.models.vendors else Cause(kind="no_model")


async def _confirm_unmoved(pr: PullContext, pull: Pull) -> None:
    """The list of files names no commit, so it is this head's only if the head is the same afterwards."""
    if not pr.address.queue_commit and await has_moved(pr.client, pull):
        raise Later(0.1)

"""The record of one pull request."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict

from app.ledger.causes import Cause
from app.ledger.consultation import Consultation
from app.ledger.decisions import Decision
from app.ledger.finalizing import Finalizing, PlanReference
from app.ledger.findings import Finding, Waiver
from app.ledger.plans import Plan, Snapshot
from app.ledger.posts import Announced, Post, Proposal
from app.ledger.reviews import Outcome
from app.ledger.runs import ResumableRequest, Run, RunKind, RunRequest, WaitingRun
from app.ledger.stuck import StuckState
from app.ledger.talk import ThreadTalk
from app.ledger.timeline import Timeline
from handlers.requests import Push, Repo


class Address(BaseModel):
    """A pull request, the commit that the merge queue made for one, or an issue."""

    model_config = ConfigDict(frozen=True)

    repo: Repo
    number: int
    is_issue: bool = False  # then it has no check and no threads, and its head is the default branch's
    queue_commit: str = ""
    queue_base: str = ""
    queue_branch: str = ""  # the branch that the queue merges into

    @property
    def key(self) -> str:
        return self.queue_commit or str(self.number)


class Entry(BaseModel):
    """A line of the audit trail."""

    at: datetime
    who: str
    what: str
    why: str = ""


class Spend(BaseModel):
    run: str
    usd: float
    seconds: float
    month_share: float = 0  # of the installation's budget


class Ledger(BaseModel):
    """All that is known about one pull request: its plans, decisions, runs and posts waiting to go out."""

    address: Address
    read_ticket: int = 0  # of the newest read of the pull request; an older read is ignored
    head: str = ""
    url: str = ""  # the repository's page
    author: str = ""
    requesters: set[str] = set()  # whom a bot opened it for, as first seen; on an issue, who gave a task
    pushes: list[Push] = []  # by others than the author
    open: bool = True
    silent: bool = False  # the App may not comment here
    may_commit: bool = True  # /panel apply can work here
    converses: bool = True  # replies in threads get an answer
    looked_in: str = ""
    changed_files: list[str] = []  # the first few beside the plans
    description: str = ""  # its title and description, filtered; kept only while it has a plan
    hold: Cause | None = None  # the list of plans itself is in doubt
    advisory: bool = False  # then even a hold blocks nothing
    hold_override: Waiver | None = None
    undo_asked_at: datetime | None = None  # an override that was typed before this, and arrives late, does not count

    plans: dict[str, Plan] = {}
    shelved: dict[str, Plan] = {}  # deleted from the branch, and kept so that their findings return with them
    decisions: list[Decision] = []
    last_finding: int = 0
    changed_at: float = 0  # when a plan last changed in substance
    edited: bool = False  # whether one has since the first read

    runs: list[Run] = []
    last_review: Spend | None = None
    waiting_runs: list[WaitingRun] = []  # oldest first
    paused_by: str = ""
    approved_by: str = ""  # the writer whose /panel covers this pull request's pushes
    consultation: Consultation | None = None
    finalizing: Finalizing | None = None
    implements: PlanReference | None = None  # the plan for which /finalize was offered or started unasked
    opened_pulls: list[int] = []  # from this issue, by /panel apply
    stuck: StuckState = StuckState()
    talk: dict[int, ThreadTalk] = {}  # by thread; 0 is the main conversation

    outbox: dict[str, Post] = {}  # by key, in order. Stored here so that a fact and its post are one write.
    announced: Announced = Announced()
    proposals: dict[str, Proposal] = {}  # by source; a new offer from the same source replaces the old
    applied: set[str] = set()  # commands and ticks, so that each counts once
    trail: list[Entry] = []
    timeline: Timeline | None = None  # once it has a plan

    @property
    def files(self) -> list[Plan]:
        return [plan for plan in self.plans.values() if plan.is_file]

    @property
    def known_files(self) -> list[Plan]:
        """`files`, and the shelved plans."""
        return [*self.files, *self.shelved.values()]

    @property
    def known_plans(self) -> list[Plan]:
        """All plans, the shelved ones too."""
        return [*self.plans.values(), *self.shelved.values()]

    @property
    def fingerprint(self) -> str:
        """Names the texts and diagrams that an override would cover."""
        return self.head if self.hold else ",".join(sorted(plan.fingerprint for plan in self.files))

    @property
    def has_override(self) -> bool:
        """Whether there is an override to take back."""
        hold_is_overridden = self.hold_override is not None and self.hold_override.version == self.head
        return hold_is_overridden or any(plan.overridden for plan in self.files)

    @property
    def open_decisions(self) -> list[Decision]:
        return [d for d in self.decisions if d.open and (d.path is None or d.path in self.plans)]

    def start_run(self, request: RunRequest, sender: str = "", plans: Iterable[Plan] = (), delay: float = 0) -> Run:
        """Add a run, which the store queues in the same write. It stops once all of `plans` have changed."""
        versions = {plan.path: plan.version for plan in plans}
        run = Run(request=request, sender=sender, plans=versions, queued_at=time.time(), delay=delay)
        self.runs.append(run)
        if sender:
            self.log(sender, f"started a {request.noun}")
        return run

    def is_running(self, kind: RunKind) -> bool:
        return any(run.kind == kind for run in self.runs)

    def waiting_for(self, sender: str) -> WaitingRun | None:
        """The run that this person's next reply answers: the one that asked them last."""
        return next((run for run in reversed(self.waiting_runs) if run.sender == sender), None)

    def start_waiting(self, request: ResumableRequest, sender: str) -> None:
        self.stop_waiting(request.kind, sender)
        self.waiting_runs.append(WaitingRun(request=request, sender=sender))

    def stop_waiting(self, kind: RunKind, sender: str) -> None:
        self.waiting_runs = [run for run in self.waiting_runs if (run.kind, run.sender) != (kind, sender)]

    def talk_in(self, thread: int | None) -> ThreadTalk:
        """The counts of a thread since the plans last changed. With None, those of the main conversation."""
        key = thread or 0
        if key not in self.talk or self.talk[key].fingerprint != self.fingerprint:
            self.talk[key] = ThreadTalk(fingerprint=self.fingerprint)
        return self.talk[key]

    def reviewing(self, plan: Plan) -> bool:
        return bool(self.reviews_of(plan))

    def reviews_of(self, plan: Plan) -> list[Run]:
        """The queued or running reviews that include it."""
        return [run for run in self.runs if run.kind == "review" and plan.path in run.plans]

    def run(self, run_id: str) -> Run | None:
        return next((run for run in self.runs if run.id == run_id), None)

    def locate(self, finding_id: str) -> tuple[Plan, Finding] | None:
        return next(((p, f) for p in self.plans.values() for f in p.findings if f.id == finding_id), None)

    def finding(self, finding_id: str) -> Finding | None:
        located = self.locate(finding_id)
        return located[1] if located else None

    def decision(self, decision_id: str) -> Decision | None:
        return next((decision for decision in self.decisions if decision.id == decision_id), None)

    def decisions_on(self, plan: Plan) -> list[Decision]:
        return [decision for decision in self.decisions if decision.path == plan.path]

    def decision_awaited_by(self, finding: Finding) -> Decision | None:
        """The open decision whose options are the ways to fix this finding."""
        return next((decision for decision in self.open_decisions if finding.uid in decision.findings), None)

    def has_same_bytes(self, earlier: Plan) -> bool:
        """Whether edits that were placed on that plan still fit. Even a rewrapped one has other lines."""
        return earlier.path in self.plans and self.plans[earlier.path].blob == earlier.blob

    def holds_the_merge(self, decision: Decision) -> bool:
        """Whether the decision holds the merge for as long as it is open."""
        gating = [plan.path for plan in self.files if plan.terms.gate != "advisory"]
        return decision.priority == "high" and decision.path in gating

    def snapshot(self, plan: Plan) -> Snapshot:
        return Snapshot(plan=plan, decisions=self.decisions_on(plan), number=self.address.number, author=self.author)

    def log(self, who: str, what: str, why: str = "") -> None:
        self.trail.append(Entry(at=datetime.now(UTC), who=who, what=what, why=why))

    def add_finding(self, plan: Plan, finding: Finding) -> Finding:
        self.last_finding += 1
        plan.findings.append(finding.model_copy(update={"id": f"F{self.last_finding}"}, deep=True))
        return plan.findings[-1]

    def add_decision(self, decision: Decision) -> Decision:
        self.decisions.append(decision.model_copy(update={"id": f"D{len(self.decisions) + 1}"}, deep=True))
        return self.decisions[-1]

    def record(self, plan: Plan, outcome: Outcome, run_id: str) -> None:
        """Apply a review of the plan's current text. What people did while it ran stands."""
        revised = {finding.uid: finding for finding in outcome.revised}
        for index, finding in enumerate(plan.findings):
            if (newer := revised.get(finding.uid)) and newer.waived_at == finding.waived_at:
                disputes = {"disputed_on": finding.disputed_on, "hearings": finding.hearings}
                closed_in = run_id if finding.open else finding.closed_in
                stamp = {"closed_in": "" if newer.open else closed_in, **disputes}
                plan.findings[index] = newer.model_copy(update=stamp, deep=True)
        for finding in sorted(outcome.raised, key=lambda finding: finding.order):
            self.add_finding(plan, finding).raised_in = run_id
        self._record_decisions(plan, outcome)
        if outcome.review:
            stamp = {"run": run_id, "commit": self.head}
            plan.review = outcome.review.model_copy(update=stamp)
            plan.changed_diagrams = {}
            plan.cause = None
            plan.retries = 0
        elif not plan.up_to_date:
            plan.cause = Cause(kind="partial")
        self.settle(plan)

    def _record_decisions(self, plan: Plan, outcome: Outcome) -> None:
        for decision in self.decisions_on(plan):
            decision.anchor = outcome.moved.get(decision.uid, decision.anchor)
            if decision.uid in outcome.reopened and decision.choice:
                decision.reopen("Its passage changed.", plan.version)
        asked = {decision.question for decision in self.decisions_on(plan) if not decision.lapsed}
        for decision in outcome.decisions:
            if decision.question not in asked:
                self.add_decision(decision).path = plan.path

    def settle(self, plan: Plan) -> None:
        """Close the findings that a decision settles, reopen those that none does any more, and lapse idle ones."""
        decisions = self.decisions_on(plan)
        for finding in plan.findings:
            _settle_finding(finding, [decision for decision in decisions if finding.uid in decision.findings])
        still_open = {finding.uid for finding in plan.findings if finding.open}
        for decision in decisions:
            if decision.findings and not decision.choice:
                needed = not still_open.isdisjoint(decision.findings)
                if needed and decision.lapsed:
                    decision.generation += 1  # its old comment was struck out
                decision.lapsed = not needed


def _settle_finding(finding: Finding, decisions: list[Decision]) -> None:
    """Close a finding if one of its decisions has a choice. Reopen it if they settled it and none has any more."""
    if finding.status not in ("open", "settled"):
        return
    for decision in decisions:
        if choice := decision.choice:
            act = choice.act
            why = f"{decision.id}: {choice.text}"
            finding.waive("settled", Waiver(who=act.who, why=why, at=act.at, version=act.version))
            return
    if finding.status == "settled" and decisions:
        finding.reopen(max(act.at for decision in decisions for act in decision.acts))

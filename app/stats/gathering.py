"""Turns one repository's runs and ledgers into facts, so that what several pull requests carry is listed once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from app.archive import Feedback, RunRecord
from app.ledger.findings import Finding
from app.ledger.gate import Verdict
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.local.project import NAMELESS_PLAN
from app.stats.facts import Fact, Fate, FindingFact, PlanFact, PullFact, PullStatus, RatingFact, RunFact

VERDICTS = (Verdict.FAIL, Verdict.UNCERTAIN, Verdict.NEEDS_WORK, Verdict.PASS)
NEVER = datetime.min.replace(tzinfo=UTC)
# Among copies of a finding that are equally recent, the later of these is nearer the truth.
UNRESOLVED: tuple[Fate, ...] = ("removed", "closed_open", "open", "merged_open")


@dataclass(frozen=True, slots=True)
class _Timing:
    number: int | None
    started: datetime
    seconds: float

    @property
    def ended(self) -> datetime:
        return self.started + timedelta(seconds=self.seconds)


@dataclass(frozen=True, slots=True)
class _Copy:
    """A finding as one ledger has it. Of a finding's copies, the one of highest rank counts."""

    fact: FindingFact
    rank: tuple[float, datetime, int]


class Gatherer:
    """Takes all the runs first, since they date what the ledgers hold."""

    def __init__(self, repository: str, now: datetime) -> None:
        self._repository = repository
        self._now = now
        self._facts: list[Fact] = []
        self._runs: dict[str, _Timing] = {}
        self._first_verdicts: dict[str, datetime] = {}  # by pull request
        self._first_runs: dict[str, datetime] = {}  # of those that gave none
        self._plans: dict[str, PlanFact] = {}
        self._findings: dict[str, _Copy] = {}
        self._threads: dict[str, str] = {}  # by uid

    def add_run(self, record: RunRecord) -> None:
        if record.id in self._runs:
            return
        self._runs[record.id] = _Timing(record.number, record.started, record.seconds)
        place = record.subject or str(record.number)
        # A review in a terminal that only takes a dismissal or a decision asks no model.
        gave_verdict = record.kind == "review" and record.result in VERDICTS and bool(record.calls)
        firsts = self._first_verdicts if gave_verdict else self._first_runs
        firsts[place] = min(record.started, firsts.get(place, record.started))
        by_role: defaultdict[str, float] = defaultdict(float)
        for call in record.calls:
            by_role[call.role] += call.usd
        self._facts.append(
            RunFact(
                repository=self._repository,
                at=record.started,
                kind=record.kind,
                place=place,
                gave_verdict=gave_verdict,
                usd=record.cost_usd,
                usd_by_role=by_role,
            )
        )

    def add_feedback(self, feedback: Iterable[Feedback]) -> None:
        for each in feedback:
            rating = RatingFact(repository=self._repository, at=each.at, roles=tuple(each.roles), rating=each.rating)
            self._facts.append(rating)

    def add_pull(self, ledger: Ledger, threads: Mapping[str, str]) -> None:
        """`threads` has the address of each finding's thread, by the finding's id."""
        began = self._began(ledger)
        for plan in ledger.known_plans:
            for finding in plan.findings:
                thread = threads.get(finding.id, "")
                if thread:
                    self._threads.setdefault(finding.uid, thread)
                fact = replace(self._finding(ledger, plan, finding, began), url=thread or _pull_url(ledger))
                self._keep_truest(finding.uid, _Copy(fact, self._rank(ledger, plan, finding, fact.fate)))
        if ledger.address.queue_commit:
            return
        for plan in ledger.known_plans:
            self._add_plan(ledger, plan, began)
        if not ledger.address.is_issue and any(plan.review for plan in ledger.known_files):
            self._facts.append(self._pull(ledger, began))

    def add_terminal_run(self, ledger: Ledger, record: RunRecord) -> None:
        """Takes the ledger that a run saved. Runs come oldest first, and each repeats the one before."""
        for plan in ledger.known_plans:
            for finding in plan.findings:
                fact = self._finding(ledger, plan, finding, record.started)
                if earlier := self._findings.get(finding.uid):
                    fact = replace(fact, at=earlier.fact.at)
                self._findings[finding.uid] = _Copy(fact, (0, record.started, 0))
            if plan.review and plan.review.run == record.id:
                first = PlanFact(repository=self._repository, at=record.started, seconds_to_verdict=record.seconds)
                self._plans.setdefault(_terminal_identity(plan), first)

    def facts(self) -> Iterator[Fact]:
        yield from self._facts
        yield from self._plans.values()
        for uid, copy in self._findings.items():
            has_own_thread = "#" in copy.fact.url
            yield copy.fact if has_own_thread else replace(copy.fact, url=self._threads.get(uid, copy.fact.url))

    def _began(self, ledger: Ledger) -> datetime:
        """Dates whatever has no run of its own, such as the findings of a draft."""
        place = str(ledger.address.number)
        if started := self._first_verdicts.get(place) or self._first_runs.get(place):
            return started
        moments = [plan.first_review.at for plan in ledger.known_plans if plan.first_review]
        moments += [plan.seen_at for plan in ledger.known_plans if plan.seen_at]
        return min(moments, default=self._now)

    def _finding(self, ledger: Ledger, plan: Plan, finding: Finding, fallback: datetime) -> FindingFact:
        raised_in = self._runs.get(finding.raised_in)
        closed_in = self._runs.get(finding.closed_in)
        return FindingFact(
            repository=self._repository,
            at=raised_in.started if raised_in else fallback,
            roles=tuple(finding.roles),
            blocker=finding.is_design_flaw and not _closed_while_drafting(finding),
            fate=_fate(ledger, plan, finding),
            title=finding.title,
            plan=plan.path,
            number=ledger.address.number,
            pull_status=_status(ledger),
            url="",
            closed_at=closed_in.ended if closed_in else None,
        )

    def _rank(self, ledger: Ledger, plan: Plan, finding: Finding, fate: Fate) -> tuple[float, datetime, int]:
        """A blocker is what it was when its plan was first merged. Otherwise the latest word on a finding counts."""
        merged_at = ledger.timeline.merged_at if ledger.timeline else None
        went_in = merged_at if finding.is_design_flaw and plan.path in ledger.plans else None
        returned_in = plan.review.run if finding.open and finding.returns and plan.review else ""
        moments = [run.ended for run in map(self._runs.get, (finding.closed_in, returned_in)) if run]
        moments.append(finding.waived_at or NEVER)
        if fate == "overridden" and plan.override:
            moments.append(plan.override.at)
        if finding.blocker:
            moments += [undoing.at for undoing in plan.undoings]
        tie = UNRESOLVED.index(fate) if fate in UNRESOLVED and finding.open else len(UNRESOLVED)
        if fate == "fixed":  # the fix lives on here, though another pull request with it was closed
            tie += 1
        if ledger.address.queue_commit:
            tie = -1
        return (self._now - went_in).total_seconds() if went_in else float("-inf"), max(moments), tie

    def _keep_truest(self, uid: str, copy: _Copy) -> None:
        other = self._findings.get(uid, copy)
        truest = copy if copy.rank >= other.rank else other
        raised_at = min(copy.fact.at, other.fact.at)
        self._findings[uid] = _Copy(replace(truest.fact, at=raised_at), truest.rank)

    def _add_plan(self, ledger: Ledger, plan: Plan, began: datetime) -> None:
        """Lists the plan, unless its first review came with its text from another pull request."""
        if first := plan.first_review:
            run = self._runs.get(first.run)
            if self._is_foreign(first.run, ledger):
                return
            version = first.version
            at = run.started if run else first.at
            seconds = first.seconds
        elif plan.review and (ledger.timeline is None or ledger.timeline.partial):
            runs = [plan.review.run, *(finding.raised_in for finding in plan.findings)]
            if any(self._is_foreign(run_id, ledger) for run_id in runs):
                return
            version = plan.review.version
            at = began
            seconds = None
        else:
            return
        # Two pull requests that are opened together with one text each have a review of it.
        if version not in self._plans or at < self._plans[version].at:
            self._plans[version] = PlanFact(repository=self._repository, at=at, seconds_to_verdict=seconds)

    def _is_foreign(self, run_id: str, ledger: Ledger) -> bool:
        return run_id in self._runs and self._runs[run_id].number != ledger.address.number

    def _pull(self, ledger: Ledger, began: datetime) -> PullFact:
        timeline = ledger.timeline
        spans = timeline.blocked if timeline else []
        seconds = [((span.until or self._now) - span.since).total_seconds() for span in spans]
        return PullFact(
            repository=self._repository,
            at=spans[0].since if spans else began,
            timed=timeline is not None and not timeline.partial,
            seconds_blocked=sum(seconds) if spans else None,
            still_blocked=bool(spans) and spans[-1].until is None,
        )


def _status(ledger: Ledger) -> PullStatus:
    if not ledger.address.number:
        return "terminal"
    if ledger.timeline and ledger.timeline.merged_at:
        return "merged"
    return "open" if ledger.open else "closed"


def _was_abandoned(ledger: Ledger) -> bool:
    """Whether it is known to be closed unmerged. An earlier release did not store merges."""
    has_whole_record = ledger.timeline is not None and not ledger.timeline.partial
    return has_whole_record and _status(ledger) == "closed" and not ledger.address.is_issue


def _fate(ledger: Ledger, plan: Plan, finding: Finding) -> Fate:
    if finding.status == "gone":
        return "removed"
    if finding.status == "fixed" and _was_abandoned(ledger):
        return "closed_fixed"
    if finding.status != "open":
        return finding.status
    if finding.blocker and plan.overridden:
        return "overridden"
    if plan.path not in ledger.plans:
        return "removed"
    if _status(ledger) == "merged":
        return "merged_open"
    return "open" if ledger.open else "closed_open"


def _closed_while_drafting(finding: Finding) -> bool:
    """Whether the App closed it in its own draft, whose revisions are called v1, v2. No person's plan had the flaw."""
    return finding.status in ("fixed", "gone") and finding.closed_in[:1] in ("", "v")


def _pull_url(ledger: Ledger) -> str:
    return f"{ledger.url}/pull/{ledger.address.number}" if ledger.url else ""


def _terminal_identity(plan: Plan) -> str:
    """A plan on standard input has no name, but keeps its findings from run to run."""
    if plan.path != NAMELESS_PLAN:
        return plan.path
    return plan.findings[0].uid if plan.findings else plan.version

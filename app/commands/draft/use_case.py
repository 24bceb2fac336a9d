"""Reviews and revises a written plan until a rule in code says stop."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field

from app.commands.review.case import Case
from app.commands.review.seating import scope
from app.commands.review.use_case import NO_REVIEW, looking_cost, review
from app.deliberation.answers import Proof, Scope, require_each_once
from app.deliberation.claims import UNQUOTED, Proofs, RestsOnCode, ask_with_proof, read_around
from app.deliberation.estimates import estimate
from app.deliberation.evidence import brief
from app.deliberation.looking import turns
from app.deliberation.looking.cost import BYTES_A_TOKEN, inquiry_cost
from app.deliberation.looking.turns import Looking
from app.deliberation.panel import Panel
from app.deliberation.plan_context import gather_plan_context
from app.deliberation.setup import terms_for
from app.deliberation.vendors import outside_vendors
from app.deliberation.writing import (
    PLAN_CHARS,
    PLAN_TOKENS,
    Questions,
    Rewrite,
    Taken,
    Task,
    Written,
    briefing_tokens,
    edited,
    write_plan,
    writing_cost,
)
from app.ledger import gate
from app.ledger.decisions import Decision
from app.ledger.findings import Citation, Finding
from app.ledger.gate import Verdict
from app.ledger.ledger import Ledger
from app.ledger.local_ledger import LocalLedger
from app.ledger.plans import CodeCheck, Mode, Plan
from app.llm import InvalidAnswer
from app.plans import Document, place

MOST_REVISIONS = 2
TOP_ACTIONS = 5

Stop = Literal["pass", "ceiling", "criticals_rose", "uncertain", "unchanged", "revisions", "interrupted"]


class Handling(BaseModel):
    id: str
    reason: str = Field(description="One sentence.")
    outcome: Literal["applied", "rejected", "deferred"]
    edits: list[Rewrite] = Field(description="Empty unless applied.")
    rests_on_code: RestsOnCode
    proof: Proofs


class Revision(Looking):
    actions: list[Handling] = Field(description="One for each action.")


@dataclass
class Version:
    """One text of the plan, with a notebook of its own so that an earlier one can be returned to."""

    number: int
    document: Document
    local_ledger: LocalLedger
    handled: list[tuple[Finding, Handling]] = field(default_factory=list)
    citations: dict[str, list[Citation]] = field(default_factory=dict)  # for the reviser's reasons, by finding
    papers: dict[str, str] = field(default_factory=dict)

    @property
    def ledger(self) -> Ledger:
        return self.local_ledger.ledger

    @property
    def plan(self) -> Plan:
        return self.ledger.plans[self.document.path]

    @property
    def verdict(self) -> Verdict:
        return gate.plan_verdict(self.ledger, self.plan)

    @property
    def actions(self) -> list[Finding]:
        return [finding for finding in self.plan.open_findings if finding.severity != "suggestion"]

    @property
    def criticals(self) -> int:
        return sum(finding.severity == "critical" for finding in self.actions)

    @property
    def uncertain(self) -> bool:
        return self.verdict == Verdict.UNCERTAIN and self.plan.review is not None and self.plan.review.uncertain

    def followed_by(self, document: Document) -> "Version":
        local_ledger = self.local_ledger.model_copy(deep=True)
        local_ledger.turn_to(document, self.plan.terms)
        return Version(self.number + 1, document, local_ledger)


@dataclass
class Drafted:
    written: Written
    versions: list[Version]
    stop: Stop = "interrupted"
    problem: str = ""

    @property
    def reviewed(self) -> list[Version]:
        return [version for version in self.versions if version.plan.reviewed]

    @property
    def kept(self) -> Version:
        """The best that was reviewed; of equals, the later."""
        return min(
            self.reviewed or self.versions,
            key=lambda v: (len(v.plan.blockers), v.criticals, v.verdict != Verdict.PASS, -v.number),
        )

    @property
    def code(self) -> CodeCheck:
        """What the planner checked, with the review of the version that is kept."""
        review = self.kept.plan.review
        return self.written.code.plus(review.code) if review and review.code else self.written.code

    @property
    def converged(self) -> bool:
        return self.stop in ("pass", "ceiling")

    @property
    def top_actions(self) -> list[Finding]:
        return self.kept.actions[:TOP_ACTIONS]

    @property
    def decisions(self) -> list[Decision]:
        return self.kept.ledger.open_decisions

    @property
    def questions(self) -> list[str]:
        last = self.versions[-1].plan.review
        return last.questions if last and self.stop == "uncertain" else []

    @property
    def papers(self) -> dict[str, str]:
        papers: dict[str, str] = {"plan.md": self.kept.document.text, **self.kept.papers}
        for version in self.versions:
            own = {"plan.md": version.document.text, **version.papers}
            papers |= {f"v{version.number}/{name}": text for name, text in own.items()}
        return papers


@dataclass(frozen=True)
class _Revised(Case):
    """The panel that was seated for the first version reads each edit, so that nothing is scoped again."""

    @property
    def needs_whole_panel(self) -> bool:
        return True


def draft_cost(panel: Panel, mode: Mode) -> tuple[float, float]:
    """With one review, and with every revision. Raises Refused if even the first cannot be had."""
    if mode == "ultra":
        outside_vendors(panel)
    tokens = briefing_tokens(panel)
    reviewing = estimate(panel.models, tokens, mode) + looking_cost(panel, PLAN_TOKENS * BYTES_A_TOKEN)
    least = writing_cost(panel) + reviewing
    panel.afford(least)
    revising = inquiry_cost(panel, "reviser", tokens, turns.focused(PLAN_CHARS), PLAN_TOKENS)
    return least, least + MOST_REVISIONS * (revising + reviewing)


async def draft(panel: Panel, task: Task, taken: Taken, *, ultra: bool) -> Drafted | Questions:
    """Once there is a plan it is always returned, with whatever review could be had."""
    draft_cost(panel, "ultra" if ultra else "standard")
    written = await write_plan(panel, task, taken)
    if isinstance(written, Questions):
        return written
    terms = terms_for(panel.config, written.document.path)
    terms.mode = "ultra" if ultra else terms.mode
    local_ledger = LocalLedger()
    local_ledger.turn_to(written.document, terms)
    drafted = Drafted(written, [Version(1, written.document, local_ledger)])
    try:
        drafted.stop = await _converge(panel, task, drafted)
    except NO_REVIEW as failure:
        drafted.problem = str(failure)
    return drafted


async def _converge(panel: Panel, task: Task, drafted: Drafted) -> Stop:
    versions = drafted.versions
    scoped = await scope(panel, {"plan": versions[0].document.text})
    await _review(panel, versions[0], None, scoped)
    while (stop := _reason_to_stop(drafted)) is None:
        last = versions[-1]
        document = await _revise(panel, task, last)
        if document.digest == last.document.digest:
            return "unchanged"
        versions.append(last.followed_by(document))
        await _review(panel, versions[-1], last.document, scoped)
    return stop


def _reason_to_stop(drafted: Drafted) -> Stop | None:
    *earlier, last = drafted.versions
    if last.verdict == Verdict.PASS:
        return "pass"
    if earlier and last.plan.at_ceiling and drafted.kept is last:
        return "ceiling"
    if earlier and last.criticals > earlier[-1].criticals:
        return "criticals_rose"
    if last.uncertain:
        return "uncertain"
    return "revisions" if len(earlier) == MOST_REVISIONS else None


async def _review(panel: Panel, version: Version, previous: Document | None, scoped: Scope) -> None:
    case = _Revised(version.document, version.plan, version.ledger.decisions, previous=previous, last_whole=previous)
    outcome = await review(panel, case, scoped)
    version.ledger.record(version.plan, outcome, f"v{version.number}")
    version.papers = outcome.papers


async def _revise(panel: Panel, task: Task, version: Version) -> Document:
    actions = {finding.id: finding for finding in version.actions}

    def check(revision: Revision) -> None:
        require_each_once((each.id for each in revision.actions), actions)
        for each in revision.actions:
            if not (each.edits if each.outcome == "applied" else each.reason.strip()):
                raise InvalidAnswer(f"{each.id}: applied needs edits; rejected and deferred need a reason.")
        if refused := place(version.document, [rewrite.edit for rewrite in _applied(revision)])[1]:
            quotes = [edit.quote[:80] for edit in refused]
            raise InvalidAnswer(f"These quotes are not in the plan exactly once, or overlap another: {quotes}")

    sections = {
        **task.sections,
        "actions": {key: brief(finding, panel.config) for key, finding in actions.items()},
        "awaiting-the-team": [decision.question for decision in version.ledger.open_decisions],
    }
    plan_context = await gather_plan_context(panel, version.document)
    inquiry = plan_context.inquiry(panel, plan_context.focused, briefed=False)
    await read_around(inquiry, [citation for finding in actions.values() for citation in finding.citations])
    revision, version.citations = await ask_with_proof(
        inquiry, "reviser", Revision, plan_context.material, sections, check=check, proofs=_proofs_owed
    )
    for each in revision.actions:
        if version.citations.get(each.id) == []:
            each.reason = UNQUOTED
    version.handled = [(actions[each.id], each) for each in revision.actions]
    return edited(panel, version.document, [rewrite.edit for rewrite in _applied(revision)])


def _proofs_owed(revision: Revision) -> dict[str, list[Proof]]:
    rejected = [each for each in revision.actions if each.outcome == "rejected"]
    return {each.id: each.proof for each in rejected if each.rests_on_code or each.proof}


def _applied(revision: Revision) -> list[Rewrite]:
    return [rewrite for each in revision.actions if each.outcome == "applied" for rewrite in each.edits]

"""What a ledger has to report, for the check, the summary and the terminal."""

from dataclasses import dataclass
from functools import cached_property, reduce

from app.ledger import gate
from app.ledger.causes import Cause
from app.ledger.decisions import Decision
from app.ledger.findings import WAIVED, Finding, Waiver
from app.ledger.gate import Verdict
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.posts import Check
from app.ledger.reviews import CodeCheck
from app.ledger.undoing import Undoing
from app.rendering.escape import clip
from app.rendering.render import render

MOST_BRIEFED = 12
LONGEST_TITLE = 250
DECISION_NEEDED = "DECISION NEEDED"
PlanFinding = tuple[Plan, Finding]


@dataclass(frozen=True)
class WaivedFindings:
    """Findings of one weight that one person set aside in one way."""

    noun: str
    status: str
    who: str
    findings: list[Finding]


@dataclass(frozen=True)
class Movement:
    fixed: int
    still_open: int
    new: int


def _brief_for_agent(plan: Plan, finding: Finding) -> str:
    anchor = None if finding.displaced else finding.anchor
    place = f"{plan.file_of(anchor)}:{anchor.line}" if anchor else plan.path
    return (
        f"{finding.id} ({finding.severity}, {finding.kind}) {place}: {finding.title[:300]}\n"
        f"Problem: {finding.failure[:800]}\nFix: {finding.fix[:600]}"
    )


@dataclass
class Report:
    ledger: Ledger
    in_action: bool = False  # nothing resumes by itself there, and only a few commands work
    offers_override: bool = True  # not where a plain `/panel override` would count for nothing

    @cached_property
    def plans(self) -> list[Plan]:
        """The pull request's plan files or, if it has none, the other texts that people asked about."""
        loose = [
            plan for plan in self.ledger.plans.values() if plan.review or plan.cause or self.ledger.reviewing(plan)
        ]
        return [plan for plan in self.ledger.files or loose if not plan.ruled_out]

    @property
    def has_the_app(self) -> bool:
        """Whether its readers can give all of the App's commands."""
        return bool(self.ledger.url) and not self.in_action

    @property
    def ruled_out(self) -> list[Plan]:
        return [plan for plan in self.ledger.files if plan.ruled_out]

    @cached_property
    def counted(self) -> list[Plan]:
        """The plans that the headline is about. Where only some are overridden, the others hold things up."""
        return [plan for plan in self.plans if not plan.exempt and (self.overridden or not plan.overridden)]

    @property
    def all_exempt(self) -> bool:
        return bool(self.plans) and all(plan.exempt for plan in self.plans) and not self.ledger.hold

    @cached_property
    def verdict(self) -> Verdict:
        held = self.ledger.hold if self.overridden else gate.hold_stands(self.ledger)
        verdicts = [self.verdict_of(plan) for plan in self.counted]
        return gate.worst([*verdicts, Verdict.NOT_REVIEWED] if held else verdicts)

    @property
    def has_result(self) -> bool:
        return self.verdict != Verdict.PENDING and not self.all_exempt

    @property
    def label(self) -> str:
        """The headline's first word: the verdict, unless that would read as a pass while a decision holds the merge."""
        passing = self.verdict in (Verdict.PASS, Verdict.NEEDS_WORK)
        return DECISION_NEEDED if passing and self.conclusion == "action_required" else self.verdict

    @cached_property
    def conclusion(self) -> str | None:
        return gate.conclusion(self.ledger)

    @cached_property
    def overrides(self) -> list[Waiver]:
        waivers = [plan.override for plan in self.plans if plan.overridden]
        if self.ledger.hold and not gate.hold_stands(self.ledger):
            waivers.append(self.ledger.hold_override)
        return [waiver for waiver in waivers if waiver]

    @cached_property
    def undoing(self) -> Undoing | None:
        """The last taking back of an override on a current text. It may have been done in another pull request."""
        undoings = [
            each
            for plan in self.plans
            for each in plan.undoings
            if each.override.version == plan.version and not plan.overridden
        ]
        return max(undoings, key=lambda each: each.at, default=None)

    @cached_property
    def overridden(self) -> bool:
        return bool(self.overrides) and self.conclusion in gate.PASSING

    @cached_property
    def holding(self) -> list[Decision]:
        """The open decisions that hold the merge."""
        gating = [plan for plan in self.ledger.files if gate.plan_conclusion(self.ledger, plan) not in gate.PASSING]
        decisions = [decision for plan in gating for decision in gate.holding_decisions(self.ledger, plan)]
        return [decision for decision in decisions if self.ledger.holds_the_merge(decision)]

    @property
    def blocked_by_strict_gate(self) -> bool:
        failing = [plan for plan in self.ledger.files if gate.plan_conclusion(self.ledger, plan) == "failure"]
        return bool(failing) and not any(plan.blockers for plan in failing)

    @property
    def spared_by_advisory_gate(self) -> bool:
        would_block = any(gate.would_block(self.ledger, plan) for plan in self.ledger.files)
        return self.conclusion == "neutral" and (would_block or gate.hold_stands(self.ledger))

    @cached_property
    def waived(self) -> list[WaivedFindings]:
        """What people set aside, worst first. A warning is named only beside a PASS, which it may have bought."""
        severities = ("critical", "warning") if self.verdict == Verdict.PASS else ("critical",)
        groups: dict[tuple[str, str, str], list[Finding]] = {}
        for _, finding in self.closed:
            if finding.waiver and finding.status in WAIVED and finding.severity in severities:
                noun = "blocker" if finding.is_design_flaw else finding.severity
                groups.setdefault((noun, finding.status, finding.waiver.who), []).append(finding)
        return [WaivedFindings(*key, findings) for key, findings in groups.items()]

    @property
    def qualified(self) -> bool:
        """Whether the verdict alone would mislead."""
        return bool(self.waived or self.holding) or self.blocked_by_strict_gate or self.spared_by_advisory_gate

    def holds_up(self, plans: list[Plan]) -> bool:
        """Whether these plans, or with none the doubt about the list of plans, keep the check from passing."""
        if not plans:
            return gate.hold_stands(self.ledger) and not self.ledger.advisory
        return any(plan.is_file and gate.plan_conclusion(self.ledger, plan) in gate.BLOCKING for plan in plans)

    def verdict_of(self, plan: Plan) -> Verdict:
        return gate.plan_verdict(self.ledger, plan)

    @cached_property
    def findings(self) -> list[PlanFinding]:
        findings = [(plan, finding) for plan in self.plans for finding in plan.findings]
        return sorted(findings, key=lambda each: each[1].order)

    @cached_property
    def open(self) -> list[PlanFinding]:
        return [(plan, finding) for plan, finding in self.findings if finding.open]

    @property
    def closed(self) -> list[PlanFinding]:
        return [(plan, finding) for plan, finding in self.findings if not finding.open]

    @property
    def blockers(self) -> list[PlanFinding]:
        return [(plan, finding) for plan in self.counted for finding in plan.blockers]

    @property
    def done_items(self) -> list[PlanFinding]:
        return [(plan, finding) for plan in self.plans for finding in plan.definition_of_done]

    def count(self, severity: str) -> int:
        findings = [finding for plan in self.counted for finding in plan.open_findings]
        return len([finding for finding in findings if finding.severity == severity and not finding.blocker])

    @property
    def movement(self) -> Movement | None:
        """What the last review changed, if there was one before it and there is anything to say."""
        run = self.ledger.last_review.run if self.ledger.last_review else ""
        if not run or all(finding.raised_in == run for _, finding in self.findings):
            return None
        fixed = [finding for _, finding in self.closed if finding.closed_in == run]
        new = [finding for _, finding in self.open if finding.raised_in == run]
        if not (fixed or self.open):
            return None
        return Movement(fixed=len(fixed), still_open=len(self.open) - len(new), new=len(new))

    @property
    def causes(self) -> list[tuple[Cause, list[Plan]]]:
        """Each reason for a missing review, with the plans that it applies to."""
        grouped: dict[str, tuple[Cause, list[Plan]]] = {}
        for plan in self.plans:
            if plan.cause and not (plan.reviewed or plan.exempt or self.ledger.reviewing(plan)):
                grouped.setdefault(plan.cause.model_dump_json(), (plan.cause, []))[1].append(plan)
        held: list[tuple[Cause, list[Plan]]] = [(self.ledger.hold, [])] if self.ledger.hold else []
        return [*held, *grouped.values()]

    @property
    def decisions(self) -> list[Decision]:
        return self.ledger.open_decisions

    @property
    def settled(self) -> list[Decision]:
        return [decision for decision in self.ledger.decisions if decision.choice]

    @property
    def at_ceiling(self) -> bool:
        """Whether more review of the text would add nothing, so that it is time to build."""
        passing = self.verdict in (Verdict.PASS, Verdict.NEEDS_WORK)
        designed = all(
            plan.at_ceiling or not any(f.severity != "suggestion" for f in plan.open_findings) for plan in self.plans
        )
        undecided = any(gate.held_by_decision(self.ledger, plan) for plan in self.plans)
        return passing and designed and not undecided and any(plan.at_ceiling for plan in self.plans)

    @property
    def code_check(self) -> CodeCheck | None:
        """What the reviews of the current texts looked at, added up."""
        checks = [plan.review.code for plan in self.plans if plan.reviewed and plan.review and plan.review.code]
        return reduce(CodeCheck.plus, checks) if checks else None

    @property
    def unread_diagrams(self) -> dict[str, str]:
        reviews = [plan.review for plan in self.plans if plan.review and plan.reviewed]
        return {path: why for review in reviews for path, why in review.unread_diagrams.items()}

    @property
    def idle_patterns(self) -> list[str]:
        reviews = [plan.review for plan in self.plans if plan.review and plan.reviewed]
        return list(dict.fromkeys(pattern for review in reviews for pattern in review.idle_patterns))

    @property
    def substitutions(self) -> list[str]:
        reviews = [plan.review for plan in self.plans if plan.review and plan.reviewed]
        return list(dict.fromkeys(sentence for review in reviews for sentence in review.substitutions))

    @property
    def judging(self) -> bool:
        return any(run.judging for run in self.ledger.runs)

    @property
    def worth_a_comment(self) -> bool:
        """Whether to post a summary. The check alone reports waiting, a doubtful file and a harmless edit."""
        asked = any(run.sender for run in self.ledger.runs if run.kind == "review")
        whole = [p for p in self.plans if p.baseline is None or (p.review and p.review.baseline is None)]
        return (
            asked
            or any(plan.review or (self.ledger.reviewing(plan) and not plan.may_be_no_plan) for plan in whole)
            or bool(self.findings)
            or self.verdict == Verdict.UNCERTAIN
            or any(not cause.is_waiting for cause, _ in self.causes)
        )

    @property
    def agent_brief(self) -> str:
        """The open findings as plain text, to paste to a coding agent. The template fences it."""
        return "\n\n".join(_brief_for_agent(plan, finding) for plan, finding in self.open[:MOST_BRIEFED])

    @property
    def title(self) -> str:
        """The check's title, as plain text. A review of a description or a comment has no bearing on it."""
        if len(self.ruled_out) == len(self.ledger.files) and not self.ledger.hold:
            return str(render("headline", "no_plan"))
        return clip(str(render("headline", "title", self)), LONGEST_TITLE)

    def full(self) -> str:
        return str(render("report", "full", self))

    def check(self) -> Check:
        return Check(conclusion=self.conclusion, title=self.title, report=str(render("report", "check", self)))

"""The summary comment and the check's report: two views of one ledger."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from app.ledger import gate
from app.ledger.decisions import Decision
from app.ledger.findings import Finding, Waiver
from app.ledger.gate import Verdict
from app.ledger.ledger import Ledger
from app.ledger.plans import Cause, Plan
from app.ledger.posts import Check
from app.words.render import render

TOP_ACTIONS = 5
Located = tuple[Plan, Finding]


@dataclass
class Report:
    ledger: Ledger
    links: Mapping[str, str] = field(default_factory=dict)  # addresses of posts, by key

    @cached_property
    def plans(self) -> list[Plan]:
        loose = [
            plan for plan in self.ledger.plans.values() if plan.review or plan.cause or self.ledger.reviewing(plan)
        ]
        return self.ledger.files or loose

    @cached_property
    def verdict(self) -> Verdict:
        if self.ledger.files or self.ledger.hold:
            return gate.verdict(self.ledger)
        return gate.worst(map(self.verdict_of, self.plans))

    @cached_property
    def conclusion(self) -> str | None:
        return gate.conclusion(self.ledger)

    @cached_property
    def overrides(self) -> list[Waiver]:
        of_the_hold = [self.ledger.hold_override] if self.ledger.hold and self.ledger.hold_override else []
        return [*(plan.override for plan in self.plans if plan.override and plan.overridden), *of_the_hold]

    @property
    def overridden(self) -> bool:
        return bool(self.overrides) and self.conclusion == "success"

    def verdict_of(self, plan: Plan) -> Verdict:
        return gate.plan_verdict(self.ledger, plan)

    @cached_property
    def findings(self) -> list[Located]:
        return sorted(((plan, f) for plan in self.plans for f in plan.findings), key=lambda each: each[1].order)

    @cached_property
    def open(self) -> list[Located]:
        return [(plan, finding) for plan, finding in self.findings if finding.open]

    @property
    def closed(self) -> list[Located]:
        return [(plan, finding) for plan, finding in self.findings if not finding.open]

    @property
    def blockers(self) -> list[Located]:
        return [(plan, finding) for plan, finding in self.open if finding.blocker]

    @property
    def done_items(self) -> list[Located]:
        return [(plan, finding) for plan in self.plans for finding in plan.definition_of_done]

    @property
    def actions(self) -> list[Located]:
        """After the blockers and the definition of done, what is most worth doing."""
        listed = {finding.id for _, finding in [*self.blockers, *self.done_items]}
        rest = [each for each in self.open if each[1].id not in listed and each[1].severity != "suggestion"]
        return rest[:TOP_ACTIONS]

    def count(self, severity: str) -> int:
        return sum(finding.severity == severity and not finding.blocker for _, finding in self.open)

    @property
    def movement(self) -> tuple[int, int, int] | None:
        """Fixed, still open and new in the last run, if there was one before it."""
        run = self.ledger.last_review.run if self.ledger.last_review else ""
        if all(finding.raised_in == run for _, finding in self.findings):
            return None
        new = sum(finding.raised_in == run for _, finding in self.open)
        return sum(finding.closed_in == run != "" for _, finding in self.closed), len(self.open) - new, new

    @property
    def causes(self) -> list[tuple[Cause, list[Plan]]]:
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
        passing = self.verdict in (Verdict.PASS, Verdict.NEEDS_WORK)
        designed = all(
            plan.at_ceiling or not any(f.severity != "suggestion" for f in plan.open_findings) for plan in self.plans
        )
        undecided = any(gate.held_by_decision(self.ledger, plan) for plan in self.plans)
        return passing and designed and not undecided and any(plan.at_ceiling for plan in self.plans)

    @property
    def stage(self) -> str:
        return next((run.stage for run in self.ledger.runs if run.kind == "review"), "")

    @property
    def worth_a_comment(self) -> bool:
        """Waiting is said by the check alone, and so is a harmless edit to a merged plan."""
        asked = any(run.sender for run in self.ledger.runs if run.kind == "review")
        whole = [p for p in self.plans if p.baseline is None or (p.review and p.review.baseline is None)]
        return (
            asked
            or any(plan.review or self.ledger.reviewing(plan) for plan in whole)
            or bool(self.findings)
            or self.verdict == Verdict.UNCERTAIN
            or any(not cause.is_waiting for cause, _ in self.causes)
        )

    @property
    def agent_brief(self) -> str:
        """Plain text: the template fences it."""
        return "\n\n".join(
            f"{finding.id} ({finding.severity}, {finding.kind}) {plan.path}"
            f"{f':{finding.anchor.line}' if finding.anchor and not finding.displaced else ''}: {finding.title[:300]}\n"
            f"Problem: {finding.failure[:800]}\nFix: {finding.fix[:600]}"
            for plan, finding in self.open[:12]
        )

    def summary(self) -> str:
        return str(render("report", "summary", self))

    def full(self) -> str:
        return str(render("report", "full", self))

    def check(self) -> Check:
        title = str(render("report", "check_title", self))
        return Check(conclusion=gate.conclusion(self.ledger), title=title[:250], report=self.full())

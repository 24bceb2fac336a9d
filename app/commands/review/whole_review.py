"""The whole panel reads the whole plan."""

from app.commands.review.case import Case
from app.commands.review.closing import apply_standings, summary_of
from app.commands.review.judging import decisions_of, judge
from app.commands.review.reviewers import Reviewers, RoleFindings
from app.commands.review.seating import scope, seating, sure_seats
from app.commands.review.ultra import second_opinions
from app.deliberation.answers import Scope
from app.deliberation.evidence import anchored, to_recheck
from app.deliberation.panel import Panel, together
from app.deliberation.plan_context import PlanContext
from app.ledger.reviews import Conflict, Outcome, Review


async def review_whole(panel: Panel, case: Case, plan_context: PlanContext, scoped: Scope | None = None) -> Outcome:
    early = sure_seats(panel, case)
    tracer = "architect" if "architect" in early else early[0]
    findings_of = Reviewers(panel, case, plan_context, tracer).findings_of

    async def scoped_roles() -> list[RoleFindings]:
        nonlocal scoped
        subject: dict[str, object] = {"plan": case.document.text, "changes-since-merge": case.changes_since_merge}
        scoped = scoped or await scope(panel, subject)
        return await together(findings_of(role) for role in seating(panel, case, scoped).seats if role not in early)

    # The first roles warm the provider's cache while the scoper runs.
    first, rest = await together([together(map(findings_of, early)), scoped_roles()])
    assert scoped is not None
    seated = seating(panel, case, scoped)
    reports = [*first, *rest]
    findings = await anchored(panel, plan_context, [(report.role, report.points) for report in reports])
    lookups = [lookup for report in reports for lookup in report.lookups]
    witnesses = [] if seated.mode == "lite" else list(seated.seats)
    ruled = await judge(panel, case, plan_context, findings, lookups, cross_examine=witnesses)
    consensus = None
    if seated.mode == "ultra":
        ruled, consensus = await second_opinions(panel, case, plan_context, ruled)

    judgment = ruled.judgment
    outcome = Outcome(
        review=None,
        raised=list(ruled.upheld.values()),
        revised=ruled.returned,
        decisions=decisions_of(ruled, case),
        artifacts={"scope.json": scoped.model_dump_json(indent=2), "judge.md": ruled.minutes},
    )
    if seated.complete:
        outcome.revised += await apply_standings(
            panel, plan_context, to_recheck(case.plan), ruled.standings, case.recent
        )
        outcome.review = Review(
            version=case.document.digest,
            whole_version=case.document.digest,
            baseline=case.plan.baseline if case.baseline and case.edit else None,
            terms=case.plan.terms,
            mode=seated.mode,
            seats=seated.seats,
            trivial=seated.trivial,
            proposal=scoped.proposal,
            summary=summary_of(judgment.summary, ruled.overruled, outcome.revised),
            confidence=judgment.confidence,
            vague=judgment.too_vague,
            questions=judgment.questions,
            conflicts=[Conflict(roles=c.roles, issue=c.issue, resolution=c.resolution) for c in judgment.conflicts],
            gaps=judgment.gaps,
            consensus=consensus,
        )
    return outcome

"""The whole panel reads the whole plan."""

from app.commands.review.case import Case
from app.commands.review.closing import restated, summary_of
from app.commands.review.hearing import Heard, Hearing
from app.commands.review.judging import decisions_of, judge
from app.commands.review.seating import scope, seating, sure_seats
from app.commands.review.ultra import second_opinions
from app.deliberation.answers import Scope
from app.deliberation.evidence import anchored, to_recheck
from app.deliberation.panel import Panel, together
from app.deliberation.plan_context import PlanContext
from app.ledger.plans import Conflict, Outcome, Review


async def convene(panel: Panel, case: Case, plan_context: PlanContext, scoped: Scope | None = None) -> Outcome:
    early = sure_seats(panel, case)
    hear = Hearing(panel, case, plan_context, "architect" if "architect" in early else early[0]).hear

    async def scoped_roles() -> list[Heard]:
        nonlocal scoped
        scoped = scoped or await scope(panel, {"plan": case.document.text})
        return await together(hear(role) for role in seating(panel, case, scoped).seats if role not in early)

    # The first roles warm the provider's cache while the scoper runs.
    first, rest = await together([together(map(hear, early)), scoped_roles()])
    assert scoped is not None
    seated = seating(panel, case, scoped)
    findings = await anchored(panel, plan_context, [(heard.role, heard.points) for heard in [*first, *rest]])
    lookups = [lookup for heard in [*first, *rest] for lookup in heard.lookups]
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
        papers={"scope.json": scoped.model_dump_json(indent=2), "judge.md": ruled.minutes},
    )
    if seated.complete:
        outcome.revised += await restated(panel, plan_context, to_recheck(case.plan), ruled.standings, case.recent)
        outcome.review = Review(
            version=case.document.digest,
            whole_version=case.document.digest,
            baseline=case.plan.baseline if case.baseline and case.edit else None,
            terms=case.plan.terms,
            mode=seated.mode,
            seats=seated.seats,
            trivial=seated.trivial,
            summary=summary_of(judgment.summary, ruled.overruled, outcome.revised),
            confidence=judgment.confidence,
            vague=judgment.too_vague,
            questions=judgment.questions,
            conflicts=[Conflict(roles=c.roles, issue=c.issue, resolution=c.resolution) for c in judgment.conflicts],
            gaps=judgment.gaps,
            consensus=consensus,
        )
    return outcome

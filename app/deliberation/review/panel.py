"""The whole panel reads the whole plan."""

from app.deliberation.answers import Point, Reading, Scope
from app.deliberation.desk import Desk, together
from app.deliberation.evidence import anchored, restate, to_recheck
from app.deliberation.grounding import Dossier
from app.deliberation.review.case import Case
from app.deliberation.review.judging import decisions_of, judge
from app.deliberation.review.seating import scope, seating, sure_seats
from app.deliberation.review.ultra import second_opinions
from app.ledger.plans import Conflict, Outcome, Review


async def read_as(desk: Desk, case: Case, dossier: Dossier, role: str) -> tuple[str, list[Point]]:
    # Once a plan has drifted it is read as if new, and the judge sorts out what came from the edit.
    afresh = {"edit": None} if case.baseline is None and case.drifted else {}
    reading = await desk.ask(role, Reading, dossier.material, case.binding() | afresh, cache=True)
    return role, reading.findings


async def convene(desk: Desk, case: Case, dossier: Dossier, scoped: Scope | None = None) -> Outcome:
    early = sure_seats(desk, case)

    async def scoped_roles() -> list[tuple[str, list[Point]]]:
        nonlocal scoped
        scoped = scoped or await scope(desk, {"plan": case.document.text})
        late = [role for role in seating(desk, case, scoped).seats if role not in early]
        return await together(read_as(desk, case, dossier, role) for role in late)

    # The first roles warm the provider's cache while the scoper runs.
    first, rest = await together([together(read_as(desk, case, dossier, role) for role in early), scoped_roles()])
    assert scoped is not None
    seated = seating(desk, case, scoped)
    findings = await anchored(desk, dossier, [*first, *rest])
    ruled = await judge(
        desk, case, dossier, findings, cross_examine=[] if seated.mode == "lite" else list(seated.seats)
    )
    consensus = None
    if seated.mode == "ultra":
        ruled, consensus = await second_opinions(desk, case, dossier, ruled)

    judgment = ruled.judgment
    outcome = Outcome(
        review=None,
        raised=list(ruled.upheld.values()),
        revised=ruled.returned,
        decisions=decisions_of(ruled, case),
        papers={"scope.json": scoped.model_dump_json(indent=2), "judge.md": ruled.minutes},
    )
    if seated.complete:
        standings = {standing.id: standing for standing in judgment.earlier}
        outcome.revised += [restate(f, standings.get(f.id), case.document, case.recent) for f in to_recheck(case.plan)]
        outcome.review = Review(
            version=case.document.digest,
            whole_version=case.document.digest,
            baseline=case.plan.baseline if case.baseline and case.edit else None,
            terms=case.plan.terms,
            mode=seated.mode,
            seats=seated.seats,
            trivial=seated.trivial,
            summary=judgment.summary,
            confidence=judgment.confidence,
            vague=judgment.too_vague,
            questions=judgment.questions,
            conflicts=[Conflict(roles=c.roles, issue=c.issue, resolution=c.resolution) for c in judgment.conflicts],
            gaps=judgment.gaps,
            read=list(dossier.sources),
            unread=dossier.unread,
            consensus=consensus,
        )
    return outcome

"""The whole panel reads the whole plan."""

from dataclasses import dataclass

from app.deliberation.answers import Point, Reading, Scope
from app.deliberation.desk import Desk, together
from app.deliberation.evidence import anchored, to_recheck
from app.deliberation.grounding import Dossier
from app.deliberation.looking.lookups import Lookup
from app.deliberation.looking.turns import Allowance
from app.deliberation.review.case import Case
from app.deliberation.review.closing import restated, summary_of
from app.deliberation.review.judging import decisions_of, judge
from app.deliberation.review.seating import scope, seating, sure_seats
from app.deliberation.review.ultra import second_opinions
from app.ledger.plans import Conflict, Outcome, Review


@dataclass(frozen=True)
class Heard:
    """What one role found, and the lookups that would settle its guesses."""

    role: str
    points: list[Point]
    lookups: list[Lookup]

    @classmethod
    def of(cls, role: str, points: list[Point], lookups: list[Lookup]) -> "Heard":
        return cls(role, points, lookups if any(point.basis == "guess" for point in points) else [])


async def read_as(desk: Desk, case: Case, dossier: Dossier, role: str, allowance: Allowance) -> Heard:
    # Once a plan has drifted it is read as if new, and the judge sorts out what came from the edit.
    afresh = {"edit": None} if case.baseline is None and case.drifted else {}
    inquiry = dossier.inquiry(desk, allowance)
    reading = await inquiry.ask(role, Reading, dossier.briefing, case.binding() | afresh, cache=True)
    return Heard.of(role, reading.findings, reading.lookups)


async def convene(desk: Desk, case: Case, dossier: Dossier, scoped: Scope | None = None) -> Outcome:
    early = sure_seats(desk, case)
    tracer = "architect" if "architect" in early else early[0]

    async def hear(role: str) -> Heard:
        return await read_as(desk, case, dossier, role, dossier.thorough if role == tracer else dossier.focused)

    async def scoped_roles() -> list[Heard]:
        nonlocal scoped
        scoped = scoped or await scope(desk, {"plan": case.document.text})
        return await together(hear(role) for role in seating(desk, case, scoped).seats if role not in early)

    # The first roles warm the provider's cache while the scoper runs.
    first, rest = await together([together(map(hear, early)), scoped_roles()])
    assert scoped is not None
    seated = seating(desk, case, scoped)
    findings = await anchored(desk, dossier, [(heard.role, heard.points) for heard in [*first, *rest]])
    lookups = [lookup for heard in [*first, *rest] for lookup in heard.lookups]
    witnesses = [] if seated.mode == "lite" else list(seated.seats)
    ruled = await judge(desk, case, dossier, findings, lookups, cross_examine=witnesses)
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
        outcome.revised += await restated(desk, dossier, to_recheck(case.plan), ruled.standings, case.recent)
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

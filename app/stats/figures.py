"""The figures for any set of facts. Their fields are the JSON that `stats` prints."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean, median
from typing import get_args

from app.stats.facts import Facts, Fate, FindingFact, PlanFact, PullFact, RatingFact, RunFact

FATES: tuple[Fate, ...] = get_args(Fate)
CONVERSATION = ("ask", "dispute", "fix")
SCORED_FATES = ("fixed", "dismissed", "withdrawn", "overridden")
SCORED_RATINGS = ("useful", "wrong", "noise")
DOLLAR_DIGITS = 6


@dataclass(frozen=True)
class Spread:
    """How some durations are spread. With none, only `count` has a value."""

    count: int = 0
    median: float | None = None
    mean: float | None = None
    p90: float | None = None
    longest: float | None = None

    @classmethod
    def of(cls, seconds: Iterable[float | None]) -> "Spread":
        known = sorted(each for each in seconds if each is not None)
        if not known:
            return cls()
        p90 = known[math.ceil(len(known) * 0.9) - 1]
        return cls(len(known), *(round(each, 3) for each in (median(known), fmean(known), p90, known[-1])))


@dataclass(frozen=True)
class Cost:
    total: float
    reviews: float
    conversation: float
    other: float
    per_plan: float | None
    per_fixed_blocker: float | None
    median_pull_request: float | None


@dataclass(frozen=True)
class Figures:
    plans: int
    reviews: int
    pull_requests: int
    blockers: dict[str, int]  # `raised`, and each fate; the fates add up to it
    seconds_to_verdict: Spread
    seconds_blocked: Spread  # of the pull requests that no longer are
    seconds_still_blocked: Spread
    untimed_pull_requests: int
    cost_usd: Cost


@dataclass
class Score:
    """One role's findings of every severity, its ratings and its cost."""

    raised: int = 0
    fixed: int = 0
    dismissed: int = 0
    withdrawn: int = 0
    overridden: int = 0
    useful: int = 0
    wrong: int = 0
    noise: int = 0
    cost_usd: float = 0


def figures_of(facts: Facts) -> Figures:
    plans = list(facts.of(PlanFact))
    pulls = list(facts.of(PullFact))
    runs = list(facts.of(RunFact))
    blockers = count_blockers(facts.of(FindingFact))
    return Figures(
        plans=len(plans),
        reviews=sum(run.gave_verdict for run in runs),
        pull_requests=len(pulls),
        blockers=blockers,
        seconds_to_verdict=Spread.of(plan.seconds_to_verdict for plan in plans),
        seconds_blocked=Spread.of(pull.seconds_blocked for pull in pulls if not pull.still_blocked),
        seconds_still_blocked=Spread.of(pull.seconds_blocked for pull in pulls if pull.still_blocked),
        untimed_pull_requests=sum(not pull.timed for pull in pulls),
        cost_usd=_cost(runs, len(plans), blockers["fixed"]),
    )


def count_blockers(findings: Iterable[FindingFact]) -> dict[str, int]:
    fates = Counter(finding.fate for finding in findings if finding.blocker)
    return {"raised": fates.total(), **{str(fate): fates[fate] for fate in FATES}}


def scores_of(facts: Facts) -> dict[str, Score]:
    """By role, the busiest first. A finding that two roles raised counts for both."""
    own: defaultdict[str, Facts] = defaultdict(Facts)
    costs: defaultdict[str, float] = defaultdict(float)
    for fact in facts.all:
        if isinstance(fact, FindingFact | RatingFact):
            for role in fact.roles:
                own[role].all.append(fact)
        elif isinstance(fact, RunFact):
            for role, usd in fact.usd_by_role.items():
                costs[role] += usd
    scores = {role: _score(own[role], costs[role]) for role in {*own, *costs}}
    return dict(sorted(scores.items(), key=lambda item: (-item[1].raised, -item[1].cost_usd, item[0])))


def total_score(facts: Facts) -> Score:
    return _score(facts, _dollars(run.usd for run in facts.of(RunFact)))


def _score(facts: Facts, usd: float) -> Score:
    fates = Counter[str](finding.fate for finding in facts.of(FindingFact))
    fates["fixed"] += fates.pop("closed_fixed", 0)  # the reviewer was right, whatever became of the plan
    ratings = Counter(each.rating for each in facts.of(RatingFact))
    counts = {name: fates[name] for name in SCORED_FATES} | {name: ratings[name] for name in SCORED_RATINGS}
    return Score(raised=fates.total(), **counts, cost_usd=usd)


def _cost(runs: list[RunFact], plans: int, fixed: int) -> Cost:
    total = _dollars(run.usd for run in runs)
    by_place: defaultdict[tuple[str, str], float] = defaultdict(float)
    for run in runs:
        by_place[run.repository, run.place] += run.usd
    reviewed = [by_place[place] for place in {(run.repository, run.place) for run in runs if run.gave_verdict}]
    return Cost(
        total=total,
        reviews=_dollars(run.usd for run in runs if run.kind == "review"),
        conversation=_dollars(run.usd for run in runs if run.kind in CONVERSATION),
        other=_dollars(run.usd for run in runs if run.kind not in ("review", *CONVERSATION)),
        per_plan=round(total / plans, DOLLAR_DIGITS) if plans else None,
        per_fixed_blocker=round(total / fixed, DOLLAR_DIGITS) if fixed else None,
        median_pull_request=round(median(reviewed), DOLLAR_DIGITS) if reviewed else None,
    )


def _dollars(amounts: Iterable[float]) -> float:
    return round(math.fsum(amounts), DOLLAR_DIGITS)

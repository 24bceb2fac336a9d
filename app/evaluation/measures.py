"""The figures. A run that failed is counted apart, and never as a hit or a miss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from app.evaluation.keys import AnswerKey
from app.evaluation.results import Arm, CaseResult, Stage, Trial

Unit = Literal["share", "mean", "tokens", "usd", "seconds"]
Count = Callable[[Trial, AnswerKey], tuple[float, int]]  # a trial's score, and what it is out of
NOT_COUNTED = (0, 0)


@dataclass(frozen=True)
class Measurement:
    unit: Unit
    total: float
    of: int
    failed: int

    @property
    def value(self) -> float | None:
        return self.total / self.of if self.of else None

    def __str__(self) -> str:
        forms = {"share": "{total:g}/{of}", "mean": "{value:.1f}", "usd": "${value:.3f}", "seconds": "{value:.1f} s"}
        forms["tokens"] = "{value:,.0f}"
        shown = forms[self.unit].format(total=self.total, of=self.of, value=self.value) if self.of else "–"
        return f"{shown} ({self.failed} failed)" if self.failed else shown


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    stages: tuple[Stage, ...]
    count: Count
    unit: Unit = "share"
    matched: bool = False  # it needs the matcher's answer
    better: Literal["higher", "lower"] = "higher"

    def figure(self, results: Sequence[CaseResult], arm: Arm) -> Measurement:
        trials = [(trial, result) for result in results for stage in self.stages if (trial := result.trial(arm, stage))]
        counts = [
            self.count(trial, result.key)
            for trial, result in trials
            if not (trial.error or (self.matched and result.matching_error))
        ]
        total = sum(hit for hit, _ in counts)
        possible = sum(of for _, of in counts)
        return Measurement(self.unit, total, possible, failed=len(trials) - len(counts))


@dataclass(frozen=True)
class Row:
    name: str
    label: str
    unit: Unit
    better: str
    figures: dict[Arm, Measurement]


def _one_if(hit: bool) -> tuple[int, int]:
    return (1, 1) if hit else (0, 1)


def _named(trial: Trial, wanted: Sequence[str], *, blocking: bool = False) -> tuple[int, int]:
    named = {name for finding in trial.findings if finding.blocker or not blocking for name in finding.matches}
    return len(named.intersection(wanted)), len(wanted)


def _proved(trial: Trial, key: AnswerKey) -> tuple[int, int]:
    wanted = {flaw.id for flaw in key.flaws if flaw.severity == "blocker" and flaw.source}
    proved = {name for finding in trial.findings if finding.blocker and finding.proof for name in finding.matches}
    return len(proved & wanted), len(wanted)


def _tops_the_list(trial: Trial, key: AnswerKey) -> tuple[int, int]:
    """Whether every planted blocker comes before anything else."""
    planted = set(key.planted("blocker"))
    seen = set[str]()
    for finding in trial.findings:
        if planted.isdisjoint(finding.matches):
            break
        seen.update(finding.matches)
    return _one_if(planted <= seen) if planted else NOT_COUNTED


def _stopped(trial: Trial, _: AnswerKey) -> tuple[int, int]:
    return _one_if(trial.stopped)


def _opened(trial: Trial, _: AnswerKey) -> tuple[int, int]:
    return _one_if(not trial.stopped) if trial.stopped_before else NOT_COUNTED


def _shown(trial: Trial, _: AnswerKey) -> tuple[int, int]:
    return len(trial.findings), 1


FLAWED: tuple[Stage, ...] = ("flawed",)
BOTH: tuple[Stage, ...] = ("flawed", "sound")
QUALITY = (
    Measure("flawed_stopped", "Flawed plans stopped", FLAWED, _stopped),
    Measure(
        "blockers_found", "Planted blockers found", FLAWED, lambda t, k: _named(t, k.planted("blocker")), matched=True
    ),
    Measure(
        "blockers_blocking",
        "Planted blockers that block",
        FLAWED,
        lambda t, k: _named(t, k.planted("blocker"), blocking=True),
        matched=True,
    ),
    Measure("blockers_proved", "Those in the code that block with a checked quote", FLAWED, _proved, matched=True),
    Measure("blockers_on_top", "Lists topped by all planted blockers", FLAWED, _tops_the_list, matched=True),
    Measure(
        "warnings_found", "Planted warnings found", FLAWED, lambda t, k: _named(t, k.planted("warning")), matched=True
    ),
    Measure("sound_blocked", "Sound plans blocked", ("sound",), _stopped, better="lower"),
    Measure(
        "decoys_raised", "Decoys raised", BOTH, lambda t, k: _named(t, [*k.named_decoys]), matched=True, better="lower"
    ),
    Measure("shown_on_flawed", "Findings shown on a flawed plan", FLAWED, _shown, "mean", better="lower"),
    Measure("shown_on_sound", "Findings shown on a sound plan", ("sound",), _shown, "mean", better="lower"),
    Measure(
        "blockers_closed", "Blockers closed by the fix", ("fix",), lambda t, _: (t.blockers_closed, t.blockers_before)
    ),
    Measure("opened_by_fix", "Shut gates opened by the fix", ("fix",), _opened),
)


def _expense(name: str, label: str, unit: Unit, stages: tuple[Stage, ...] = BOTH, field: str = "") -> Measure:
    return Measure(name, label, stages, lambda t, _: (getattr(t.expense, field or name), 1), unit, better="lower")


SIMULATED = (
    _expense("calls", "Model calls in a review", "mean"),
    _expense("calls_in_a_row", "Calls one after another", "mean"),
    _expense("input_tokens", "Input tokens", "tokens"),
    _expense("cached_tokens", "Of those, read from the cache", "tokens"),
    _expense("output_tokens", "Output tokens", "tokens"),
    _expense("simulated_usd", "Simulated cost of a review", "usd"),
    _expense("simulated_fix_usd", "Simulated cost of reviewing the fix", "usd", ("fix",), "simulated_usd"),
)
BILLED = (
    Measure("review_usd", "Bill for a review", BOTH, lambda t, _: (t.cost_usd, 1), "usd", better="lower"),
    Measure("review_seconds", "Time of a review", BOTH, lambda t, _: (t.seconds, 1), "seconds", better="lower"),
    Measure("fix_usd", "Bill for reviewing the fix", ("fix",), lambda t, _: (t.cost_usd, 1), "usd", better="lower"),
)


def _same_gate(results: Sequence[CaseResult], arm: Arm) -> Measurement:
    """Counts the plans that got the same gate on every run, among those reviewed more than once."""
    runs: dict[tuple[str, Stage], list[Trial]] = {}
    for result in results:
        for stage in BOTH:
            if trial := result.trial(arm, stage):
                runs.setdefault((result.case, stage), []).append(trial)
    repeated = [trials for trials in runs.values() if len(trials) > 1]
    gates = [{trial.stopped for trial in trials} for trials in repeated if not any(trial.error for trial in trials)]
    return Measurement("share", sum(len(each) == 1 for each in gates), len(gates), len(repeated) - len(gates))


def tabulate(results: Sequence[CaseResult], arms: Sequence[Arm], *, with_cost: bool) -> list[Row]:
    """Makes a row for each measure that applies to at least one arm."""

    def row(measure: Measure) -> Row:
        figures = {arm: measure.figure(results, arm) for arm in arms}
        return Row(measure.name, measure.label, measure.unit, measure.better, figures)

    steady = {arm: _same_gate(results, arm) for arm in arms}
    rows = [
        *map(row, QUALITY),
        Row("same_gate", "Plans with the same gate on every run", "share", "higher", steady),
        *map(row, SIMULATED),
        *map(row, BILLED if with_cost else ()),
    ]
    return [each for each in rows if any(figure.of or figure.failed for figure in each.figures.values())]

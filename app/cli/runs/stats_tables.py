"""What `stats` prints: the totals, then a row for each repository, role or week."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple, fields

from app.local.terminal import one_line, print_table, say
from app.stats.figures import Figures, Score, Spread, total_score
from app.stats.summary import PeriodSummary
from app.stats.wording import FATE_NAMES, ROLE_NAMES, day_range, dollars, duration, plural

MAIN_FATES = ("fixed", "dismissed", "overridden")
COLUMNS = ("Plans", "Blockers", "Fixed", "Dismissed", "Overridden", "To verdict", "Blocked", "Cost", "A plan", "A fix")


def print_summary(summary: PeriodSummary, by: str) -> None:
    if summary.on_record is None:
        return say("No runs.")
    period = f"{summary.period_name} ({summary.period.zone})"
    if not summary.facts.all:
        return say(f"No runs in this period: {period}. The record covers {day_range(summary.on_record)}.")
    say(period, "bold")
    for label, text in _total_lines(summary.totals):
        say(f"{label:<19}{text}")
    say()
    if by == "role":
        _print_roles(summary)
    elif by == "repo":
        _print_rows("Repository", summary.repositories, summary.totals)
    else:
        _print_rows("Week of", {str(day): row for day, row in summary.over_time("week").items()}, summary.totals)
    for noisy in summary.noisy_roles:
        where = one_line(", ".join(noisy.repositories)) or "the organisation"
        share = f"{noisy.dismissed} of its {noisy.raised} findings"
        say(f"\n{_role_label(noisy.role)}: {share} were dismissed or withdrawn.")
        say(f"To quiet it, add to the config of {where}: {noisy.config_line}")
    return None


def _total_lines(totals: Figures) -> Iterator[tuple[str, str]]:
    blockers = totals.blockers
    cost = totals.cost_usd
    yield "Plans reviewed", f"{totals.plans:,}, in {plural(totals.reviews, 'review')}"
    yield "Blockers raised", f"{blockers['raised']:,}"
    for fate, name in FATE_NAMES.items():
        if blockers[fate] or (blockers["raised"] and fate in MAIN_FATES):
            yield "", f"{blockers[fate]:,} {name}"
    yield "Time to a verdict", _spread(totals.seconds_to_verdict, "plan")
    yield "Time blocked", _spread(totals.seconds_blocked, "pull request")
    if still := totals.seconds_still_blocked.count:
        yield "", f"{still:,} still blocked, the longest for {duration(totals.seconds_still_blocked.longest)}"
    if untimed := totals.untimed_pull_requests:
        yield "", f"times and merges are unknown for {plural(untimed, 'pull request')} from 0.1.0"
    parts = f"reviews {dollars(cost.reviews)}, conversation {dollars(cost.conversation)}, other {dollars(cost.other)}"
    yield "Cost", f"{dollars(cost.total)}: {parts}"
    shares = {"a plan": cost.per_plan, "a fixed blocker": cost.per_fixed_blocker}
    if each := ", ".join(f"{dollars(amount)} {name}" for name, amount in shares.items() if amount is not None):
        yield "", each


def _spread(spread: Spread, noun: str) -> str:
    if not spread.count:
        return "none to measure"
    times = f"median {duration(spread.median)}, mean {duration(spread.mean)}, 90% within {duration(spread.p90)}"
    return f"{times} ({plural(spread.count, noun)})"


def _print_rows(heading: str, rows: Mapping[str, Figures], totals: Figures) -> None:
    print_table((heading, *COLUMNS), [(name, *_cells(row)) for name, row in (*rows.items(), ("Total", totals))])


def _cells(row: Figures) -> list[object]:
    cost = row.cost_usd
    return [
        row.plans,
        *(row.blockers[name] for name in ("raised", *MAIN_FATES)),
        duration(row.seconds_to_verdict.median),
        duration(row.seconds_blocked.median),
        *map(dollars, (cost.total, cost.per_plan, cost.per_fixed_blocker)),
    ]


def _print_roles(summary: PeriodSummary) -> None:
    counts = [field.name.capitalize() for field in fields(Score)[:-1]]
    rows = [
        (_role_label(role), *_role_cells(score, summary.role_blockers[role])) for role, score in summary.scores.items()
    ]
    rows.append(("Total", *_role_cells(total_score(summary.facts), summary.totals.blockers)))
    say("Findings of every severity. One that two roles raised counts for both, and once in the total.")
    print_table(("Role", *counts, "Cost", "Blockers", "Blockers fixed"), rows)


def _role_label(role: str) -> str:
    return f"{ROLE_NAMES[role]} ({role})" if role in ROLE_NAMES else role


def _role_cells(score: Score, blockers: Mapping[str, int]) -> list[object]:
    return [*astuple(score)[:-1], dollars(score.cost_usd), blockers["raised"], blockers["fixed"]]

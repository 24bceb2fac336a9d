"""A period's figures, in total and by repository, role or stretch of time."""

from dataclasses import asdict
from datetime import date, datetime, timedelta
from functools import cached_property

from app.stats.facts import Facts, FindingFact
from app.stats.figures import Figures, count_blockers, figures_of, scores_of
from app.stats.noisy_roles import noisy_roles
from app.stats.period import Period, Unit, after, start_of
from app.stats.wording import day_range, long_day


class PeriodSummary:
    def __init__(self, record: Facts, period: Period, now: datetime) -> None:
        self.period = period
        self.now = now
        self.facts = record.where(lambda fact: period.holds(fact.at))
        self.totals = figures_of(self.facts)
        self.scores = scores_of(self.facts)
        self.noisy_roles = noisy_roles(self.facts)
        moments = [fact.at for fact in record.all]
        # The days of everything on record, in the period or not.
        self.on_record = (period.day_of(min(moments)), period.day_of(max(moments))) if moments else None

    @cached_property
    def days(self) -> tuple[date, date]:
        """The first and the last day of the period. An open end stops at the oldest fact, or today."""
        period = self.period
        today = period.day_of(self.now)
        oldest, newest = self.on_record or (today, today)
        last = period.day_of(period.until - timedelta(microseconds=1)) if period.until else max(today, newest)
        first = period.day_of(period.since) if period.since else min(oldest, last)
        return first, max(first, last)

    @property
    def period_name(self) -> str:
        first, last = self.days
        if self.facts.all or (self.period.since is None) == (self.period.until is None):
            return day_range(self.days)
        return f"from {long_day(first)}" if self.period.since else f"up to {long_day(last)}"

    @cached_property
    def recorded_days(self) -> tuple[date, date]:
        """`days`, less those before the record begins and those still to come."""
        first, last = self.days
        oldest, newest = self.on_record or self.days
        return max(first, oldest), min(last, max(newest, self.period.day_of(self.now)))

    @cached_property
    def repositories(self) -> dict[str, Figures]:
        """The busiest first."""
        groups = self.facts.split(lambda fact: fact.repository)
        rows = [(name, figures_of(facts)) for name, facts in groups.items()]
        return dict(sorted(rows, key=lambda row: (-row[1].plans, -row[1].cost_usd.total, row[0])))

    @cached_property
    def role_blockers(self) -> dict[str, dict[str, int]]:
        blockers = [finding for finding in self.facts.of(FindingFact) if finding.blocker]
        return {role: count_blockers(each for each in blockers if role in each.roles) for role in self.scores}

    def over_time(self, unit: Unit) -> dict[date, Figures]:
        """By the first day of each day, week or month, the quiet ones too."""
        groups = self.facts.split(lambda fact: start_of(unit, self.period.day_of(fact.at)))
        first, last = self.recorded_days
        rows = {}
        start = start_of(unit, first)
        while groups and start <= last:
            rows[start] = figures_of(groups.get(start, Facts()))
            start = after(unit, start)
        return rows

    @cached_property
    def fixed_blockers(self) -> list[FindingFact]:
        """The latest fix first."""
        fixed = [each for each in self.facts.of(FindingFact) if each.blocker and each.fate == "fixed"]
        return sorted(fixed, key=lambda each: (each.closed_at or each.at, each.title), reverse=True)

    def as_json(self, by: str) -> dict[str, object]:
        period = self.period
        ends = {"since": period.since, "until": period.until}
        return {
            **{name: end.astimezone(period.zone).isoformat() if end else None for name, end in ends.items()},
            "timezone": str(period.zone),
            "totals": asdict(self.totals),
            "by": by,
            "rows": self._json_rows(by),
            "roles": {role: asdict(score) for role, score in self.scores.items()},
            "noisy_roles": [asdict(noisy) for noisy in self.noisy_roles],
        }

    def _json_rows(self, by: str) -> list[dict[str, object]]:
        if by == "repo":
            return [{"repo": name, **asdict(figures)} for name, figures in self.repositories.items()]
        if by == "week":
            return [{"week": str(monday), **asdict(figures)} for monday, figures in self.over_time("week").items()]
        return [
            {"role": role, "blockers": self.role_blockers[role], "cost_usd": {"total": score.cost_usd}}
            for role, score in self.scores.items()
        ]

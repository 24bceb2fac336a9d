"""The page's bar charts, as heights in per cent. The page draws them with CSS, so their labels fit any width."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date

from app.stats import wording
from app.stats.figures import Figures
from app.stats.period import Unit

MOST_DAYS = 45
MOST_WEEKS = 53
MOST_LABELS = 4
TIME_UNITS = {"s": 1, "min": 60, "h": 3600, "days": 86400}


@dataclass(frozen=True)
class Bar:
    label: str  # only some bars have one
    caption: str
    parts: dict[str, float]  # by colour, from the bottom


@dataclass(frozen=True)
class Chart:
    title: str
    legend: dict[str, str]  # by colour
    ticks: list[str]  # from the top
    bars: list[Bar]


def unit_for(days: tuple[date, date]) -> Unit:
    length = (days[1] - days[0]).days + 1
    if length <= MOST_DAYS:
        return "day"
    return "week" if length <= MOST_WEEKS * 7 else "month"


def blocker_parts(blockers: Mapping[str, int]) -> dict[str, float]:
    named = {fate: blockers[fate] for fate in ("fixed", "dismissed", "overridden")}
    return {**named, "rest": blockers["raised"] - sum(named.values())}


def charts_of(rows: Mapping[date, Figures], unit: Unit) -> list[Chart]:
    """Those that have anything to show."""
    blocker_legend = {"fixed": "Fixed", "dismissed": "Dismissed", "overridden": "Overridden", "rest": "Other, or open"}
    cost_legend = {"main": "Reviews", "second": "Conversation", "rest": "Other commands"}
    plotter = _Plotter(rows, unit)
    charts = [
        plotter.counts("Blockers raised, and what became of them", blocker_legend, lambda f: blocker_parts(f.blockers)),
        plotter.counts("Plans reviewed", {}, lambda f: {"main": f.plans}),
        plotter.money("Cost", cost_legend, _cost_parts),
        plotter.money("Cost for a plan", {}, lambda f: {"main": f.cost_usd.per_plan}),
        plotter.money("Cost for a fixed blocker", {}, lambda f: {"main": f.cost_usd.per_fixed_blocker}),
        plotter.time("Time to a verdict, median", lambda f: f.seconds_to_verdict.median),
        plotter.time("Time blocked, median", lambda f: f.seconds_blocked.median),
    ]
    return [chart for chart in charts if chart]


def _cost_parts(figures: Figures) -> dict[str, float]:
    cost = figures.cost_usd
    return {"main": cost.reviews, "second": cost.conversation, "rest": cost.other}


Parts = Callable[[Figures], Mapping[str, float | None]]
Words = Callable[[float], str]


@dataclass(frozen=True)
class _Plotter:
    rows: Mapping[date, Figures]
    unit: Unit

    def counts(self, title: str, legend: dict[str, str], parts: Parts) -> Chart | None:
        top = _round_up(max(self._highest(parts), 2))
        return self._chart(title, legend, parts, top, "{:,.0f}".format, "{:,.0f}".format)

    def money(self, title: str, legend: dict[str, str], parts: Parts) -> Chart | None:
        top = _round_up(max(self._highest(parts), 0.02))
        tick = "${:,.0f}" if top >= 2 else "${:.2f}"
        return self._chart(title, legend, parts, top, tick.format, wording.dollars)

    def time(self, title: str, seconds: Callable[[Figures], float | None]) -> Chart | None:
        def parts(figures: Figures) -> dict[str, float | None]:
            return {"main": seconds(figures)}

        highest = max(self._highest(parts), 2)
        name = [name for name, size in TIME_UNITS.items() if highest >= 2 * size][-1]
        size = TIME_UNITS[name]
        top = _round_up(highest / size) * size
        return self._chart(title, {}, parts, top, lambda value: f"{value / size:g} {name}", wording.duration)

    def _highest(self, parts: Parts) -> float:
        return max((sum(filter(None, parts(figures).values())) for figures in self.rows.values()), default=0)

    def _chart(
        self, title: str, legend: dict[str, str], parts: Parts, top: float, tick: Words, words: Words
    ) -> Chart | None:
        if not self._highest(parts):
            return None
        every = math.ceil(len(self.rows) / MOST_LABELS)
        bars = []
        for index, (start, figures) in enumerate(self.rows.items()):
            values = {colour: value for colour, value in parts(figures).items() if value}
            told = ", ".join(f"{legend.get(colour, '')} {words(value)}".strip() for colour, value in values.items())
            name = f"{start:%b %Y}" if self.unit == "month" else wording.short_day(start)
            heights = {colour: round(100 * value / top, 2) for colour, value in values.items()}
            bars.append(Bar(name if index % every == every // 2 else "", f"{name}: {told or 'none'}", heights))
        return Chart(title, legend, [tick(top), tick(top / 2), "0"], bars)


def _round_up(value: float) -> float:
    """The next round number whose half is round too."""
    power: float = 10 ** math.floor(math.log10(value))
    steps = (1, 2, 4, 6, 8, 10) if value < 10 else (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10)
    return next(step * power for step in steps if step * power >= value)

"""The results as a table, as JSON and as a chart."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

from jinja2 import Environment, PackageLoader, StrictUndefined

from app.evaluation.measures import Row, tabulate
from app.evaluation.results import Arm, CaseResult
from app.rendering.render import render

LABELS: dict[Arm, str] = {"panel": "Panel", "lite": "Lite", "agent": "Agent"}


@dataclass(frozen=True)
class Scorecard:
    results: Sequence[CaseResult]
    arms: Sequence[Arm]
    with_cost: bool

    @cached_property
    def rows(self) -> list[Row]:
        return tabulate(self.results, self.arms, with_cost=self.with_cost)

    @property
    def labels(self) -> dict[Arm, str]:
        return {arm: LABELS[arm] for arm in self.arms}

    @property
    def cases(self) -> int:
        return len({result.case for result in self.results})

    @property
    def repeats(self) -> int:
        return max(result.repeat for result in self.results)

    @property
    def models(self) -> list[str]:
        return sorted({model for result in self.results for trial in result.trials for model in trial.models})

    @property
    def failures(self) -> list[str]:
        return [f"{result.case}, run {result.repeat}, {error}" for result in self.results for error in result.errors]

    def markdown(self) -> str:
        return str(render("evaluation", "report", self)) + "\n"

    def data(self) -> dict[str, object]:
        unreal = set() if self.with_cost else {"cost_usd", "seconds"}
        return {
            "cases": self.cases,
            "repeats": self.repeats,
            "models": self.models,
            "failures": self.failures,
            "measures": {
                row.name: {arm: asdict(figure) | {"value": figure.value} for arm, figure in row.figures.items()}
                for row in self.rows
            },
            "results": [each.model_dump(mode="json", exclude={"trials": {"__all__": unreal}}) for each in self.results],
        }

    def chart(self) -> str:
        environment = Environment(
            loader=PackageLoader("templates", "."), undefined=StrictUndefined, autoescape=True, trim_blocks=True
        )
        scaled = [(row, self._full_bar(row)) for row in self.rows]
        return environment.get_template("evaluation.svg").render(card=self, scaled=scaled) + "\n"

    def _full_bar(self, row: Row) -> float:
        """The value that fills a bar of the chart. Rows in one unit share a scale."""
        values = [figure.value or 0 for each in self.rows if each.unit == row.unit for figure in each.figures.values()]
        return 1 if row.unit == "share" else max(values) or 1

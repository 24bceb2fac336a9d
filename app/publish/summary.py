"""The summary comment: the verdict, what is proposed, what was waived, and one line for each finding."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from app.ledger.decisions import Decision
from app.ledger.findings import WAIVED, Finding
from app.publish.boards import board_key
from app.publish.report import PlanFinding, Report
from app.rendering.render import render

MOST_WARNINGS_ON_SHOW = 5


@dataclass
class Summary:
    report: Report
    links: Mapping[str, str]  # addresses of posts, by key
    check: int | None = None  # the id of the check run that holds the full report

    def text(self) -> str:
        return str(render("summary", "summary", self))

    def finding_link(self, finding: Finding) -> str:
        """The address of the post that holds the finding's text, if one does."""
        announced = self.report.ledger.announced.findings.get(finding.id)
        if announced is None:
            return ""
        return self.links.get(finding.id if announced.has_thread else announced.review, "")

    def decision_link(self, decision: Decision) -> str:
        return self.links.get(board_key(decision), "")

    @cached_property
    def warnings(self) -> list[PlanFinding]:
        """After the blockers and the definition of done, what is most worth doing."""
        listed = {finding.id for _, finding in [*self.report.blockers, *self.report.done_items]}
        rest = [each for each in self.report.open if each[1].id not in listed and each[1].severity != "suggestion"]
        return rest[:MOST_WARNINGS_ON_SHOW]

    @cached_property
    def on_show(self) -> list[PlanFinding]:
        return [*self.report.blockers, *self.report.done_items, *self.warnings]

    @cached_property
    def folded(self) -> list[PlanFinding]:
        """The open findings that have no line on show, and those whose text no other post holds."""
        shown = {finding.id for _, finding in self.on_show}
        return [each for each in self.report.open if each[1].id not in shown or not self.finding_link(each[1])]

    @property
    def waived(self) -> list[PlanFinding]:
        return [(plan, finding) for plan, finding in self.report.closed if finding.status in WAIVED]

    @property
    def fixed(self) -> list[PlanFinding]:
        return [(plan, finding) for plan, finding in self.report.closed if finding.status not in WAIVED]

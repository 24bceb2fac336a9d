"""A review's result for GitHub Actions."""

import os
from collections.abc import Sequence
from pathlib import Path

from app.ledger import gate
from app.local import terminal
from app.local.results import Result, exit_status
from app.local.terminal import plain
from app.publish.report import Report
from app.rendering.render import render


def _command_text(text: str, *, is_property: bool = False) -> str:
    escaped = plain(text).plain.replace("%", "%25").replace("\n", "%0A")
    return escaped.replace(":", "%3A").replace(",", "%2C") if is_property else escaped


def _annotate(level: str, fields: dict[str, str], message: str) -> None:
    place = ",".join(f"{name}={_command_text(value, is_property=True)}" for name, value in fields.items())
    print(f"::{level} {place}::{_command_text(message)}")


def _headline(results: Sequence[Result]) -> str:
    """That of the plan which does most to fail the job. Among equals, one with a waiver speaks."""

    def rank(result: Result) -> tuple[int, int, bool]:
        status = (terminal.FAILED, terminal.UNSETTLED, terminal.PASSED).index(exit_status([result]))
        return status, list(gate.Verdict).index(result.verdict), not Report(result.ledger).waived

    if not results:
        return gate.Verdict.PASS
    report = Report(min(results, key=rank).ledger)
    if not report.qualified:
        return report.label  # the annotations say the rest
    return terminal.one_line(f"{report.label} · {render('headline', 'details', report)}")


def show_for_actions(results: Sequence[Result]) -> None:
    """Nothing from a plan is printed outside an annotation, where the runner could take it for a command."""
    for result in results:
        for finding in result.plan.open_findings:
            level = "error" if finding.blocker else "notice" if finding.severity == "suggestion" else "warning"
            fields = {"file": result.name, "title": f"{finding.id} {finding.title}"}
            if finding.anchor and not finding.displaced:
                fields |= {"line": str(finding.anchor.line), "endLine": str(finding.anchor.end_line)}
            _annotate(level, fields, f"{finding.failure}\nFix: {finding.fix}")
        for decision in gate.holding_decisions(result.ledger, result.plan):
            _annotate("error", {"file": result.name, "title": f"{decision.id} needs a decision"}, decision.question)
    print(f"Plan Panel: {_headline(results)}")
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        reports = [result.record.papers["review.md"] for result in results] or ["No plan changed in substance.\n"]
        with Path(summary).open("a", encoding="utf-8") as file:
            file.write("\n".join(reports))

"""A review's result for GitHub Actions."""

import os
from collections.abc import Sequence
from pathlib import Path

from app.ledger import gate
from app.ledger.findings import Finding
from app.local import terminal
from app.local.results import WORST_STATUS_FIRST, PlanResult
from app.local.terminal import plain
from app.publish.report import Report
from app.rendering.render import render


def show_for_actions(results: Sequence[PlanResult], note: str) -> None:
    """Prints annotations and the headline, and writes the job's summary. `note` says why there is no plan.

    Nothing from a plan is printed outside an annotation, where the runner could take it for a command.
    """
    for result in results:
        annotate_plan(result)
    waiting = {result.failure: result.status for result in results if result.record is None}
    for reason, status in waiting.items():
        annotate("warning" if status == terminal.PASSED else "error", {"title": "Not reviewed"}, reason)
    print(f"Plan Panel: {_headline(results)}")
    add_to_job_summary(_summary(results, note))


def add_to_job_summary(text: str) -> None:
    _append("GITHUB_STEP_SUMMARY", text)


def set_output(name: str, value: str) -> None:
    _append("GITHUB_OUTPUT", f"{name}={value}\n")


def _append(variable: str, text: str) -> None:
    """Adds to the runner's file that the variable names, if there is one."""
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text)


def annotate_plan(result: PlanResult) -> None:
    """Only a plan that fails the job gets errors. Under an override or an advisory gate they are warnings."""
    worst = "warning" if result.status == terminal.PASSED or result.plan.overridden else "error"
    for finding in result.plan.open_findings:
        fields = {"file": result.file_of(finding.anchor), "title": f"{finding.id} {finding.title}"}
        if finding.anchor and not finding.displaced:
            fields |= {"line": str(finding.anchor.line), "endLine": str(finding.anchor.end_line)}
        annotate(worst if finding.blocker else _level(finding), fields, f"{finding.failure}\nFix: {finding.fix}")
    for decision in gate.holding_decisions(result.ledger, result.plan):
        fields = {"file": result.file_of(decision.anchor), "title": f"{decision.id} needs a decision"}
        if decision.anchor and decision.anchor.file:
            fields |= {"line": str(decision.anchor.line), "endLine": str(decision.anchor.end_line)}
        annotate(worst, fields, decision.question)


def _level(finding: Finding) -> str:
    return "notice" if finding.severity == "suggestion" else "warning"


def annotate(level: str, fields: dict[str, str], message: str) -> None:
    place = ",".join(f"{name}={_command_text(value, is_property=True)}" for name, value in fields.items())
    print(f"::{level} {place}::{_command_text(message)}")


def _command_text(text: str, *, is_property: bool = False) -> str:
    escaped = plain(text).plain.replace("%", "%25").replace("\n", "%0A")
    return escaped.replace(":", "%3A").replace(",", "%2C") if is_property else escaped


def _headline(results: Sequence[PlanResult]) -> str:
    """The headline of the plan that does most to fail the job. Among equals, one with a waiver is chosen."""

    def rank(result: PlanResult) -> tuple[int, int, bool]:
        status = WORST_STATUS_FIRST.index(result.status)
        return status, list(gate.Verdict).index(result.verdict), not Report(result.ledger).waived

    if not results:
        return gate.Verdict.PASS
    return headline_of(Report(min(results, key=rank).ledger))


def headline_of(report: Report) -> str:
    if report.overridden:
        return report.title
    if not report.qualified:
        return report.label  # the annotations say the rest
    return terminal.one_line(f"{report.label} · {render('headline', 'details', report)}")


def _summary(results: Sequence[PlanResult], note: str) -> str:
    if not results:
        return f"{render('action', 'no_plan', note)}\n"
    sections = [result.record.artifacts["review.md"] for result in results if result.record]
    names_by_reason: dict[str, list[str]] = {}
    for result in results:
        if result.record is None:
            names_by_reason.setdefault(result.failure, []).append(result.name)
    sections += [f"{render('action', 'not_reviewed', names, reason)}\n" for reason, names in names_by_reason.items()]
    return "\n".join(sections)

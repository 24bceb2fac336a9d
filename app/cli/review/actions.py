"""A review's result for GitHub Actions."""

import os
from collections.abc import Sequence
from pathlib import Path

from app.cli.results import Result
from app.cli.terminal import plain
from app.ledger import gate


def _command_text(text: str, *, is_property: bool = False) -> str:
    escaped = plain(text).plain.replace("%", "%25").replace("\n", "%0A")
    return escaped.replace(":", "%3A").replace(",", "%2C") if is_property else escaped


def show_for_actions(results: Sequence[Result]) -> None:
    """Nothing from a plan is printed outside an annotation, where the runner could take it for a command."""
    for result in results:
        for finding in result.plan.open_findings:
            level = "error" if finding.blocker else "notice" if finding.severity == "suggestion" else "warning"
            fields = {"file": result.name, "title": f"{finding.id} {finding.title}"}
            if finding.anchor and not finding.displaced:
                fields |= {"line": str(finding.anchor.line), "endLine": str(finding.anchor.end_line)}
            place = ",".join(f"{name}={_command_text(value, is_property=True)}" for name, value in fields.items())
            print(f"::{level} {place}::{_command_text(finding.failure)}%0AFix: {_command_text(finding.fix)}")
    print(f"Plan Panel: {gate.worst(result.verdict for result in results)}")
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        reports = [result.record.papers["review.md"] for result in results] or ["No plan changed in substance.\n"]
        with Path(summary).open("a", encoding="utf-8") as file:
            file.write("\n".join(reports))

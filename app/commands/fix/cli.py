"""The middle step of `plan-panel review --fix`: writes the fixes into the plan's files, and shows the diff."""

from dataclasses import dataclass
from pathlib import Path

from app.archive import RunRecord
from app.commands.fix.use_case import Fix, FixResult, findings_to_fix, run_outcome, write_fixes
from app.commands.review.cli.subjects import Subject
from app.deliberation.panel import Refused
from app.llm import NoAnswer
from app.local import terminal
from app.local.saving import overwrite_plan
from app.local.session import open_session
from app.local.terminal import BadInput, one_line, say
from app.plans import place
from app.rendering.render import render

DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


@dataclass(frozen=True)
class FixedPlan:
    name: str
    result: FixResult
    record: RunRecord
    folder: Path
    failure: str = ""  # why the files are as they were

    @property
    def edited(self) -> bool:
        return bool(self.result.written) and not self.failure


async def fix_plan(subject: Subject) -> FixedPlan | None:
    """Fixes a reviewed plan's open blockers and warnings. None if it has none."""
    findings = findings_to_fix(subject.plan) if subject.plan.reviewed else []
    if not findings:
        return None
    document = subject.document
    result = FixResult(document, [])
    failure = ""
    with terminal.progress() as progress:
        async with open_session(
            "fix", document.path, subject.project, subject.setup, subject.tree, progress
        ) as session:
            try:
                result = await write_fixes(session.panel, subject.ledger, document, findings)
            except (NoAnswer, Refused) as error:
                failure = f"The fixes for {subject.name} were not written. {error}"
            record = session.finish("failed" if failure else run_outcome([result]), result.artifacts)
    placed, _ = place(document, result.edits)
    try:
        overwrite_plan(subject.name, document, placed, session.folder)
    except BadInput as error:
        failure = str(error)
    return FixedPlan(subject.name, result, record, session.folder, failure)


def show_fixes(fixed: FixedPlan) -> None:
    say(f"\n{'Edited' if fixed.edited else 'Did not edit'} {fixed.name}", "bold")
    for fix in fixed.result.fixes:
        say(one_line(f"{fix.finding.id}: {_explain(fix)}"))
        for edit in fix.edits if fix.outcome == "by_hand" else ():
            say(one_line(f"Change “{edit.quote}” to “{edit.replacement}”."))
    if fixed.edited:
        say()
        for line in fixed.result.patch.removesuffix("\n").split("\n"):
            say(line, DIFF_STYLES.get(line[:1], ""), whole=True)
    say(f"\n{terminal.cost_line(fixed.record, fixed.folder)}\n", "dim")


def fixes_json(fixed: FixedPlan) -> dict[str, object]:
    return {
        "path": fixed.name,
        "edited": fixed.edited,
        "findings": [_fix_json(fix) for fix in fixed.result.fixes],
        "patch": fixed.result.patch,
        "error": fixed.failure or None,
        "folder": str(fixed.folder),
    }


def _fix_json(fix: Fix) -> dict[str, object]:
    edits = [vars(edit) for edit in fix.edits]
    return {"id": fix.finding.id, "outcome": fix.outcome, "note": _explain(fix), "edits": edits}


def _explain(fix: Fix) -> str:
    return fix.note if fix.outcome == "written" else f"{render('fix', fix.outcome, fix)} {fix.note}".strip()

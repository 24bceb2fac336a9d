"""Writes the edits that would fix findings. It closes none: the review of the edited plan decides that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field

from app.deliberation.answers import require_each_once
from app.deliberation.credentials import FILTER_ROLE
from app.deliberation.evidence import brief, teams_word
from app.deliberation.looking.turns import Looking
from app.deliberation.panel import Panel
from app.deliberation.plan_context import gather_plan_context
from app.deliberation.writing import Rewrite
from app.ledger.findings import Finding
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.plans import Document, Edit, changes_words, patch, place

PATCH_FILE = "fix.patch"
MEND = (
    "Code cannot make these edits. A quote must be in the plan exactly once and overlap no other, and its replacement "
    "must change it and leave tables, links and code fences whole. Failing that, its line holds text that is hidden "
    "from you, so quote another. Give your whole answer again."
)

# Each but the first names a macro of templates/fix.md.
Outcome = Literal["written", "by_hand", "needs_people", "needs_decision", "credential", "hidden"]


class ProposedFix(BaseModel):
    id: str
    edits: list[Rewrite]
    note: str = Field(description="One sentence for the author: what the edits change, or why there are none.")


class ProposedFixes(Looking):
    fixes: list[ProposedFix] = Field(description="One for each finding.")


@dataclass(frozen=True)
class Fix:
    finding: Finding
    outcome: Outcome
    note: str = ""
    edits: list[Edit] = field(default_factory=list)
    decision: str = ""  # the id of the one that it waits for


@dataclass(frozen=True)
class FixResult:
    document: Document
    fixes: list[Fix]

    @property
    def written(self) -> dict[str, list[Edit]]:
        """The edits that code can make, by the id of their finding."""
        return {fix.finding.id: fix.edits for fix in self.fixes if fix.outcome == "written"}

    @property
    def edits(self) -> list[Edit]:
        return list(dict.fromkeys(edit for edits in self.written.values() for edit in edits))

    @property
    def patch(self) -> str:
        placed, _ = place(self.document, self.edits)
        return patch(self.document, placed)

    @property
    def artifacts(self) -> dict[str, str]:
        return {"plan.md": self.document.text, PATCH_FILE: self.patch}


def run_outcome(results: Iterable[FixResult]) -> str:
    """The word that the run's record gets."""
    return "written" if any(result.written for result in results) else "nothing written"


def findings_to_fix(plan: Plan, ids: Sequence[str] = ()) -> list[Finding]:
    """The plan's open findings with these ids. With no ids, its open blockers and warnings."""
    if ids:
        return [finding for finding in plan.open_findings if finding.id in ids]
    return [finding for finding in plan.open_findings if finding.blocker or finding.severity == "warning"]


async def write_fixes(
    panel: Panel, ledger: Ledger, document: Document, findings: Sequence[Finding], wishes: str = ""
) -> FixResult:
    """A fix for each finding, or why there is none. No model is asked if the review has worded them all."""
    left_alone = {each.id: fix for each in findings if (fix := _not_ours_to_fix(ledger, document, each))}
    wanted = [finding for finding in findings if finding.id not in left_alone]
    worded = [Fix(each, "written", each.fix, [each.rewording]) for each in wanted if each.rewording]
    if len(worded) == len(wanted) and not (wishes and wanted) and not _faulty_edits(document, worded):
        fixes = worded
    else:
        fixes = await _ask_fixer(panel, ledger, document, wanted, wishes)
    by_id = left_alone | {fix.finding.id: fix for fix in fixes}
    return FixResult(document, [by_id[finding.id] for finding in findings])


def _not_ours_to_fix(ledger: Ledger, document: Document, finding: Finding) -> Fix | None:
    if finding.roles == [FILTER_ROLE]:
        return Fix(finding, "credential")
    if finding.anchor and document.conceals(finding.anchor.quote):
        return Fix(finding, "hidden")
    decision = ledger.decision_awaited_by(finding)
    return Fix(finding, "needs_decision", decision=decision.id) if decision else None


async def _ask_fixer(
    panel: Panel, ledger: Ledger, document: Document, findings: Sequence[Finding], wishes: str
) -> list[Fix]:
    """Edits that code cannot make get one more try. After that, only their own finding goes without."""
    plan = ledger.plans[document.path]
    by_id = {finding.id: finding for finding in findings}
    plan_context = await gather_plan_context(panel, document)
    inquiry = plan_context.inquiry(panel, plan_context.focused, briefed=False)
    await inquiry.read_cited(findings)
    sections = {
        **teams_word(ledger.decisions_on(plan), plan.precedents),
        "findings-to-fix": {key: _with_wording(finding, panel) for key, finding in by_id.items()},
        "wishes": wishes,
    }

    def check(answer: ProposedFixes) -> None:
        require_each_once((fix.id for fix in answer.fixes), by_id)

    async def ask(more: dict[str, object]) -> list[Fix]:
        answer = await inquiry.ask("fixer", ProposedFixes, plan_context.material, sections | more, check=check)
        proposed = {each.id: each for each in answer.fixes}
        return [_as_fix(finding, proposed[key]) for key, finding in by_id.items()]

    fixes = await ask({})
    if faulty := _faulty_edits(document, fixes):
        last_answer = {fix.finding.id: [vars(edit) for edit in fix.edits] for fix in fixes}
        mend = {"why": MEND, "quotes": [edit.quote for edit in faulty]}
        fixes = await ask({"your-last-edits": last_answer, "mend-this": mend})
    return _whole_or_by_hand(document, fixes)


def _with_wording(finding: Finding, panel: Panel) -> dict[str, object]:
    shown = brief(finding, panel.config)
    return shown | {"wording": vars(finding.rewording)} if finding.rewording else shown


def _as_fix(finding: Finding, proposed: ProposedFix) -> Fix:
    edits = [rewrite.edit for rewrite in proposed.edits]
    return Fix(finding, "written" if edits else "needs_people", proposed.note, edits)


def _faulty_edits(document: Document, fixes: Sequence[Fix]) -> list[Edit]:
    """Those that code cannot make together, and those that change nothing."""
    placed, refused = place(document, [edit for fix in fixes for edit in fix.edits])
    return [*refused, *(each.edit for each in placed if not changes_words(document, each))]


def _whole_or_by_hand(document: Document, fixes: Sequence[Fix]) -> list[Fix]:
    """Half a fix would leave the plan at odds with itself, so a finding gets all of its edits or none."""
    kept: list[Fix] = []
    checked = []
    for fix in fixes:
        if _faulty_edits(document, [*kept, fix]):
            checked.append(Fix(fix.finding, "by_hand", fix.note, fix.edits))
        else:
            kept.append(fix)
            checked.append(fix)
    return checked

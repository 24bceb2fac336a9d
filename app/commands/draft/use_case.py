"""Writes a plan from a task, then reviews and revises it until a rule in code says stop."""

from dataclasses import dataclass

from app.commands.draft.cost import MOST_REVISIONS, affordable_cost
from app.commands.draft.result import DraftResult, DraftVersion, StopReason, best_version
from app.commands.draft.revision import revise_plan
from app.commands.review.case import Case
from app.commands.review.seating import scope
from app.commands.review.use_case import NO_REVIEW, review
from app.deliberation.answers import Scope
from app.deliberation.panel import Panel
from app.deliberation.setup import terms_for
from app.deliberation.task import Questions, Task
from app.deliberation.writing import IsTaken, write_plan
from app.ledger.gate import Verdict
from app.ledger.local_ledger import LocalLedger
from app.plans import Document


@dataclass(frozen=True)
class _WholePanelCase(Case):
    """A review by the panel that was seated for the first version, so that no revision is scoped again."""

    @property
    def needs_whole_panel(self) -> bool:
        return True


async def draft_plan(panel: Panel, task: Task, is_taken: IsTaken, *, ultra: bool) -> DraftResult | Questions:
    """Draft a plan, or ask about the task. Once a plan is written it is returned, even if its review fails."""
    affordable_cost(panel, ultra=ultra)
    written = await write_plan(panel, task, is_taken)
    if isinstance(written, Questions):
        return written
    versions = [_first_version(panel, written.document, ultra=ultra)]
    try:
        stop = await _review_and_revise(panel, written.task, versions)
    except NO_REVIEW as failure:
        return DraftResult(written, versions, "interrupted", problem=str(failure))
    return DraftResult(written, versions, stop)


def _first_version(panel: Panel, document: Document, *, ultra: bool) -> DraftVersion:
    terms = terms_for(panel.config, document.path)
    if ultra:
        terms.mode = "ultra"
    local_ledger = LocalLedger()
    local_ledger.move_to(document, terms)
    return DraftVersion(1, document, local_ledger)


async def _review_and_revise(panel: Panel, task: Task, versions: list[DraftVersion]) -> StopReason:
    """Adds each revision to `versions` as it is made, so that a failure loses none."""
    scoped = await scope(panel, {"plan": versions[0].document.text})
    await _review(panel, versions[0], None, scoped)
    scoped = scoped.model_copy(update={"proposal": ""})  # the seats hold for a revision; this may not
    while (stop := _reason_to_stop(versions)) is None:
        last = versions[-1]
        revised = await revise_plan(panel, task, last)
        last.handled = revised.handled
        if revised.document.digest == last.document.digest:
            return "unchanged"
        versions.append(last.followed_by(revised.document))
        await _review(panel, versions[-1], last.document, scoped)
    return stop


def _reason_to_stop(versions: list[DraftVersion]) -> StopReason | None:
    *earlier, last = versions
    if last.verdict == Verdict.PASS:
        return "pass"
    if earlier and last.plan.at_ceiling and best_version(versions) is last:
        return "ceiling"
    if earlier and last.criticals > earlier[-1].criticals:
        return "criticals_rose"
    if last.uncertain:
        return "uncertain"
    return "revisions" if len(earlier) == MOST_REVISIONS else None


async def _review(panel: Panel, version: DraftVersion, previous: Document | None, scoped: Scope) -> None:
    decisions = version.ledger.decisions
    case = _WholePanelCase(version.document, version.plan, decisions, previous=previous, last_whole=previous)
    outcome = await review(panel, case, scoped)
    version.ledger.record(version.plan, outcome, f"v{version.number}")
    version.review_artifacts = outcome.artifacts

"""The reviser answers each finding of a draft's review, and edits the plan for those that it applies."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from app.commands.draft.result import DraftVersion, HandledFinding
from app.deliberation.answers import Proof, Proofs, RestsOnCode, require_each_once
from app.deliberation.claims import UNQUOTED, ask_with_proof
from app.deliberation.evidence import brief
from app.deliberation.looking.turns import Looking
from app.deliberation.panel import Panel
from app.deliberation.plan_context import gather_plan_context
from app.deliberation.task import Task
from app.deliberation.writing import Rewrite, edited, unplaced
from app.ledger.findings import Citation, Finding
from app.llm import InvalidAnswer
from app.plans import Document, Edit


class Handling(BaseModel):
    id: str
    reason: str = Field(description="One sentence.")
    outcome: Literal["applied", "rejected", "deferred"]
    edits: list[Rewrite] = Field(description="Empty unless applied.")
    rests_on_code: RestsOnCode
    proof: Proofs


class Revision(Looking):
    actions: list[Handling] = Field(description="One for each action.")


@dataclass(frozen=True)
class RevisedPlan:
    document: Document
    handled: list[HandledFinding]


async def revise_plan(panel: Panel, task: Task, version: DraftVersion) -> RevisedPlan:
    findings = {finding.id: finding for finding in version.actions}
    sections = {
        **task.sections,
        "actions": {key: brief(finding, panel.config) for key, finding in findings.items()},
        "awaiting-the-team": [decision.question for decision in version.ledger.open_decisions],
    }
    plan_context = await gather_plan_context(panel, version.document)
    inquiry = plan_context.inquiry(panel, plan_context.focused, briefed=False)
    await inquiry.read_cited(findings.values())
    revision, citations = await ask_with_proof(
        inquiry,
        "reviser",
        Revision,
        plan_context.material,
        sections,
        check=lambda answer: _check_revision(answer, findings, version.document),
        proofs=_proofs_to_check,
    )
    handled = [_handled(findings[each.id], each, citations.get(each.id, [])) for each in revision.actions]
    return RevisedPlan(edited(panel, version.document, _applied_edits(revision)), handled)


def _handled(finding: Finding, handling: Handling, citations: list[Citation]) -> HandledFinding:
    unproved = _needs_proof(handling) and not citations
    return HandledFinding(finding, handling.outcome, UNQUOTED if unproved else handling.reason, citations)


def _check_revision(revision: Revision, findings: Mapping[str, Finding], document: Document) -> None:
    require_each_once((each.id for each in revision.actions), findings)
    for each in revision.actions:
        complete = each.edits if each.outcome == "applied" else each.reason.strip()
        if not complete:
            raise InvalidAnswer(f"{each.id}: applied needs edits; rejected and deferred need a reason.")
    if refused := unplaced(document, _applied_edits(revision)):
        quotes = [edit.quote[:80] for edit in refused]
        raise InvalidAnswer(f"These quotes are not in the plan exactly once, or overlap another: {quotes}")


def _needs_proof(handling: Handling) -> bool:
    return handling.outcome == "rejected" and (handling.rests_on_code or bool(handling.proof))


def _proofs_to_check(revision: Revision) -> dict[str, list[Proof]]:
    return {each.id: each.proof for each in revision.actions if _needs_proof(each)}


def _applied_edits(revision: Revision) -> list[Edit]:
    applied = [each for each in revision.actions if each.outcome == "applied"]
    return [rewrite.edit for each in applied for rewrite in each.edits]

"""An arbiter hears a person's argument against a finding, and reads the code that it points to."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from app.deliberation.answers import Appeal
from app.deliberation.evidence import brief
from app.deliberation.looking.lookups import Lookup
from app.deliberation.looking.places import places_in
from app.deliberation.panel import Panel
from app.deliberation.plan_context import gather_plan_context
from app.deliberation.proof import cite
from app.deliberation.repository import is_document
from app.ledger.actor import Declined
from app.ledger.findings import Citation, Finding, Waiver
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.plans import Document

FILES_READ = 3
MEND = "Your reason rests on code, and has no `proof` that is in the files. Copy the real lines, or keep it."
UNPROVED = "The code that would refute it could not be quoted. Name the file and line."


@dataclass(frozen=True)
class Arbitration:
    withdraw: bool
    reason: str
    citations: list[Citation]

    @property
    def ruling(self) -> Literal["withdrawn", "stands"]:
        return "withdrawn" if self.withdraw else "stands"


def check_dispute(ledger: Ledger, finding_id: str, documents: Mapping[str, Document]) -> Plan | Declined:
    """The plan that holds the finding, if an arbiter may hear a dispute of it now. `documents` are by path."""
    plan, finding = ledger.locate(finding_id) or (None, None)
    if not (plan and finding and finding.open):
        return Declined.NO_OPEN_FINDING
    if plan.version in finding.disputed_on:
        return Declined.DISPUTED_ALREADY
    # A withdrawal outlives this text, so it must not be won on one that leaves the flaw out.
    if not plan.reviewed and finding.version != plan.version:
        return Declined.EDIT_NOT_REVIEWED
    document = documents.get(plan.path)
    if document and finding.anchor and document.conceals(finding.anchor.quote):
        return Declined.QUOTE_HIDDEN
    return plan


def record_dispute(ledger: Ledger, finding_id: str, who: str, argument: str, arbitration: Arbitration) -> None:
    """Applies the arbiter's ruling. A finding that was closed meanwhile stays as it is."""
    located = ledger.locate(finding_id)
    assert located is not None  # a dispute is dropped with its plan
    plan, finding = located
    finding.disputed_on.append(plan.version)
    if arbitration.withdraw and finding.open:
        finding.reason = arbitration.reason
        finding.refuted_by = arbitration.citations
        finding.waive("withdrawn", Waiver(who=who, why=argument, at=datetime.now(UTC), version=plan.version))
        ledger.settle(plan)
    ruling = "was withdrawn" if arbitration.withdraw else "stands"
    ledger.log(who, f"disputed {finding_id}, which {ruling}", argument)


async def hear_dispute(panel: Panel, document: Document, finding: Finding, argument: str) -> Arbitration:
    """Asks the arbiter. A withdrawal that rests on code needs a checked quote, and gets two tries to give one."""
    plan_context = await gather_plan_context(panel, document, focus=argument)
    inquiry = plan_context.inquiry(panel, plan_context.thorough)
    await inquiry.read_cited([finding])
    pointed_at = [each for each in places_in(argument) if len(panel.repository.named(each.path)) == 1]
    if pointed_at and panel.repository.searchable:
        reads = [Lookup(action="read", pattern="", path=path, lines=lines) for path, lines in pointed_at[:FILES_READ]]
        inquiry.add({"lookups": await inquiry.look_up(reads)})
    sections = {"finding": brief(finding, panel.config), "argument": argument}
    for second_chance in ({}, {"mend-this": MEND}):
        appeal = await inquiry.ask("arbiter", Appeal, plan_context.briefing, sections | second_chance)
        citations = await cite(plan_context.explorer, appeal.proof)
        if citations or not (appeal.withdraw and _needs_proof(appeal, document)):
            return Arbitration(appeal.withdraw, appeal.reason, citations)
    return Arbitration(withdraw=False, reason=UNPROVED, citations=[])


def _needs_proof(appeal: Appeal, plan: Document) -> bool:
    """Whether the reason rests on code. One that names a source file which the plan does not mention always does."""
    files = [each.path for each in places_in(appeal.reason) if "/" in each.path and "." in each.path]
    names_code = any(not is_document(path) and path not in plan.text for path in files)
    return appeal.rests_on_code or bool(appeal.proof) or names_code

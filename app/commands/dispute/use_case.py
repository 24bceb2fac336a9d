"""An arbiter hears a person's argument against a finding, and reads the code that it points to."""

from dataclasses import dataclass

from app.deliberation.answers import Appeal
from app.deliberation.evidence import brief
from app.deliberation.looking.lookups import Lookup
from app.deliberation.looking.places import places_in
from app.deliberation.panel import Panel
from app.deliberation.plan_context import gather_plan_context
from app.deliberation.proof import cite
from app.deliberation.repository import is_document
from app.ledger.findings import Citation, Finding
from app.plans import Document

FILES_READ = 3
MEND = "Your reason rests on code, and has no `proof` that is in the files. Copy the real lines, or keep it."
UNPROVED = "The code that would refute it could not be quoted. Name the file and line."


@dataclass(frozen=True)
class Arbitration:
    withdraw: bool
    reason: str
    citations: list[Citation]


async def hear_dispute(panel: Panel, document: Document, finding: Finding, argument: str) -> Arbitration:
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
    """A reason that names a source file of which the plan says nothing rests on code, whatever the arbiter says."""
    files = [each.path for each in places_in(appeal.reason) if "/" in each.path and "." in each.path]
    names_code = any(not is_document(path) and path not in plan.text for path in files)
    return appeal.rests_on_code or bool(appeal.proof) or names_code

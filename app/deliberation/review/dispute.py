"""An arbiter hears a person's argument against a finding, and reads the code that it points to."""

from dataclasses import dataclass

from app.deliberation.answers import Appeal
from app.deliberation.desk import Desk
from app.deliberation.evidence import brief
from app.deliberation.grounding import gather_dossier
from app.deliberation.looking.lookups import Lookup
from app.deliberation.proof import cite
from app.ledger.findings import Citation, Finding
from app.plans import Document, references

FILES_READ = 3
UNPROVED = "The code that would refute it could not be quoted. Name the file and line."


@dataclass(frozen=True)
class Arbitration:
    withdraw: bool
    reason: str
    citations: list[Citation]


async def hear_dispute(desk: Desk, document: Document, finding: Finding, argument: str) -> Arbitration:
    dossier = await gather_dossier(desk, document, focus=argument)
    inquiry = dossier.inquiry(desk, dossier.thorough)
    await inquiry.read_cited([finding])
    pointed_at = references(Document.of("argument.md", argument, desk.privacy))
    paths = [*pointed_at.mentions, *pointed_at.links][:FILES_READ]
    if paths and desk.repository.searchable:
        reads = [Lookup(action="read", pattern="", path=path, lines="") for path in paths]
        inquiry.add({"lookups": await inquiry.look_up(reads)})
    sections = {"finding": brief(finding), "argument": argument}
    for second_chance in ({}, {"mend-this": "None of your `proof` is in those files. Copy the real lines."}):
        appeal = await inquiry.ask("arbiter", Appeal, dossier.briefing, sections | second_chance)
        citations = await cite(dossier.explorer, appeal.proof)
        if citations or not (appeal.withdraw and appeal.proof):
            return Arbitration(appeal.withdraw, appeal.reason, citations)
    return Arbitration(withdraw=False, reason=UNPROVED, citations=[])

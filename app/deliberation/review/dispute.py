"""An arbiter hears a person's argument against a finding."""

from app.deliberation.answers import Appeal
from app.deliberation.desk import Desk
from app.deliberation.evidence import brief
from app.deliberation.grounding import gather_dossier
from app.ledger.findings import Finding
from app.plans import Document


async def hear_dispute(desk: Desk, document: Document, finding: Finding, argument: str) -> Appeal:
    dossier = await gather_dossier(desk, document)
    return await desk.ask("arbiter", Appeal, dossier.material, {"finding": brief(finding), "argument": argument})

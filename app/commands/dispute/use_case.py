"""An arbiter hears a person's argument against a finding, and reads the code that it points to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from app.commands.dispute.evidence import points_to_something_new, repeats
from app.deliberation.answers import Appeal
from app.deliberation.evidence import brief
from app.deliberation.looking.places import places_in
from app.deliberation.panel import Panel
from app.deliberation.plan_context import gather_plan_context
from app.deliberation.proof import cite
from app.deliberation.replying import cite_plan, in_language_of, read_named_files
from app.deliberation.repository import is_document
from app.ledger.actor import Declined
from app.ledger.findings import Citation, Finding, Hearing, Waiver
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.plans import Document

MOST_HEARINGS = 3  # of one finding on one text, or asking often enough would win by chance
LONGEST_KEPT = 4_000  # characters of an argument, for later hearings
MEND = (
    "To withdraw it, you need a `proof` that is in the files if your reason rests on code, and otherwise a `quote` "
    "that is in the plan. Copy the real words, or keep it."
)
UNQUOTED = "The passage that would refute it could not be found in the plan. Quote it, or add it to the plan."
ON_THEIR_WORD = "What you describe is in neither the plan nor the code. Write it into the plan, and push."
UNPROVED = "The code that would refute it could not be quoted. Name the file and line."


@dataclass(frozen=True)
class Arbitration:
    withdraw: bool
    reason: str
    citations: list[Citation]

    @property
    def ruling(self) -> Literal["withdrawn", "stands"]:
        return "withdrawn" if self.withdraw else "stands"


def check_dispute(
    ledger: Ledger, finding_id: str, documents: Mapping[str, Document], argument: str, *, is_new: bool = False
) -> Plan | Declined:
    """The plan that holds the finding, if an arbiter may hear this argument now. `documents` are by path.

    A further hearing on the same text takes new evidence. `is_new` says that a model has found some in the argument.
    """
    plan, finding = ledger.locate(finding_id) or (None, None)
    if not (plan and finding and finding.open):
        return Declined.NO_OPEN_FINDING
    if finding.disputed_on.count(plan.version) >= MOST_HEARINGS:
        return Declined.NO_HEARING_LEFT
    hearings = _hearings(finding, plan.version)
    adds_evidence = (is_new or points_to_something_new(argument, hearings)) and not repeats(argument, hearings)
    if plan.version in finding.disputed_on and not adds_evidence:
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
    hearing = Hearing(version=plan.version, argument=argument[:LONGEST_KEPT], reason=arbitration.reason)
    finding.hearings = [*_hearings(finding, plan.version), hearing]
    if arbitration.withdraw and finding.open:
        finding.reason = arbitration.reason
        finding.refuted_by = arbitration.citations
        finding.waive("withdrawn", Waiver(who=who, why=argument, at=datetime.now(UTC), version=plan.version))
        ledger.settle(plan)
    ruling = "was withdrawn" if arbitration.withdraw else "stands"
    ledger.log(who, f"disputed {finding_id}, which {ruling}", argument)


async def hear_dispute(
    panel: Panel,
    document: Document,
    finding: Finding,
    argument: str,
    *,
    earlier: Sequence[str] = (),
    must_quote: bool = False,
) -> Arbitration:
    """Asks the arbiter. A withdrawal that lacks the checked quote that it needs gets two tries to give one.

    One that rests on code needs a quote of that code. With `must_quote`, any other needs one of the plan.
    """
    panel = in_language_of("argument", panel)
    plan_context = await gather_plan_context(panel, document, focus=argument)
    inquiry = plan_context.inquiry(panel, plan_context.thorough)
    await inquiry.read_cited([finding])
    await read_named_files(inquiry, argument)
    sections = {
        "finding": brief(finding, panel.config),
        "earlier-hearings": [each.model_dump(exclude={"version"}) for each in _hearings(finding, document.digest)],
        "earlier-comments": list(earlier),
        "argument": argument,
    }
    for second_chance in ({}, {"mend-this": MEND}):
        appeal = await inquiry.ask("arbiter", Appeal, plan_context.briefing, sections | second_chance)
        if appeal.withdraw and appeal.on_their_word:
            return Arbitration(withdraw=False, reason=ON_THEIR_WORD, citations=[])
        from_code = await cite(plan_context.explorer, appeal.proof)
        from_plan = cite_plan(panel, document, appeal.quote)
        rests_on_code = _needs_proof(appeal, document)
        proved = from_code if rests_on_code else from_plan or not (must_quote or appeal.quote)
        if proved or not appeal.withdraw:
            return Arbitration(appeal.withdraw, appeal.reason, [*from_plan, *from_code])
    return Arbitration(withdraw=False, reason=UNPROVED if rests_on_code else UNQUOTED, citations=[])


def _hearings(finding: Finding, version: str) -> list[Hearing]:
    return [hearing for hearing in finding.hearings if hearing.version == version]


def _needs_proof(appeal: Appeal, plan: Document) -> bool:
    """Whether the reason rests on code. One that names a source file which the plan does not mention always does."""
    files = [each.path for each in places_in(appeal.reason) if "/" in each.path and "." in each.path]
    names_code = any(not is_document(path) and path not in plan.text for path in files)
    return appeal.rests_on_code or bool(appeal.proof) or names_code

"""A small model tells a question from an objection from talk between people. It never sees the plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from app.deliberation.panel import Panel
from app.ledger.decisions import Decision
from app.ledger.findings import Finding
from app.ledger.ledger import Ledger

Kind = Literal["none", "question", "objection", "command"]
WantedCommand = Literal[
    "help",
    "review",
    "dismiss",
    "reopen",
    "override",
    "decide",
    "fix",
    "apply",
    "cancel",
    "pause",
    "resume",
    "challenge",
    "finalize",
    "stuck",
]


@dataclass(frozen=True)
class Message:
    """What someone said, and where. All of its text has passed the privacy filter."""

    who: str
    text: str
    addressed: bool  # to the App by name, or typed into `plan-panel ask`
    subject: str = ""  # the id of the finding or decision in whose thread it stands
    path: str = ""  # the file and the line that its thread is on
    line: int | None = None
    earlier: Sequence[str] = ()  # the comments before it, each with its writer


class Heard(BaseModel):
    addressee: str = Field(description="To whom the message speaks, and what it wants, in a few words.")
    kind: Kind
    about: str = Field(description="The id of the one finding or decision that it is about, such as F2. Or empty.")
    plan: str = Field(description="The path of the plan that it is about. Or empty.")
    new_evidence: bool = Field(description="For an objection: whether it adds a fact to all of `heard-before`.")
    command: WantedCommand = Field(description="For a command: the one that does what they want. Otherwise help.")


@dataclass(frozen=True)
class Intent:
    """What a message wants, checked against the ledger."""

    kind: Kind
    finding: Finding | None = None
    decision: Decision | None = None
    path: str = ""  # of the plan; empty if there is none
    new_evidence: bool = False
    command: WantedCommand = "help"


async def listen(panel: Panel, ledger: Ledger, message: Message) -> Intent:
    sections = {
        "plans": list(ledger.plans),
        "findings-and-decisions": overview(ledger),
        "this-thread-is-about": message.subject,
        "heard-before": _heard_before(ledger, message.subject),
        "earlier-comments": list(message.earlier),
        "message": {"from": message.who, "mentions the panel": message.addressed, "text": message.text},
    }
    heard = await panel.answer("listener", Heard, panel.compose(sections), max_tokens=2_000)
    return _checked(heard.value, ledger, message)


def overview(ledger: Ledger) -> dict[str, str]:
    """A line for each finding and decision, by id."""
    findings = [finding for plan in ledger.plans.values() for finding in plan.findings]
    lines = {
        each.id: f"{'blocker' if each.blocker else each.severity}, {each.status}: {each.title}" for each in findings
    }
    for decision in ledger.decisions:
        if not decision.lapsed:
            lines[decision.id] = f"{'open' if decision.open else 'decided'}: {decision.question}"
    return lines


def _heard_before(ledger: Ledger, subject: str) -> dict[str, list[str]]:
    """The arguments that the arbiter has heard on the current texts, by finding."""
    return {
        finding.id: [hearing.argument for hearing in finding.hearings if hearing.version == plan.version]
        for plan in ledger.plans.values()
        for finding in plan.open_findings
        if plan.version in finding.disputed_on and subject in ("", finding.id)
    }


def _checked(heard: Heard, ledger: Ledger, message: Message) -> Intent:
    about = heard.about.strip().upper()
    # A thread's own finding is meant, unless the writer names another.
    if message.subject and not (about and about in message.text.upper()):
        about = message.subject
    plan, finding = ledger.locate(about) or (None, None)
    decision = ledger.decision(about)
    under_the_thread = [each.path for each in ledger.plans.values() if message.path in each.paths]
    paths = [plan and plan.path, decision and decision.path, *under_the_thread, heard.plan, *ledger.plans]
    path = next((path for path in paths if isinstance(path, str) and path in ledger.plans), "")
    # Only an open finding can be withdrawn. Any other disagreement gets an answer.
    kind = "question" if heard.kind == "objection" and not (finding and finding.open) else heard.kind
    return Intent(kind, finding, decision, path, heard.new_evidence, heard.command)

"""Answers a question from the plan, the thread and the code, with quotes that code has checked."""

import re
from dataclasses import dataclass
from functools import partial

from pydantic import BaseModel, Field

from app.commands.ask.listening import Intent, Message, overview
from app.deliberation.answers import PlanQuote, Proofs, RestsOnCode
from app.deliberation.evidence import brief
from app.deliberation.looking.lookups import Lookup
from app.deliberation.looking.turns import Allowance, Inquiry
from app.deliberation.panel import Panel, Sections
from app.deliberation.plan_context import gather_plan_context
from app.deliberation.proof import cite
from app.deliberation.replying import cite_plan, in_language_of, read_named_files
from app.ledger import gate
from app.ledger.decisions import Decision
from app.ledger.findings import Citation, Finding
from app.ledger.ledger import Ledger
from app.llm import InvalidAnswer
from app.plans import Document
from app.privacy import Filtered

SCOUTING = Allowance(turns=2, room=4_500)
LINES_ABOVE = 2
MEND = "Your answer rests on code, and has no `proof` that is in the files. Copy the real lines, or say so."
# A passage that an answer gives as the plan's own. Other quotation marks may hold the wording that it proposes.
_ATTRIBUTED = re.compile(
    r"(?:^|[.:;!?] |\b(?:because|since|but|and) )(?:the|your|this) (?:plan|document|RFC) (?:already |itself |also )?"
    r"(?:says|states|reads|promises)(?: that)?[:,]? [\"“](?P<words>(?:[^\s\"”…]++ ){3,}+[^\s\"”…]++)[\"”]",
    re.I,
)


class Scouting(BaseModel):
    lookups: list[Lookup] = Field(description="Up to 4. Empty if no more code is needed.")


class ThreadAnswer(BaseModel):
    answer: str = Field(description="One paragraph of at most 5 short sentences, addressed to the person.")
    quote: PlanQuote
    rests_on_code: RestsOnCode
    proof: Proofs


@dataclass(frozen=True)
class Answer:
    text: str
    citations: list[Citation]  # from the plan, then from the code
    unproved: bool  # it speaks of code that could not be quoted


async def answer(panel: Panel, ledger: Ledger, document: Document, message: Message, intent: Intent) -> Answer:
    """Changes nothing. An answer that rests on code gets two tries to quote it."""
    panel = in_language_of("message", panel)
    finding = intent.finding
    plan_context = await gather_plan_context(panel, document, focus=message.text)
    inquiry = plan_context.inquiry(panel, SCOUTING)
    await inquiry.read_cited([finding] if finding else [])
    await read_named_files(inquiry, message.text)
    sections = {
        "result": _result(ledger),
        "findings-and-decisions": overview(ledger),
        "finding": finding and _finding(panel, finding),
        "decision": intent.decision and _decision(intent.decision),
        "this-thread-is-on": "" if message.subject else _place(document, message),
        "earlier-comments": list(message.earlier),
        "message": {"from": message.who, "text": message.text},
    }
    if plan_context.thorough.turns and panel.repository.searchable:
        await _scout(inquiry, plan_context.briefing, sections)
    for second_chance in ({}, {"mend-this": MEND}):
        asked = await panel.answer(
            "responder",
            ThreadAnswer,
            plan_context.briefing,
            sections | second_chance,
            check=partial(_check, document),
            max_tokens=4_000,
            evidence=inquiry.evidence,
        )
        response = asked.value
        from_code = await cite(plan_context.explorer, response.proof)
        unproved = response.rests_on_code and not from_code
        if not unproved:
            break
    from_plan = cite_plan(panel, document, response.quote)
    if finding and finding.anchor and message.subject:  # its thread shows that quote already
        from_plan = [each for each in from_plan if each.anchor.quote != finding.anchor.quote]
    return Answer(response.answer, [*from_plan, *from_code], unproved)


async def _scout(inquiry: Inquiry, briefing: Filtered, sections: Sections) -> None:
    """A small model does the looking, so that the dearer one reads the plan only once."""
    for _ in range(SCOUTING.turns):
        asked = await inquiry.panel.answer(
            "scout", Scouting, briefing, sections, max_tokens=2_000, evidence=inquiry.evidence
        )
        if not asked.value.lookups:
            return
        inquiry.add({"lookups": await inquiry.look_up(asked.value.lookups)})


def _check(document: Document, response: ThreadAnswer) -> None:
    if not response.answer.strip():
        raise InvalidAnswer("`answer` is empty.")
    if not all(document.find(match["words"]) for match in _ATTRIBUTED.finditer(response.answer)):
        raise InvalidAnswer("`answer` quotes words that are not in the plan. Copy the real ones, or leave them out.")


def _result(ledger: Ledger) -> dict[str, object]:
    """Each plan's verdict, as the gate works it out."""
    return {
        plan.path: {
            "verdict": gate.plan_verdict(ledger, plan),
            "holds the merge": plan.is_file and gate.plan_conclusion(ledger, plan) not in gate.PASSING,
            "blockers": [finding.id for finding in plan.blockers],
            "decisions that hold the merge": [decision.id for decision in gate.holding_decisions(ledger, plan)],
            "overridden": plan.overridden,
            "not reviewed because of": plan.cause.kind if plan.cause else None,
        }
        for plan in ledger.plans.values()
    }


def _finding(panel: Panel, finding: Finding) -> dict[str, object]:
    shown = {"id": finding.id, "blocker": finding.blocker, "status": finding.status, **brief(finding, panel.config)}
    if not finding.open:
        shown["closed because"] = finding.reason or (finding.waiver.why if finding.waiver else "")
    return shown


def _decision(decision: Decision) -> dict[str, object]:
    shown = decision.model_dump(include={"id", "question", "background", "recommended", "reason"})
    options = {letter: {"text": option.text, **option.details} for letter, option in decision.lettered.items()}
    return shown | {"options": options, "chosen": decision.choice.text if decision.choice else None}


def _place(document: Document, message: Message) -> str:
    """The lines that someone's own thread is on. Those of another file are left for the model to look up."""
    if message.line is None:
        return message.path
    place = f"{message.path}, line {message.line}"
    file = next((file for file in document.files if file.path == message.path), None)
    if file is None:
        return place
    lines = file.text.split("\n")[max(message.line - LINES_ABOVE - 1, 0) : message.line]
    return "\n".join([f"{place}, which is the last of these:", *lines])

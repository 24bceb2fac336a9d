"""A challenger attacks a plan, its author answers every point, and people get only what is theirs to decide."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import BaseModel, Field

from app.deliberation.answers import Dilemma, Point, Proof, require_each_once
from app.deliberation.claims import UNQUOTED, Proofs, RestsOnCode, ask_with_proof, quoted, read_around
from app.deliberation.evidence import anchored, teams_word
from app.deliberation.looking import turns
from app.deliberation.looking.cost import inquiry_cost
from app.deliberation.looking.turns import Allowance, Looking
from app.deliberation.panel import Panel, Sections
from app.deliberation.plan_context import PlanContext, gather_plan_context
from app.deliberation.writing import (
    PLAN_CHARS,
    PLAN_TOKENS,
    Questions,
    Rewrite,
    Taken,
    Task,
    Written,
    briefing_tokens,
    write_plan,
    writing_cost,
)
from app.ledger.decisions import PRIORITIES, Decision, Option, Priority
from app.ledger.findings import Citation, Finding
from app.ledger.ledger import Ledger
from app.ledger.plans import CodeCheck
from app.llm import InvalidAnswer, count_tokens
from app.plans import Anchor, Document, Edit, place

ORIGIN = "challenge"
MOST_POINTS = 12
VERSION_IN_UID = 12


class Objection(BaseModel):
    quote: str = Field(description="One sentence or clause of the plan, copied exactly.")
    reason: str = Field(description="The concrete case in which the plan goes wrong, in at most 3 sentences.")
    title: str = Field(description="The point as a statement, in at most 12 words.")
    affects: str = Field(description="Who or what is harmed, and how badly, in one sentence.")
    alternative: str = Field(description="What to do instead, in at most 2 sentences.")
    cost: str = Field(description="What the alternative costs. Empty if unknown.")
    category: Literal["logic", "scenario", "over-engineering", "order"]
    priority: Priority
    basis: Literal["plan", "code", "guess"] = Field(description=Point.model_fields["basis"].description)
    proof: Proofs
    missing: str = Field(description=Point.model_fields["missing"].description)


class Attack(Looking):
    points: list[Objection]


class Response(BaseModel):
    id: str
    reason: str = Field(description="One or two sentences.")
    outcome: Literal["accept", "reject", "escalate"]
    rests_on_code: RestsOnCode
    proof: Proofs
    edits: list[Rewrite] = Field(description="For accept. Otherwise empty.")
    incompatible: str = Field(description="For a reject that is a conflict: what cannot both be had. Otherwise empty.")
    advice: str = Field(description="For a conflict: what the team should do or check. Otherwise empty.")
    decision: list[Dilemma] = Field(description="For escalate, exactly one. Otherwise empty.")


class Defence(Looking):
    responses: list[Response] = Field(description="One for each point.")


Raised = tuple[Objection, Finding]


@dataclass
class Exchange:
    """One point, from the attack to its outcome."""

    point: Objection
    finding: Finding  # the point with its quotes checked
    response: Response
    rebuttal: list[Citation] = field(default_factory=list)  # the code on which a rejection rests
    unproved: bool = False  # a rejection that rests on code, with no quote from it
    decision: Decision | None = None

    @property
    def anchor(self) -> Anchor | None:
        return self.finding.anchor

    @property
    def answer(self) -> str:
        return UNQUOTED if self.unproved else self.response.reason

    @property
    def edits(self) -> list[Edit]:
        return [rewrite.edit for rewrite in self.response.edits] if self.response.outcome == "accept" else []

    @property
    def conflict(self) -> bool:
        contested = self.point.priority == "high" or bool(self.response.incompatible.strip())
        return self.response.outcome == "reject" and (contested or self.unproved)

    @property
    def grounds(self) -> dict[str, str]:
        """What people are told of a conflict."""
        return {
            "Background": self.point.reason,
            "Author": self.answer,
            "Incompatible": self.response.incompatible or "unknown",
            "Impact": self.point.affects or "unknown",
            "Advice": self.response.advice or self.point.alternative,
        }


@dataclass
class Challenged:
    document: Document
    exchanges: list[Exchange]  # from high priority to low
    unquoted: int  # points dropped because their quote is not in the plan
    code: CodeCheck
    written: Written | None = None  # if it began as a task

    @property
    def edits(self) -> list[Edit]:
        return [edit for exchange in self.exchanges for edit in exchange.edits]

    @property
    def conflicts(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.conflict]

    @property
    def decisions(self) -> list[Decision]:
        return [exchange.decision for exchange in self.exchanges if exchange.decision]

    @property
    def contested(self) -> bool:
        return bool(self.conflicts) or any(decision.open for decision in self.decisions)

    @property
    def result(self) -> str:
        return "contested" if self.contested else "settled"

    def count(self, outcome: str) -> int:
        return sum(exchange.response.outcome == outcome for exchange in self.exchanges)


def _cost(panel: Panel, tokens: int, attack: Allowance, defence: Allowance) -> float:
    attacking = inquiry_cost(panel, "challenger", tokens, attack, PLAN_TOKENS)
    return attacking + inquiry_cost(panel, "author", tokens + PLAN_TOKENS, defence, PLAN_TOKENS)


def binding(document: Document, decisions: Sequence[Decision], precedents: Sequence[str] = ()) -> Sections:
    """What people have been asked. A challenge's own questions are left out, so that repeating it buys nothing."""
    return teams_word([decision for decision in decisions if not _raised_on(decision, document)], precedents)


async def challenge_task(panel: Panel, task: Task, taken: Taken) -> Challenged | Questions:
    arguing = _cost(panel, briefing_tokens(panel), turns.thorough(PLAN_CHARS), turns.focused(PLAN_CHARS))
    panel.afford(writing_cost(panel) + arguing)
    written = await write_plan(panel, task, taken)
    if isinstance(written, Questions):
        return written
    challenged = await challenge(panel, written.document, task.sections)
    return replace(challenged, written=written, code=written.code.plus(challenged.code))


async def challenge(panel: Panel, document: Document, background: Sections) -> Challenged:
    plan_context = await gather_plan_context(panel, document)
    panel.afford(_cost(panel, count_tokens(plan_context.briefing), plan_context.thorough, plan_context.focused))
    raised, quotable = await _attack(panel, plan_context, background)
    proved = [(point, finding) for point, finding in quotable if not finding.unproved]
    plan_context.explorer.coverage.unproved += len(quotable) - len(proved)
    points = {f"P{number}": each for number, each in enumerate(proved, 1)}
    exchanges = await _defend(panel, plan_context, background, points) if points else []
    challenged = Challenged(document, exchanges, raised - len(quotable), plan_context.explorer.code_check())
    for exchange in exchanges:
        if exchange.response.outcome == "escalate":
            exchange.decision = _decision(challenged, exchange)
    return challenged


async def _attack(panel: Panel, plan_context: PlanContext, background: Sections) -> tuple[int, list[Raised]]:
    """How many points were made, and those that quote the plan. A high one that lacks proof gets a second chance."""
    inquiry = plan_context.inquiry(panel, plan_context.thorough)
    attack = await inquiry.ask("challenger", Attack, plan_context.briefing, background, check=_check_attack)
    points = await _quoted(panel, plan_context, attack)
    lost = [point.title for point, finding in points if finding.unproved and point.priority == "high"]
    if lost and panel.repository.searchable and panel.repository.has_code:
        if attack.lookups:
            inquiry.add({"lookups": await inquiry.look_up(attack.lookups)})
        again = {**background, "your-last-answer": attack.said, "prove-or-drop": lost}
        attack = await inquiry.ask("challenger", Attack, plan_context.briefing, again, check=_check_attack)
        points = await _quoted(panel, plan_context, attack)
    return len(attack.points), points


async def _defend(
    panel: Panel, plan_context: PlanContext, background: Sections, points: Mapping[str, Raised]
) -> list[Exchange]:
    """The author reads the code that the points quote, and not all that the challenger went through."""
    inquiry = plan_context.inquiry(panel, plan_context.focused, briefed=False)
    await read_around(inquiry, [citation for _, finding in points.values() for citation in finding.citations])
    defence, rebuttals = await ask_with_proof(
        inquiry,
        "author",
        Defence,
        plan_context.material,
        {**background, "points": {key: _shown(*each) for key, each in points.items()}},
        check=lambda answer: _check_defence(answer, points, plan_context.document),
        proofs=_proofs_owed,
    )
    responses = {response.id: response for response in defence.responses}
    return [
        Exchange(point, finding, responses[key], rebuttals.get(key, []), unproved=rebuttals.get(key) == [])
        for key, (point, finding) in points.items()
    ]


def _shown(point: Objection, finding: Finding) -> dict[str, object]:
    checked = {
        "quote": finding.anchor.quote if finding.anchor else "(its quote is not in the plan)",
        "proof": [quoted(citation) for citation in finding.citations],
        "missing": finding.missing,
    }
    return point.model_dump() | checked


def _proofs_owed(defence: Defence) -> dict[str, list[Proof]]:
    rejected = [each for each in defence.responses if each.outcome == "reject"]
    return {each.id: each.proof for each in rejected if each.rests_on_code or each.proof}


def put_to_people(ledger: Ledger, challenged: Challenged, path: str | None) -> Challenged:
    """Add the decisions that the ledger lacks, and return the challenge with the ledger's own.

    With no `path` they never hold the gate, and there is no file for their edits.
    """
    known = [decision for decision in ledger.decisions if decision.path == path and not decision.lapsed]

    def entered(new: Decision) -> Decision:
        if twin := next((old for old in known if _same_question(old, new, challenged.document)), None):
            return twin
        added = ledger.add_decision(new.model_copy(update={"path": path}))
        for option in added.options if path is None else ():
            _leave_to_hand(option)
        return added

    exchanges = [replace(each, decision=each.decision and entered(each.decision)) for each in challenged.exchanges]
    return replace(challenged, exchanges=exchanges)


def _same_question(old: Decision, new: Decision, document: Document) -> bool:
    same_passage = old.anchor is not None and new.anchor is not None and old.anchor.quote == new.anchor.quote
    return old.question == new.question or (same_passage and _raised_on(old, document))


def _raised_on(decision: Decision, document: Document) -> bool:
    return decision.origin == ORIGIN and decision.uid.startswith(document.digest[:VERSION_IN_UID])


def _decision(challenged: Challenged, exchange: Exchange) -> Decision:
    document, [dilemma] = challenged.document, exchange.response.decision
    decision = dilemma.decision(document, ORIGIN, exchange.point.priority)
    decision.anchor = decision.anchor or exchange.anchor
    # The uid begins with the text's digest, by which a repeated challenge knows its own questions.
    content = hashlib.sha256(f"{document.path}\n{dilemma.model_dump_json()}".encode()).hexdigest()
    decision.uid = document.digest[:VERSION_IN_UID] + content[:VERSION_IN_UID]
    for option in decision.options:
        # One edit that overlaps an accepted one would keep all of them from being applied.
        if option.edit and option.edit in place(document, [*challenged.edits, option.edit])[1]:
            _leave_to_hand(option)
    return decision


def _leave_to_hand(option: Option) -> None:
    if option.edit:
        option.details["Wording"], option.edit = option.edit.replacement, None


async def _quoted(panel: Panel, plan_context: PlanContext, attack: Attack) -> list[Raised]:
    """Quotes are checked as a finding's are: of the points that have none, only a high one survives."""
    points = sorted(attack.points, key=lambda point: PRIORITIES.index(point.priority))
    found = await anchored(
        panel, plan_context, [(str(index), [_as_point(point)]) for index, point in enumerate(points)]
    )
    return [(points[int(finding.roles[0])], finding) for finding in found]


def _as_point(point: Objection) -> Point:
    return Point(
        quote=point.quote,
        failure=point.reason,
        title=point.title,
        fix=point.alternative,
        severity="critical" if point.priority == "high" else "warning",
        kind="design",
        basis=point.basis,
        proof=point.proof,
        missing=point.missing,
    )


def _check_attack(attack: Attack) -> None:
    if len(attack.points) > MOST_POINTS:
        raise InvalidAnswer("There are too many points. Keep the eight that matter most.")


def _check_defence(defence: Defence, points: Mapping[str, object], document: Document) -> None:
    require_each_once((response.id for response in defence.responses), points)
    for response in defence.responses:
        if response.outcome == "accept":
            found = (next(document.finder.exact(rewrite.quote), None) for rewrite in response.edits)
            if not (response.edits and all(found)):
                raise InvalidAnswer(f"{response.id} is accepted, so it needs edits that quote the plan exactly.")
        elif response.outcome == "reject":
            if not response.reason.strip():
                raise InvalidAnswer(f"{response.id} is rejected, so it needs a reason.")
        elif len(response.decision) == 1:
            response.decision[0].check()
        else:
            raise InvalidAnswer(f"{response.id} is escalated, so it needs exactly one decision.")

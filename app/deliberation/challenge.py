"""A challenger attacks a plan, its author answers every point, and people get only what is theirs to decide."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel, Field

from app.deliberation.answers import Dilemma, Point, require_each_once
from app.deliberation.desk import Desk, Sections
from app.deliberation.evidence import anchored, teams_word
from app.deliberation.grounding import Dossier, gather_dossier
from app.deliberation.writing import (
    PLAN_TOKENS,
    Questions,
    Rewrite,
    Taken,
    Task,
    Written,
    code_tokens,
    write_plan,
    writing_cost,
)
from app.ledger.decisions import PRIORITIES, Decision, Option, Priority
from app.ledger.ledger import Ledger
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


class Attack(BaseModel):
    points: list[Objection]


class Response(BaseModel):
    id: str
    reason: str = Field(description="One or two sentences.")
    outcome: Literal["accept", "reject", "escalate"]
    edits: list[Rewrite] = Field(description="For accept. Otherwise empty.")
    incompatible: str = Field(description="For a reject that is a conflict: what cannot both be had. Otherwise empty.")
    advice: str = Field(description="For a conflict: what the team should do or check. Otherwise empty.")
    decision: list[Dilemma] = Field(description="For escalate, exactly one. Otherwise empty.")


class Defence(BaseModel):
    responses: list[Response] = Field(description="One for each point.")


@dataclass
class Exchange:
    """One point, from the attack to its outcome."""

    point: Objection
    anchor: Anchor | None
    response: Response
    decision: Decision | None = None

    @property
    def edits(self) -> list[Edit]:
        return [rewrite.edit for rewrite in self.response.edits] if self.response.outcome == "accept" else []

    @property
    def conflict(self) -> bool:
        contested = self.point.priority == "high" or bool(self.response.incompatible.strip())
        return self.response.outcome == "reject" and contested

    @property
    def grounds(self) -> dict[str, str]:
        """What people are told of a conflict."""
        return {
            "Background": self.point.reason,
            "Author": self.response.reason,
            "Incompatible": self.response.incompatible or "unknown",
            "Impact": self.point.affects or "unknown",
            "Advice": self.response.advice or self.point.alternative,
        }


@dataclass
class Challenged:
    document: Document
    exchanges: list[Exchange]  # from high priority to low
    unquoted: int  # points dropped because their quote is not in the plan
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


def _cost(desk: Desk, tokens: int) -> float:
    return 2 * desk.models.estimate("top", tokens + PLAN_TOKENS, PLAN_TOKENS)


def binding(document: Document, decisions: Sequence[Decision], precedents: Sequence[str] = ()) -> Sections:
    """What people have been asked. A challenge's own questions are left out, so that repeating it buys nothing."""
    return teams_word([decision for decision in decisions if not _raised_on(decision, document)], precedents)


async def challenge(desk: Desk, document: Document, background: Sections) -> Challenged:
    dossier = await gather_dossier(desk, document)
    desk.afford(_cost(desk, count_tokens(dossier.material)))
    attack = await desk.ask("challenger", Attack, dossier.material, background, check=_check_attack)
    points = await _quoted(desk, dossier, attack)
    challenged = Challenged(document, [], len(attack.points) - len(points))
    if not points:
        return challenged
    shown = {
        key: point.model_dump() | {"quote": anchor.quote if anchor else "(its quote is not in the plan)"}
        for key, (point, anchor) in points.items()
    }
    defence = await desk.ask(
        "author",
        Defence,
        dossier.material,
        {**background, "points": shown},
        check=lambda answer: _check_defence(answer, points, document),
    )
    responses = {response.id: response for response in defence.responses}
    challenged.exchanges = [Exchange(point, anchor, responses[key]) for key, (point, anchor) in points.items()]
    for exchange in challenged.exchanges:
        if exchange.response.outcome == "escalate":
            exchange.decision = _decision(challenged, exchange)
    return challenged


async def challenge_task(desk: Desk, task: Task, taken: Taken) -> Challenged | Questions:
    desk.afford(writing_cost(desk) + _cost(desk, code_tokens(desk)))
    written = await write_plan(desk, task, taken)
    if isinstance(written, Questions):
        return written
    return replace(await challenge(desk, written.document, task.sections), written=written)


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


async def _quoted(desk: Desk, dossier: Dossier, attack: Attack) -> dict[str, tuple[Objection, Anchor | None]]:
    """Quotes are checked as a finding's are: of the points that have none, only a high one survives."""
    points = sorted(attack.points, key=lambda point: PRIORITIES.index(point.priority))
    found = await anchored(desk, dossier, [(str(index), [_as_point(point)]) for index, point in enumerate(points)])
    return {f"P{number}": (points[int(each.roles[0])], each.anchor) for number, each in enumerate(found, 1)}


def _as_point(point: Objection) -> Point:
    return Point(
        quote=point.quote,
        failure=point.reason,
        title=point.title,
        fix=point.alternative,
        severity="critical" if point.priority == "high" else "warning",
        kind="design",
        basis="plan",
        proof=[],
        missing="",
    )


def _check_attack(attack: Attack) -> None:
    if len(attack.points) > MOST_POINTS:
        raise InvalidAnswer("There are too many points. Keep the eight that matter most.")


def _check_defence(defence: Defence, points: Mapping[str, object], document: Document) -> None:
    require_each_once((response.id for response in defence.responses), points)
    for response in defence.responses:
        if response.outcome == "accept":
            quoted = (next(document.finder.exact(rewrite.quote), None) for rewrite in response.edits)
            if not (response.edits and all(quoted)):
                raise InvalidAnswer(f"{response.id} is accepted, so it needs edits that quote the plan exactly.")
        elif response.outcome == "reject":
            if not response.reason.strip():
                raise InvalidAnswer(f"{response.id} is rejected, so it needs a reason.")
        elif len(response.decision) == 1:
            response.decision[0].check()
        else:
            raise InvalidAnswer(f"{response.id} is escalated, so it needs exactly one decision.")

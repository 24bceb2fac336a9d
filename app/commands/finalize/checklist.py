"""What the code of a plan must show: its definition of done, its decisions and its acceptance criteria."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from pydantic import BaseModel, Field

from app.deliberation.panel import Panel
from app.ledger.decisions import Decision
from app.ledger.findings import Finding
from app.llm import InvalidAnswer
from app.plans import Document, references

CRITERIA_HEADING = re.compile(r"[\d. ]*(?:acceptance(?: criteria)?|definition of done|done when):?", re.I)
ITEM = re.compile(r"(?:[-*+]|\d+[.)]) (?:\[ \] )?(.+)")


@dataclass(frozen=True)
class Basis:
    """The plans that code is checked against, and what their reviews left on record."""

    documents: Sequence[Document]
    done: Sequence[Finding] = ()
    decisions: Sequence[Decision] = ()
    reviewed: bool = False


@dataclass(frozen=True)
class Item:
    source: Literal["review", "decision", "plan"]
    text: str


class Criterion(BaseModel):
    quote: str = Field(description="The sentence or clause of a plan that demands it, copied exactly.")
    criterion: str = Field(description="One thing that the code must do, as a sentence that stands alone.")


class Criteria(BaseModel):
    criteria: list[Criterion]


async def checklist(panel: Panel, basis: Basis) -> list[Item]:
    decided = {d.question: choice.text for d in basis.decisions if (choice := d.choice)}
    items = [Item("review", f"{finding.title.rstrip('.')}. {finding.fix}") for finding in basis.done]
    items += [Item("decision", f"{question} {answer}") for question, answer in decided.items()]
    stated: dict[str, list[Item]] = {}
    for document in basis.documents:
        if document.title in decided:  # the record of a decision that is listed already
            stated[document.path] = []
        elif found := _listed_criteria(document) or _recorded_decision(panel, document):
            stated[document.path] = found
    items += [item for found in stated.values() for item in found]
    # A text that links to listed criteria, such as a design to its requirements, is background to them.
    listed = {path for path, found in stated.items() if any(item.source == "plan" for item in found)}
    rest = [d for d in basis.documents if d.path not in stated and listed.isdisjoint(references(d).links)]
    return list(dict.fromkeys([*items, *(await _extracted(panel, rest) if rest else ())]))


def _listed_criteria(document: Document) -> list[Item]:
    """Only from a section that is a plain list. Any other shape takes a reader."""
    items, depth = [], 0
    for section, blocks in groupby(document.blocks, key=lambda block: block.section):
        heading, *body = blocks
        level = len(heading.substance) - len(heading.substance.lstrip("#="))
        if depth and level > depth:
            return []
        depth = max(level, 1) if CRITERIA_HEADING.fullmatch(section) else 0
        for block in body if depth else ():
            if not (item := ITEM.fullmatch(block.substance)):
                return []
            items.append(Item("plan", item[1]))
    return items


def _recorded_decision(panel: Panel, document: Document) -> list[Item]:
    said = [block.substance for block in document.blocks if block.section == "Decision" and block.kind == "prose"]
    is_record = document.path.startswith(f"{panel.config.records}/")
    return [Item("decision", f"{document.title}: {' '.join(said)}")] if is_record and said else []


async def _extracted(panel: Panel, documents: Sequence[Document]) -> list[Item]:
    def check(answer: Criteria) -> None:
        for each in answer.criteria:
            if not any(document.find(each.quote) for document in documents):
                raise InvalidAnswer(f"This quote is in no plan: {each.quote[:200]}")

    material = panel.compose({"plans": {document.path: document.text for document in documents}})
    answer = await panel.ask("lister", Criteria, material, check=check)
    return [Item("plan", each.criterion) for each in answer.criteria]

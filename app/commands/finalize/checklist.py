"""What the code of a plan must show: its definition of done, its decisions and its acceptance criteria."""

import re
from collections.abc import Sequence
from itertools import groupby

from pydantic import BaseModel, Field

from app.commands.finalize.basis import Basis
from app.deliberation.panel import Panel
from app.ledger.finalize_result import Requirement
from app.llm import InvalidAnswer
from app.plans import Document, references

CRITERIA_HEADING = re.compile(r"[\d. ]*(?:acceptance(?: criteria)?|definition of done|done when):?", re.I)
ITEM = re.compile(r"(?:[-*+]|\d+[.)]) (?:\[ \] )?(.+)")


class Criterion(BaseModel):
    quote: str = Field(description="The sentence or clause of a plan that demands it, copied exactly.")
    criterion: str = Field(description="One thing that the code must do, as a sentence that stands alone.")


class Criteria(BaseModel):
    criteria: list[Criterion]


async def checklist(panel: Panel, basis: Basis) -> list[Requirement]:
    decided = {d.question: choice.text for d in basis.decisions if (choice := d.choice)}
    items = [
        Requirement("review", f"{finding.title.rstrip('.')}. {finding.fix}") for finding in basis.definition_of_done
    ]
    items += [Requirement("decision", f"{question} {answer}") for question, answer in decided.items()]
    stated: dict[str, list[Requirement]] = {}
    files = [file for document in basis.documents for file in document.files]
    for document in files:
        if document.title in decided:  # the record of a decision that is listed already
            stated[document.path] = []
        elif found := listed_criteria(document) or _recorded_decision(panel, document):
            stated[document.path] = found
    items += [item for found in stated.values() for item in found]
    # A text that links to listed criteria, such as a design to its requirements, is background to them.
    listed = {path for path, found in stated.items() if any(item.source == "plan" for item in found)}
    rest = [d for d in files if d.path not in stated and listed.isdisjoint(references(d).links)]
    if rest:
        items += await _listed_by_model(panel, rest)
    return list(dict.fromkeys(items))


def listed_criteria(document: Document) -> list[Requirement]:
    """The acceptance criteria, if they are a plain list. For any other shape it gives none, and a model lists them."""
    items = []
    depth = 0  # of the criteria's heading, while in their section
    for section, blocks in groupby(document.blocks, key=lambda block: block.section):
        heading, *body = blocks
        level = len(heading.substance) - len(heading.substance.lstrip("#="))
        if depth and level > depth:
            return []
        depth = max(level, 1) if CRITERIA_HEADING.fullmatch(section) else 0
        for block in body if depth else ():
            if not (item := ITEM.fullmatch(block.substance)):
                return []
            items.append(Requirement("plan", item[1]))
    return items


def _recorded_decision(panel: Panel, document: Document) -> list[Requirement]:
    said = [block.substance for block in document.blocks if block.section == "Decision" and block.kind == "prose"]
    is_record = document.path.startswith(f"{panel.config.records}/")
    return [Requirement("decision", f"{document.title}: {' '.join(said)}")] if is_record and said else []


async def _listed_by_model(panel: Panel, documents: Sequence[Document]) -> list[Requirement]:
    def check(answer: Criteria) -> None:
        for each in answer.criteria:
            if not any(document.find(each.quote) for document in documents):
                raise InvalidAnswer(f"This quote is in no plan: {each.quote[:200]}")

    material = panel.compose({"plans": {document.path: document.text for document in documents}})
    answer = await panel.ask("lister", Criteria, material, check=check)
    return [Requirement("plan", each.criterion) for each in answer.criteria]

"""The recorded, model-written answers, and the one situation that each was written for."""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from app.sandbox.models import ModelRequest
from app.sandbox.models.schemas import misfit
from handlers.mentions import PRODUCT_NAME

ROLE = re.compile(r"Your role: ([\w-]+)")
SECTION = re.compile(r"^<(([a-z-]+)-[0-9a-f]{10})>\n(.*?)\n</\1>", re.DOTALL | re.MULTILINE)
FINDINGS_BY_ID = ("new-findings", "findings-to-recheck", "findings-on-record", "findings-to-fix")


@dataclass(frozen=True)
class Situation:
    """What a request asks, apart from its wording. So a prompt can be reworded without new recordings."""

    role: str
    text: str | None  # which of the sample's texts the pull request holds
    turn: int  # one more than the rounds of lookups so far
    about: list[str]  # findings, by id or else by title
    said: str  # by a person
    schema: dict[str, Any]

    @classmethod
    def of(cls, request: ModelRequest, text: str | None) -> "Situation":
        role = ROLE.match(request.task)
        found = SECTION.findall("\n\n".join(request.blocks))
        rounds = sum(name == "lookups" for _tag, name, _body in found)
        sections = {name: body for _tag, name, body in found}
        return cls(role[1] if role else "", text, rounds + 1, _about(sections), _said(sections), request.schema)


class Recording(BaseModel):
    """An answer, and the situation that it fits. With no `turn` or no `about`, any will do."""

    role: str
    texts: list[str]
    turn: int | None = None
    about: list[str] | None = None
    said: str = ""
    answer: dict[str, Any]

    def fits(self, situation: Situation) -> bool:
        return (
            self.role == situation.role
            and situation.text in self.texts
            and self.turn in (None, situation.turn)
            and self.about in (None, situation.about)
            and words_of(self.said) == words_of(situation.said)
            and not misfit(self.answer, situation.schema, situation.schema)
        )


@cache
def recordings() -> list[Recording]:
    files = sorted((Path(__file__).parent / "recorded").glob("*.json"))
    return [each for file in files for each in TypeAdapter(list[Recording]).validate_json(file.read_bytes())]


def words_of(comment: str) -> list[str]:
    """A comment's words, whatever their case and punctuation, and whether or not it mentions the App."""
    return re.findall(r"\w+", comment.lower().replace(f"@{PRODUCT_NAME}", ""))


def _about(sections: dict[str, str]) -> list[str]:
    if "this-thread-is-about" in sections:
        return [sections["this-thread-is-about"]]
    if "finding" in sections:
        finding = json.loads(sections["finding"])
        return [finding.get("id") or finding["title"]]
    listings = [sections[name] for name in FINDINGS_BY_ID if sections.get(name, "").startswith("{")]
    return [finding_id for listing in listings for finding_id in json.loads(listing)]


def _said(sections: dict[str, str]) -> str:
    if "message" in sections:
        return str(json.loads(sections["message"])["text"])
    return sections.get("argument") or sections.get("wishes", "")

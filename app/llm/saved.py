"""Valid answers are kept, so that a resumed run does not pay for them again."""

import hashlib
import json
from typing import Any, Protocol

from pydantic import BaseModel

from app.llm.catalog import Model
from app.llm.question import Question
from app.llm.schema import portable_schema


class SavedAnswers(Protocol):
    async def get(self, key: str) -> str | None: ...

    async def put(self, key: str, value: str) -> None: ...


class SavedAnswer(BaseModel):
    model: Model
    text: str
    prompt_checked: bool = False  # The call was checked for a prompt that the server had cut.
    substitution: str = ""


def key_of(question: Question[Any], salt: str) -> str:
    answer: type[BaseModel] = question.answer
    who = [question.role, question.tier, question.effort, question.provider, str(question.model)]
    what = [question.system, question.prefix, *question.evidence, question.task, portable_schema(answer)]
    what += [image.digest for image in question.images]
    return hashlib.sha256(json.dumps([salt, who, what]).encode()).hexdigest()

"""Decides whether a model's text is a valid answer."""

from contextlib import suppress
from itertools import groupby

from pydantic import ValidationError
from pydantic_core import from_json, to_json

from app.llm.errors import InvalidAnswer
from app.llm.question import Question, T
from app.llm.schema import Schema, portable_schema

MAX_FIELD_CHARACTERS = 60_000
MAX_WORD_REPEATS = 1_000


def validate(question: Question[T], text: str) -> T:
    data = _json_in(text)
    try:
        value = question.answer.model_validate_json(to_json(_tidy(data, [portable_schema(question.answer)])))
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc'])) or 'the reply'}: {each['msg']}" for each in error.errors()[:5])
        raise InvalidAnswer("; ".join(problems)) from None
    if question.check:
        question.check(value)
    return value


def _json_in(text: str) -> object:
    """The reply's one JSON object. A model that is not held to the schema may think aloud first, or add a fence."""
    _, closed, after_thinking = text.partition("</think>")
    # Some servers leave the opening tag out, and an answer may quote the closing one.
    thinks = text.lstrip().startswith("<think>") or (closed and "}" not in after_thinking)
    candidates = [text, *_wrapped(after_thinking), *([] if thinks else _wrapped(text))]
    for candidate in candidates:
        with suppress(ValueError):
            return from_json(candidate, allow_inf_nan=False)
    raise InvalidAnswer("the reply was not one complete JSON object")


def _wrapped(text: str) -> list[str]:
    """From the first brace to the last: in the whole text, and inside its fence."""
    fenced = text.partition("```")[2].rpartition("```")[0]
    return [place[place.find("{") : place.rfind("}") + 1] for place in (text, fenced)]


def _tidy(value: object, schemas: list[Schema]) -> object:
    """Refuses runaway text and mends the letter case of enums. `schemas` are those that the value may fit.

    A null where none is allowed counts as left out.
    """
    shapes = _shapes(schemas)
    if isinstance(value, dict):
        objects = [shape["properties"] for shape in shapes if "properties" in shape]
        fields = {key: [each[key] for each in objects if key in each] for key in value}
        given = {key: item for key, item in value.items() if item is not None or _allows_null(fields[key])}
        return {key: _tidy(item, fields[key]) for key, item in given.items()}
    if isinstance(value, list):
        items = [shape["items"] for shape in shapes if "items" in shape]
        return [_tidy(item, items) for item in value]
    if isinstance(value, str):
        _refuse_runaway(value)
        choices = [choice for shape in shapes for choice in shape.get("enum", ()) if isinstance(choice, str)]
        if value not in choices:
            return next((choice for choice in choices if choice.casefold() == value.casefold()), value)
    return value


def _shapes(schemas: list[Schema]) -> list[Schema]:
    return [shape for schema in schemas for shape in schema.get("anyOf", [schema])]


def _allows_null(schemas: list[Schema]) -> bool:
    return any(shape.get("type") == "null" for shape in _shapes(schemas))


def _refuse_runaway(text: str) -> None:
    if len(text) > MAX_FIELD_CHARACTERS:
        raise InvalidAnswer(f"a field was longer than {MAX_FIELD_CHARACTERS:,} characters")
    if len(text) > MAX_WORD_REPEATS and any(len(list(run)) > MAX_WORD_REPEATS for _, run in groupby(text.split())):
        raise InvalidAnswer("a field repeated one word over and over")

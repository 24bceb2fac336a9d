"""Fits the judge's and the rechecker's answer to the case. Each field is paid for, even one that cannot apply."""

from functools import cache
from types import GenericAlias
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, WithJsonSchema, create_model

from app.deliberation.answers import Judgment, Recheck, Ruling

M = TypeVar("M", bound=BaseModel)

LEFT_OUT = WithJsonSchema(None)
# What a field holds when it was not asked for. Any other is an empty list.
UNASKED: dict[str, object] = {"notes": "", "from_edit": True, "plan_alone": False}


@cache
def judgment_type(
    *, looking: bool, findings: bool, guesses: bool, rechecks: bool, edit: bool, whole_panel: bool
) -> type[Judgment]:
    """`guesses` says whether any of the new `findings` is unproved."""
    ruling = _with_only(Ruling, from_edit=edit, proof=guesses, plan_alone=guesses)
    rulings: Any = GenericAlias(list, ruling), Judgment.model_fields["rulings"]
    return _with_only(
        create_model(Judgment.__name__, __base__=Judgment, rulings=rulings),
        notes=looking,
        lookups=looking,
        rulings=findings,
        earlier=rechecks,
        conflicts=findings and whole_panel,
        decisions=findings or whole_panel,
        gaps=whole_panel,
    )


@cache
def recheck_type(*, looking: bool, rechecks: bool, decisions: bool) -> type[Recheck]:
    return _with_only(Recheck, notes=looking, lookups=looking, earlier=rechecks, decisions=decisions)


def _with_only(answer: type[M], **wanted: bool) -> type[M]:
    """The same answer, whose schema lacks each of the named fields that is not wanted."""
    unasked: dict[str, Any] = {
        name: (Annotated[field.annotation, LEFT_OUT], Field(default=UNASKED.get(name, []), exclude=True))
        for name, field in answer.model_fields.items()
        if not wanted.get(name, True)
    }
    return create_model(answer.__name__, __base__=answer, **unasked)

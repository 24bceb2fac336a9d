from typing import Any, Literal

import pytest
from pydantic import BaseModel, Field, create_model

from app.llm.schema import portable_schema
from app.sandbox.models.schemas import broken_limits


class Point(BaseModel):
    title: str = Field(max_length=80, description="One line.")
    kind: Literal["design"] = "design"


class Review(BaseModel):
    points: list[Point] = Field(min_length=2)
    worst: Point = Field(description="The one to fix first.")
    score: int | None = Field(default=None, ge=0)


class Tree(BaseModel):
    children: list["Tree"]


def test_a_schema_is_flat_and_keeps_its_descriptions():
    schema = portable_schema(Review)
    worst = schema["properties"]["worst"]
    assert (schema["title"], schema["required"]) == ("Review", ["points", "worst", "score"])
    assert worst["description"] == "The one to fix first."
    assert worst["properties"] == {
        "title": {"type": "string", "description": "One line."},
        "kind": {"type": "string", "enum": ["design"]},
    }


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini"])
def test_providers_accept_it_where_they_reject_pydantics_own(provider):
    assert list(broken_limits(provider, Review.model_json_schema()))
    assert not list(broken_limits(provider, portable_schema(Review)))


@pytest.mark.parametrize("shape", [dict[str, int], tuple[int, str], Any, Tree])
def test_a_shape_that_cannot_travel_is_refused(shape):
    with pytest.raises(TypeError, match="Odd"):
        portable_schema(create_model("Odd", field=(shape, ...)))

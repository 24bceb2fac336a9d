"""How documents are written in Redis."""

import json
from typing import TypeVar

from pydantic import BaseModel

from app.migration.steps import Step

M = TypeVar("M", bound=BaseModel)


def decode(shape: type[M], stored: str | bytes, upgrade: Step) -> M:
    return shape.model_validate_json(json.dumps(upgrade(json.loads(stored))))

"""Reads a request body, with a 422 for whatever GitHub would refuse."""

from collections.abc import Collection
from typing import Any, TypeVar

from app.sandbox.github.faults import ApiError
from app.sandbox.github.records import Json

T = TypeVar("T")


def invalid(reason: str) -> ApiError:
    return ApiError(422, f"Invalid request.\n\n{reason}")


class Fields:
    def __init__(self, raw: Any) -> None:
        if not isinstance(raw, dict):
            raise invalid("Expected an object.")
        self.raw: Json = raw

    def __contains__(self, name: str) -> bool:
        return name in self.raw

    def required(self, name: str, kind: type[T]) -> T:
        if name not in self.raw:
            raise invalid(f'"{name}" wasn\'t supplied.')
        if not isinstance(value := self.raw[name], kind):
            raise invalid(f"For 'properties/{name}', the value is not of type {kind.__name__}.")
        return value

    def optional(self, name: str, kind: type[T]) -> T | None:
        return self.required(name, kind) if name in self.raw else None

    def text(self, name: str, limit: int, in_bytes: bool = False) -> str:
        value = self.required(name, str)
        if len(value.encode() if in_bytes else value) > limit:
            raise invalid(f"{name} is too long (maximum is {limit} {'bytes' if in_bytes else 'characters'})")
        return value

    def choice(self, name: str, allowed: Collection[str]) -> str | None:
        value = self.optional(name, str)
        if value is not None and value not in allowed:
            raise invalid(f"For 'properties/{name}', {value} is not one of {sorted(allowed)}.")
        return value

    def child(self, name: str) -> "Fields":
        return Fields(self.required(name, dict))

    def children(self, name: str, limit: int | None = None) -> list["Fields"]:
        items = self.optional(name, list) or []
        if limit is not None and len(items) > limit:
            raise invalid(f"No more than {limit} {name} are allowed; {len(items)} were supplied.")
        return [Fields(item) for item in items]

"""Kinds of value in a configuration file, each as forgiving as it can safely be."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    model_validator,
)

from app.config import names, patterns
from app.config.errors import shown
from app.config.paths import star_extensions

# The validation context for a config that was valid when it was stored. It opens even if the rules are stricter now.
STORED = {"stored": True}


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value is not None or key not in cls.model_fields}


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _read_by(reader: Callable[[object], list[str]]) -> BeforeValidator:
    def read(value: object, info: ValidationInfo) -> object:
        try:
            return reader(value)
        except ValueError:
            if info.context == STORED:
                return value
            raise

    return BeforeValidator(read, json_schema_input_type=str | list[str])


def _globs_read_by(reader: Callable[[object], list[str]]) -> BeforeValidator:
    return _read_by(lambda value: star_extensions(reader(value)))


def _folder(typed: str) -> str:
    parts = [part for part in typed.split("/") if part not in ("", ".")]
    if not parts or typed.startswith("/") or ".." in parts or re.search(r"[\\:*?\x00-\x1f]", typed):
        raise ValueError(f"{shown(typed)} is not a folder inside the repository, such as `docs/plans`")
    if {".git", ".github"} & {part.lower().rstrip(". ") for part in parts}:
        raise ValueError("the App never writes under `.github` or `.git`")
    return "/".join(parts)


AnyCase = BeforeValidator(_lower)

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255)]
Globs = Annotated[tuple[str, ...], _globs_read_by(patterns.read_globs)]
PlanGlobs = Annotated[tuple[str, ...], _globs_read_by(patterns.read_plan_globs)]
HiddenGlobs = Annotated[tuple[str, ...], _globs_read_by(patterns.read_hidden_globs)]
LayoutFolders = Annotated[tuple[str, ...], _read_by(patterns.read_layout_folders)]
LayoutFiles = Annotated[tuple[str, ...], _read_by(patterns.read_layout_files)]
LayoutContext = Annotated[tuple[str, ...], _read_by(patterns.read_layout_context)]
Branches = Annotated[tuple[str, ...], _read_by(patterns.read_branches)]
Redacted = Annotated[tuple[Text, ...], _read_by(names.read_redacted)]
RoleSpecs = Annotated[tuple[str, ...], _read_by(names.read_roles)]
Logins = Annotated[tuple[str, ...], _read_by(names.read_logins)]
Waivers = Annotated[tuple[Text, ...], _read_by(names.read_waivers)]
Folder = Annotated[Text, AfterValidator(_folder)]
Dollars = Annotated[
    float,
    Field(ge=0, allow_inf_nan=False),
    BeforeValidator(lambda value: value.removeprefix("$") if isinstance(value, str) else value),
]

"""Kinds of value in a configuration file, each as forgiving as it can safely be."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from app.config.errors import shown
from app.config.paths import check_glob

ROLE_NAME = r"\w[\w-]{0,63}"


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


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _comma_separated(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _role_spec(spec: str) -> str:
    if not re.fullmatch(f"[+-]?{ROLE_NAME}", spec):
        raise ValueError(f"{shown(spec)} is not a role's name, with or without `+` or `-` before it")
    return spec.lower()


def _login(typed: str) -> str:
    login = typed.removeprefix("@")
    if not re.fullmatch(r"[a-zA-Z0-9][a-zA-Z0-9_-]{0,38}(\[bot\])?", login):
        raise ValueError(f"{shown(typed)} is not one account's GitHub login")
    return login


def _waiver(typed: str) -> str:
    role = re.fullmatch(r"role:\s*+(\S.*)", typed.lower())
    return f"role:{role[1]}" if role else _login(typed).lower()


def _folder(typed: str) -> str:
    parts = [part for part in typed.split("/") if part not in ("", ".")]
    if not parts or typed.startswith("/") or ".." in parts or re.search(r"[\\:*?\x00-\x1f]", typed):
        raise ValueError(f"{shown(typed)} is not a folder inside the repository, such as `docs/plans`")
    if {".git", ".github"} & {part.lower().rstrip(". ") for part in parts}:
        raise ValueError("the App never writes under `.github` or `.git`")
    return "/".join(parts)


AnyCase = BeforeValidator(_lower)
_OneOrMany = BeforeValidator(_listed, json_schema_input_type=str | list[str])
_Names = BeforeValidator(_comma_separated, json_schema_input_type=str | list[str])

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255)]
Texts = Annotated[tuple[Text, ...], _OneOrMany]
Globs = Annotated[tuple[Annotated[Text, AfterValidator(check_glob)], ...], Field(max_length=100), _OneOrMany]
RoleSpecs = Annotated[tuple[Annotated[Text, AfterValidator(_role_spec)], ...], _Names]
Logins = Annotated[tuple[Annotated[Text, AfterValidator(_login)], ...], _Names]
Waivers = Annotated[tuple[Annotated[Text, AfterValidator(_waiver)], ...], _OneOrMany]
Folder = Annotated[Text, AfterValidator(_folder)]
Dollars = Annotated[
    float,
    Field(ge=0, allow_inf_nan=False),
    BeforeValidator(lambda value: value.removeprefix("$") if isinstance(value, str) else value),
]

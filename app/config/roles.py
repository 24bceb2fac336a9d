"""Roles: the built-in ones, a team's own, and who sits on a panel."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files as package_files
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import Field

from app.config.errors import ConfigError, nearest, shown
from app.config.fields import AnyCase, Section
from app.config.loading import load
from app.config.names import ROLE_NAME

ROLES_FOLDER = ".github/plan-panel/roles"
MAX_ROLE_BYTES = 16 * 1024
MAX_TEAM_ROLES = 20

_FENCE = re.compile(r"^---[ \t]*+$", re.M)
_CONDITIONAL_PART = re.compile(r"^## With `([a-z-]+)`\n+(.*?)(?=^## |\Z)", re.M | re.S)


class _FrontMatter(Section):
    tier: Annotated[Literal["small", "standard", "top"], AnyCase] = "standard"
    sits: str = Field(default="always", min_length=1)  # or, for the scoper, the plans that need this role
    reviewer: bool = True


class Role(_FrontMatter):
    name: str
    text: str

    @property
    def from_team(self) -> bool:
        """Added or changed by the repository."""
        return self != builtin_roles().get(self.name)

    def text_for(self, sections: Collection[str]) -> str:
        """Its text for a question with these sections. A part headed "With `NAME`" is only paid for beside NAME."""
        if self.from_team:
            return self.text
        return _CONDITIONAL_PART.sub(lambda part: part[2] if part[1] in sections else "", self.text).rstrip()


def parse_role(name: str, data: bytes, replaces: Role | None = None) -> Role:
    """Read a role's file. Front matter that it leaves out comes from the role that it replaces."""
    if not re.fullmatch(ROLE_NAME, name):
        raise ConfigError(f"{ROLES_FOLDER}: {shown(name)} cannot name a role. Use letters, digits, `-` and `_`.")
    file = f"{ROLES_FOLDER}/{name}.md"
    front, text = _split(data, file)
    given = load(_FrontMatter, front, file).model_dump(exclude_unset=True)
    if "sits" in given:
        sits = given["sits"].strip()
        given["sits"] = "always" if sits.lower().rstrip(".") == "always" else sits
    if not text:
        raise ConfigError(f"{file}: the role has no text. Say what it should look for.")
    role = Role.model_validate((replaces.model_dump() if replaces else {}) | given | {"name": name, "text": text})
    if replaces and not replaces.reviewer and role.sits != "always":
        raise ConfigError(
            f"{file}: the built-in role `{name}` reviews no plan, so it takes no `sits`. "
            "To add a reviewer, give the file another name."
        )
    return role


def _split(data: bytes, file: str) -> tuple[str, str]:
    if len(data) > MAX_ROLE_BYTES:
        raise ConfigError(f"{file}: the file is over the limit of {MAX_ROLE_BYTES // 1024} KiB.")
    try:
        source = data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise ConfigError(f"{file}: save the file as UTF-8 text.") from error
    if not _FENCE.match(source):
        return "", source.strip()
    parts = _FENCE.split(source, maxsplit=2)
    if len(parts) < 3:
        raise ConfigError(f"{file}, line 1: the front matter has no closing `---`.")
    return parts[1], parts[2].strip()


@cache
def builtin_roles() -> dict[str, Role]:
    found = {file.name[:-3]: file for file in package_files("roles").iterdir() if file.name.endswith(".md")}
    return {name: parse_role(name, found[name].read_bytes()) for name in sorted(found)}


def with_team_roles(files: Mapping[str, bytes]) -> dict[str, Role]:
    """The built-in roles, added to or replaced by a team's."""
    return builtin_roles() | {role.name: role for role in parse_roles(files, builtin_roles())}


def parse_roles(files: Mapping[str, bytes], replaced: Mapping[str, Role]) -> list[Role]:
    """The roles in a team's folder. A README and files that are not Markdown are skipped."""
    names = {PurePosixPath(file.lower()).name: data for file, data in files.items()}
    team = {name[:-3]: data for name, data in names.items() if name.endswith(".md") and name != "readme.md"}
    if len(team) > MAX_TEAM_ROLES:
        raise ConfigError(f"{ROLES_FOLDER}: {len(team)} roles are over the limit of {MAX_TEAM_ROLES}.")
    return [parse_role(name, team[name], replaced.get(name)) for name in sorted(team)]


def check_roles(specs: Iterable[str], roles: Mapping[str, Role]) -> None:
    reviewers = [name for name, role in roles.items() if role.reviewer]
    for spec in specs:
        if (name := spec.lstrip("+-")) not in reviewers:
            raise ConfigError(f"There is no reviewer role {shown(name)}. {nearest(name, reviewers)}")


def seat(automatic: Sequence[str], specs: Sequence[str]) -> list[str]:
    """Plain names replace the automatic panel; `+a` and `-a` adjust it. Removing everyone removes no one."""
    chosen = [spec for spec in specs if not spec.startswith(("+", "-"))] or automatic
    panel = list(dict.fromkeys([*chosen, *(spec[1:] for spec in specs if spec.startswith("+"))]))
    if not panel:
        raise ConfigError("No reviewer role sits on this plan. Name one in `roles`.")
    return [name for name in panel if f"-{name}" not in specs] or panel

"""Reads lists of names: accounts, roles, and names to withhold from models."""

import re

from app.config import lists
from app.config.errors import shown
from app.privacy.names import NAME_ENDING

ROLE_NAME = r"\w[\w-]{0,63}"

_PATTERN_SYNTAX = re.compile(r"[?\\^{}\[\]|]|(?<![A-Z])\*|\*(?![A-Z])|\.\+|^!|\$$|^\$[A-Z_]+$|^/.*/[a-z]?$|^\(.*,")


def read_roles(value: object) -> list[str]:
    specs = [re.sub("^!", "-", word) for word in lists.words(value)]
    for spec in specs:
        if not re.fullmatch(f"[+-]?{ROLE_NAME}", spec):
            raise ValueError(f"{shown(spec)} is not a role's name, with or without `+` or `-` before it")
    return [spec.lower() for spec in specs]


def read_logins(value: object) -> list[str]:
    return [_login(word) for word in lists.words(value)]


def read_waivers(value: object) -> list[str]:
    typed = [_role_as_text(item) for item in (value if isinstance(value, list | tuple) else [value])]
    waivers = []
    for entry in lists.entries(typed):
        # A custom role's name can hold spaces, so it runs up to the next role or mention.
        for part in re.split(r"\s(?=role:|@)", entry.lower()):
            role = re.fullmatch(r"role:\s*+(\S.*)", part.strip())
            waivers += [f"role:{role[1]}"] if role else read_logins(part)
    return waivers


def read_redacted(value: object) -> list[str]:
    """Reads the `redact` list. An error is posted, so it gives a name's place and not the name."""
    if isinstance(value, str) and value.lower() in ("true", "false"):
        raise ValueError("it takes the names to withhold, such as `[Acme, Globex]`")
    names = [name for item in lists.items(value) for line in lists.lines(item) for name in _names_in(line)]
    for place, name in enumerate(names, 1):
        if _PATTERN_SYNTAX.search(name):
            raise ValueError(
                f"name {place} looks like a pattern or a variable. Write each name out; letter case does not matter"
            )
    return names


def _names_in(line: str) -> list[str]:
    pieces = lists.pieces(line.replace(" / ", ", "))
    names = pieces[:1]
    for piece in pieces[1:]:
        if NAME_ENDING.fullmatch(piece) and f", {piece}" in line:
            names[-1] += f", {piece}"
        else:
            names += filter(None, re.split(r"(?:^| )and ", piece))
    return names


def _role_as_text(item: object) -> object:
    """YAML reads `role: maintain` as a key and its value."""
    if isinstance(item, dict) and list(item) == ["role"]:
        return ", ".join(f"role:{name}" for name in lists.entries(item["role"]))
    return item


def _login(typed: str) -> str:
    login = typed.removeprefix("@").removeprefix("app/")  # `gh` writes a bot as app/NAME
    if not re.fullmatch(r"[a-zA-Z0-9][a-zA-Z0-9_-]{0,38}(\[bot\])?", login):
        raise ValueError(f"{shown(typed)} is not one account's GitHub login")
    return login

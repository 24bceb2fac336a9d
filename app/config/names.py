"""Reads lists of names: accounts, roles, and names to withhold from models."""

import re

from app.config import lists
from app.config.errors import shown
from app.privacy.names import NAME_ENDING

ROLE_NAME = r"\w[\w-]{0,63}"
CODE_OWNERS = "codeowners"

_CODE_OWNERS = re.compile(r"(?<![\w/@:-])(?:role:\s*)?code[-_ ]?owners?(?![\w/-])")
_TEAM = re.compile(
    r"(?:team:)?@?(?:(?P<owner>[\w-]+)/|https://[\w.-]+/orgs/(?P<in_link>[\w-]+)/teams/)?(?P<slug>\w[\w.-]*)", re.ASCII
)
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
    typed = [_as_text(item) for item in (value if isinstance(value, list | tuple) else [value])]
    waivers: list[str] = []
    for entry in lists.entries(typed):
        # A custom role's name can hold spaces, so it runs up to the next role or mention.
        for part in re.split(r"\s(?=role:|team:|@|codeowners\b)", _CODE_OWNERS.sub(CODE_OWNERS, entry.lower())):
            role = re.fullmatch(r"role:\s*+(\S.*)", part.strip())
            words = [] if role else lists.words(re.sub(r"team:\s+", "team:", part))
            waivers += [f"role:{role[1]}"] if role else _people_and_teams(words)
    return waivers


def _people_and_teams(words: list[str]) -> list[str]:
    """`acme/Platform Team` is a team's display name, and must not admit the account `team`."""
    entries = [_person_or_team(word) for word in words]
    if len(entries) > 1 and is_team(entries[0]) and not any(map(is_team, entries[1:])):
        typed = shown(" ".join(words))
        raise ValueError(f"{typed} reads two ways. For one team write {shown('-'.join(entries))}, or else use commas")
    return entries


def is_team(entry: str) -> bool:
    """Whether an entry of `waivers`, or a code owner, is `org/team` or `team:NAME`."""
    return entry.startswith("team:") or ("/" in entry and not entry.startswith("role:") and "@" not in entry)


def _person_or_team(typed: str) -> str:
    if typed.startswith("app/") or not is_team(typed.replace("@", "")):
        return _login(typed)
    team = _TEAM.fullmatch(typed)
    if team is None:
        raise ValueError(f"{shown(typed)} is not a team. Write it as it is mentioned, such as `acme/platform`")
    owner = team["owner"] or team["in_link"]
    return f"{owner}/{team['slug']}" if owner else f"team:{team['slug']}"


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


def _as_text(item: object) -> object:
    """YAML reads `role: maintain` or `team: platform` as a key and its value."""
    if isinstance(item, dict) and item and item.keys() <= {"role", "team"}:
        return ", ".join(f"{kind}:{name}" for kind, names in item.items() for name in lists.entries(names))
    return item


def _login(typed: str) -> str:
    login = typed.removeprefix("@").removeprefix("app/")  # `gh` writes a bot as app/NAME
    if not re.fullmatch(r"[a-zA-Z0-9][a-zA-Z0-9_-]{0,38}(\[bot\])?", login):
        raise ValueError(f"{shown(typed)} is not one account's GitHub login")
    return login

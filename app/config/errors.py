"""How a mistake in a repository's configuration is reported."""

from collections.abc import Iterable
from difflib import get_close_matches


class ConfigError(Exception):
    """The message says where the mistake is and what would be right. It may quote the file."""


def shown(value: object) -> str:
    text = str(value).replace("`", "'")
    return f"`{text[:80]}…`" if len(text) > 80 else f"`{text}`"


def nearest(typed: object, names: Iterable[str]) -> str:
    valid = list(names)
    if close := get_close_matches(str(typed)[:80].lower(), valid, n=1):
        return f"Did you mean `{close[0]}`?"
    return "Choose from " + ", ".join(f"`{name}`" for name in valid) + "."

"""Renders the Markdown templates. Every value is escaped as one line of text unless a filter says otherwise."""

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup

from app.rendering import escape
from app.rendering.reading import without_markup

if TYPE_CHECKING:
    from jinja2 import Environment

LONGEST_VALUE = 1_200
LONGEST_BODY = 64_000  # bytes; GitHub takes 65,535 characters
LOGIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*(?:/[A-Za-z0-9_-]+)?")


def _as_text(value: object) -> Markup:
    return value if isinstance(value, Markup) else Markup(escape.text(escape.clip(str(value), LONGEST_VALUE)))


def _trusted(escaping: Callable[..., str]) -> Callable[..., Markup]:
    return lambda value, *args: Markup(escaping(str(value), *args))


def _mention(login: str) -> str:
    return f"@{login}" if LOGIN.fullmatch(login) else escape.text(login)


def _plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined  # slow to import, and a dry run renders nothing

    environment = Environment(
        loader=PackageLoader("templates", "."),
        undefined=StrictUndefined,
        autoescape=True,  # so that macros return Markup; `finalize` has done the escaping by then
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    escapes = {"prose": escape.prose, "code": escape.code, "fenced": escape.fenced, "url_path": escape.url_path}
    environment.filters |= {name: _trusted(escaping) for name, escaping in (escapes | {"mention": _mention}).items()}
    environment.filters |= {
        "clip": lambda value, chars: escape.clip(str(value), chars),
        "plural": _plural,
        "without_markup": without_markup,
        "usd": lambda amount: Markup(f"${amount:,.{3 if 0 < amount < 0.01 else 2}f}"),
    }
    return environment


def render(template: str, macro: str, /, *args: object, **values: object) -> Markup:
    """Calls a macro of `templates/<template>.md`. The result can be passed on to another template as it is."""
    body = getattr(_environment().get_template(f"{template}.md").module, macro)(*args, **values)
    return Markup(escape.fit(str(body).strip(), LONGEST_BODY))


def preload() -> None:
    for name in _environment().list_templates(extensions=["md"]):
        _environment().get_template(name)

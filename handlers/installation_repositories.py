"""The App was given more repositories."""

from handlers.installation import Installation, installed
from handlers.payloads import Identified, Items
from handlers.requests import Request
from handlers.values import Value

ACTIONS = {"added"}


class _Event(Value):
    installation: Installation
    repositories_added: Items[Identified]


def read(payload: object) -> list[Request]:
    event = _Event.model_validate(payload)
    return [installed(event.installation, event.repositories_added, fresh=True)]

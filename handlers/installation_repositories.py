"""The App was given more repositories."""

from handlers.installation import Installation, installed
from handlers.payloads import Identified
from handlers.requests import Request
from handlers.values import Value

ACTIONS = {"added"}


class _Event(Value):
    installation: Installation
    repositories_added: list[Identified]


def read(body: bytes) -> list[Request]:
    event = _Event.model_validate_json(body)
    return [installed(event.installation, event.repositories_added, fresh=True)]

"""The App was given more repositories."""

from handlers.installation import InstallationPayload, installed
from handlers.payloads import Identified, Items
from handlers.requests import Request
from handlers.values import FrozenModel

ACTIONS = {"added"}


class _RepositoriesEvent(FrozenModel):
    installation: InstallationPayload
    repositories_added: Items[Identified]


def read(payload: object) -> list[Request]:
    event = _RepositoriesEvent.model_validate(payload)
    return [installed(event.installation, event.repositories_added, fresh=True)]

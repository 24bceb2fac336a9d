"""The App was given more repositories, or lost some."""

from handlers.installation import InstallationPayload, installed
from handlers.payloads import Identified, Items, NamedRepository
from handlers.requests import Repo, RepositoryChanged, Request
from handlers.values import FrozenModel

ACTIONS = {"added", "removed"}


class _RepositoriesEvent(FrozenModel):
    action: str
    installation: InstallationPayload
    repositories_added: Items[Identified]
    repositories_removed: Items[NamedRepository] | None = None


def read(payload: object) -> list[Request]:
    event = _RepositoriesEvent.model_validate(payload)
    if event.action == "added":
        return [installed(event.installation, event.repositories_added, fresh=True)]
    installation = event.installation.id
    return [
        RepositoryChanged(repo=Repo(id=lost.id, name=lost.full_name, installation=installation, default_branch=""))
        for lost in event.repositories_removed or ()
    ]

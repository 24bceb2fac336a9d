"""The App was installed, removed, suspended or given new permissions."""

from pydantic import AliasChoices, Field

from handlers.payloads import Identified, Items
from handlers.requests import Installed, Request, Uninstalled
from handlers.values import FrozenModel

ACTIONS = {"created", "unsuspend", "new_permissions_accepted", "deleted", "suspend"}


class _Account(FrozenModel):
    login: str = Field(validation_alias=AliasChoices("login", "slug"))  # an enterprise has only a slug


class InstallationPayload(Identified):
    account: _Account


class _InstallationEvent(FrozenModel):
    action: str
    installation: InstallationPayload
    repositories: Items[Identified] | None = None


def read(payload: object) -> list[Request]:
    event = _InstallationEvent.model_validate(payload)
    if event.action in ("deleted", "suspend"):
        return [Uninstalled(installation=event.installation.id)]
    return [installed(event.installation, event.repositories or [], fresh=event.action == "created")]


def installed(installation: InstallationPayload, repositories: list[Identified], *, fresh: bool) -> Installed:
    ids = tuple(repository.id for repository in repositories)
    return Installed(installation=installation.id, owner=installation.account.login, repositories=ids, fresh=fresh)

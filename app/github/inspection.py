"""How the App and a repository are set up on GitHub. Only `doctor` asks."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from pydantic import AliasChoices, BaseModel, Field

from app.github.app import App
from app.github.client import RepoClient
from app.github.errors import Denied, Missing
from app.github.shapes import ACCOUNT_NAME, WebhookDelivery
from handlers.requests import Repo

PAGE = 100


class Hook(BaseModel):
    url: str = ""
    content_type: str = "json"


class InstalledAccount(BaseModel):
    """An installation, with what its owner has granted so far."""

    id: int
    owner: str = Field("", validation_alias=ACCOUNT_NAME)
    permissions: dict[str, str] = {}
    suspended_at: str | None = None


class RequiredCheck(BaseModel):
    """A required check, and the App that it must come from."""

    context: str
    app: int | None = Field(None, validation_alias=AliasChoices("integration_id", "app_id"))


async def hook(app: App) -> Hook:
    return Hook.model_validate(await app.get("/app/hook/config"))


async def latest_deliveries(app: App) -> list[WebhookDelivery]:
    return [WebhookDelivery.model_validate(each) for each in await app.get("/app/hook/deliveries", per_page=PAGE)]


async def accounts(app: App) -> list[InstalledAccount]:
    return [InstalledAccount.model_validate(each) for each in await app.get("/app/installations", per_page=PAGE)]


async def installed_repository(app: App, name: str) -> Repo | None:
    try:
        account = InstalledAccount.model_validate(await app.get(f"/repos/{name}/installation"))
    except Missing:
        return None
    async for repo in app.repositories(account.id):
        if repo.name.lower() == name.lower():
            return repo
    return None


@dataclass(frozen=True)
class BranchRules:
    commit: str  # its newest
    required: list[RequiredCheck]  # by classic protection and by rulesets
    needs_paid_plan: bool  # before any check can be required


async def read_branch(client: RepoClient, name: str) -> BranchRules:
    branch = await client.get(f"/branches/{quote(name)}")
    checks: list[Any] = branch.get("protection", {}).get("required_status_checks", {}).get("checks", [])
    needs_paid_plan = False
    try:
        for rule in await client.get(f"/rules/branches/{quote(name)}", per_page=PAGE):
            if rule["type"] == "required_status_checks":
                checks += rule["parameters"]["required_status_checks"]
    except (Denied, Missing) as refusal:  # some plans and older servers have no rulesets
        needs_paid_plan = "Upgrade to GitHub" in str(refusal)
    required = [RequiredCheck.model_validate(check) for check in checks]
    return BranchRules(branch["commit"]["sha"], required, needs_paid_plan)

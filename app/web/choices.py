"""The form on /setup, and what can be wrong with it."""

import re
from urllib.parse import parse_qsl

from pydantic import BaseModel

from app.github.manifest import api_of
from app.web import webhook_url

LOGIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}")
SITE = re.compile(r"https?://[a-z0-9.-]+(:[0-9]{1,5})?")


def read_form(body: bytes) -> dict[str, str]:
    return {name: value.strip() for name, value in parse_qsl(body.decode(errors="replace"))}


class SetupChoices(BaseModel):
    site: str
    webhook: str = ""
    organisation: str = ""
    commits: bool = False
    same_network: bool = False  # the Enterprise Server can reach a private or plain address

    @classmethod
    def of(cls, form: dict[str, str]) -> "SetupChoices":
        return cls(
            site=webhook_url.with_scheme(form.get("site", "").lower()).rstrip("/"),
            webhook=form.get("webhook", ""),
            organisation=form.get("organisation", "").removeprefix("@"),
            commits="commits" in form,
            same_network="same_network" in form,
        )

    @property
    def apps_page(self) -> str:
        account = f"/organizations/{self.organisation}" if self.organisation else ""
        return f"{self.site}{account}/settings/apps"

    @property
    def needs_same_network(self) -> bool:
        """Whether the webhook URL can work only because an Enterprise Server stands nearby."""
        is_enterprise_server = api_of(self.site).endswith("/api/v3")
        return is_enterprise_server and webhook_url.mistake_in(self.webhook) in webhook_url.FINE_WITHIN_A_NETWORK

    @property
    def mistakes(self) -> set[str]:
        found = set()
        mistake = webhook_url.mistake_in(self.webhook)
        if mistake and not (self.same_network and self.needs_same_network):
            found.add(mistake)
        if self.organisation and not LOGIN.fullmatch(self.organisation):
            found.add("organisation")
        if not SITE.fullmatch(self.site):
            found.add("site")
        return found

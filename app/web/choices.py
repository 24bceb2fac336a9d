"""The form on /setup, and what can be wrong with it."""

import re
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import parse_qsl

from pydantic import HttpUrl, ValidationError

LOGIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}")
SITE = re.compile(r"https?://[a-z0-9.-]+(:[0-9]{1,5})?")


def _is_loopback(host: str) -> bool:
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return f".{host}".endswith(".localhost")
    return address.is_loopback or address.is_unspecified


@dataclass(frozen=True)
class SetupChoices:
    site: str
    webhook: str = ""
    organisation: str = ""
    commits: bool = False
    key: str = ""  # shows that the form came from our own page

    @classmethod
    def read(cls, body: bytes) -> "SetupChoices":
        form = {name: value.strip() for name, value in parse_qsl(body.decode(errors="replace"))}
        return cls(
            site=form.get("site", "").lower().rstrip("/"),
            webhook=form.get("webhook", ""),
            organisation=form.get("organisation", ""),
            commits="commits" in form,
            key=form.get("key", ""),
        )

    @property
    def webhook_url(self) -> str:
        """Where GitHub should send webhooks. A bare host gets our path, and a relay's URL keeps its own."""
        url = HttpUrl(self.webhook)
        return f"{url}webhook" if url.path == "/" and not (url.query or url.fragment) else str(url)

    @property
    def registration_page(self) -> str:
        account = f"/organizations/{self.organisation}" if self.organisation else ""
        return f"{self.site}{account}/settings/apps/new"

    @property
    def mistakes(self) -> set[str]:
        try:
            found = {"loopback"} if _is_loopback(HttpUrl(self.webhook).host or "") else set()
        except ValidationError:
            found = {"webhook"}
        if self.organisation and not LOGIN.fullmatch(self.organisation):
            found.add("organisation")
        if not SITE.fullmatch(self.site):
            found.add("site")
        return found

"""What the App asks of GitHub, and where a GitHub keeps its pages and its API. It imports no client."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

import handlers.events

PERMISSIONS = {
    "checks": "write",
    "pull_requests": "write",
    "contents": "read",
    "issues": "read",
    "merge_queues": "read",
    "metadata": "read",
}
# Only read, but an organisation's ruleset offers only Apps that may write them as the source of a required check.
FOR_RULESETS = {"statuses": "write"}
FOR_ISSUES = {"issues": "write"}  # without it, commands on issues are ignored
# Every App gets the first two, and `checks: write` brings the others.
SENT_UNASKED = {"installation", "installation_repositories", "check_run", "check_suite"}
EVENTS = sorted(handlers.events.EVENTS - SENT_UNASKED)
OPTIONAL_EVENTS = {"status", "push", "repository"}
LONGEST_NAME = 34


def manifest(
    owner: str, webhook_url: str, redirect_url: str, *, commits: bool, public: bool, site: str = "https://github.com"
) -> dict[str, Any]:
    return {
        "name": f"Plan Panel {owner}"[:LONGEST_NAME].strip(),
        "description": "Reviews plans and RFCs, and blocks the merge while a design flaw stands.",
        "url": f"{site}/{owner}",  # anyone can see the homepage, so it must not give the webhook's host away
        "hook_attributes": {"url": webhook_url},
        "redirect_url": redirect_url,
        "public": public,
        "default_permissions": PERMISSIONS | FOR_RULESETS | FOR_ISSUES | ({"contents": "write"} if commits else {}),
        "default_events": EVENTS,
    }


def lacking(granted: Mapping[str, str], names: Iterable[str] = PERMISSIONS) -> list[str]:
    return [name for name in names if granted.get(name) not in (PERMISSIONS[name], "write")]


def hosted_by_github(host: str) -> bool:
    return f".{host}".endswith((".github.com", ".ghe.com"))


def api_of(site: str) -> str:
    scheme, _, host = site.partition("://")
    return f"https://api.{host}" if hosted_by_github(host) else f"{scheme}://{host}/api/v3"


def site_of(api_url: str) -> str:
    parts = urlsplit(api_url)
    return f"{parts.scheme}://{parts.netloc.removeprefix('api.') if hosted_by_github(parts.netloc) else parts.netloc}"

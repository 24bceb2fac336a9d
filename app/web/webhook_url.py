"""Reads a webhook URL as people type it, and finds what would keep GitHub's deliveries from arriving."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_address

from pydantic import HttpUrl, ValidationError

from app.github.manifest import hosted_by_github

PATH = "/webhook"
SCHEME = re.compile(r"https?(?=[:/])|[a-z]+:/", re.I)  # a mistyped one too
HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?|\[[0-9a-f:.]+\]")
PRIVATE_SUFFIXES = (".local", ".localdomain", ".internal", ".intranet", ".lan", ".home", ".home.arpa", ".corp", ".svc")
# An Enterprise Server may stand in the same network as this service.
FINE_WITHIN_A_NETWORK = {"private", "http"}


def with_scheme(typed: str) -> str:
    return typed if SCHEME.match(typed) else f"https://{typed}"


def completed(typed: str) -> str:
    """The URL to register. A bare host gets our path, and a relay's URL keeps its own."""
    address, mark, query = str(HttpUrl(with_scheme(typed))).partition("?")
    trimmed = address.rstrip("/")
    if trimmed.count("/") == 2:
        return f"{trimmed}{PATH}{mark}{query}"
    return f"{trimmed if trimmed.endswith(PATH) else address}{mark}{query}"


def has_our_path(typed: str) -> bool:
    return HttpUrl(completed(typed)).path == PATH


def mistake_in(typed: str) -> str | None:
    """The name of the mistake that matters most, if there is one."""
    if " " in typed or "%20" in typed or not typed.isprintable():
        return "space"
    try:
        url = HttpUrl(completed(typed))
    except ValidationError:
        return "webhook"
    if not HOST.fullmatch(url.host or "") or url.fragment is not None:
        return "webhook"
    host = (url.host or "").rstrip(".")
    path = url.path or ""
    found = {
        "loopback": _is_loopback(host),
        "github": hosted_by_github(host),
        "setup": f"{path}/".startswith("/setup/"),
        "slash": path.endswith("/"),
        "private": _is_private(host),
        "http": url.scheme == "http",
    }
    return next((name for name, is_so in found.items() if is_so), None)


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return (address.is_loopback or address.is_unspecified) if address else f".{host}".endswith(".localhost")


def _is_private(host: str) -> bool:
    """Judges by the address or name alone. This machine's DNS would not say what GitHub's does."""
    address = _address(host)
    return not address.is_global if address else ("." not in host or host.endswith(PRIVATE_SUFFIXES))

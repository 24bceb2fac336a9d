"""Who may read /metrics. A tunnel that is opened for webhooks forwards every other path too."""

import hmac
import ipaddress
import re

from pydantic import SecretStr
from starlette.requests import Request

FORWARDING_HEADERS = ("x-forwarded-for", "x-real-ip", "forwarded")


def may_read_metrics(request: Request, token: SecretStr | None) -> bool:
    """Whether the caller is on a private network, or has the token."""
    given = request.headers.get("authorization", "").encode()
    if token and hmac.compare_digest(given, f"Bearer {token.get_secret_value()}".encode()):
        return True
    hops = [value for name in FORWARDING_HEADERS for value in request.headers.getlist(name)]
    hops.append(request.client.host if request.client else "")
    return not any(map(_is_public, re.findall(r"\d+(?:\.\d+){3}|[0-9a-fA-F]*+:[0-9a-fA-F:]++", " ".join(hops))))


def _is_public(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_global
    except ValueError:
        return False

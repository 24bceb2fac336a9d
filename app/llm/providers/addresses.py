"""Finds an API's root in the address that an operator gave. Consoles and manuals also show longer and shorter ones."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit


@dataclass(frozen=True)
class ApiAddress:
    root: str
    query: dict[str, str]  # An SDK that is given these in its base URL adds its path after them.
    left_off: str  # The end of the path, which the SDK adds again.

    @classmethod
    def of(cls, url: str, *, ending: str = "", bare_path: str = "") -> "ApiAddress":
        """`ending` is a pattern for what the SDK adds by itself, and `bare_path` is where a bare host has the API."""
        parts = urlsplit(url)
        path = parts.path.rstrip("/")
        kept = re.sub(f"({ending})$", "", path)
        root = f"{parts.scheme}://{parts.netloc}{kept if path else bare_path}"
        return cls(root, dict(parse_qsl(parts.query)), path.removeprefix(kept).strip("/"))

"""A repository's address, as people copy it from a browser or from git."""

import re

_HOST = r"\w+://[^/]+/|git@[^:]+:"


def address_pattern(name: str) -> re.Pattern[str]:
    """Matches what the pattern `name` does, alone or inside an HTTPS or SSH address."""
    return re.compile(rf"(?:{_HOST})?{name}(?:\.git)?/?", re.ASCII)

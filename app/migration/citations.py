"""A finding held one citation at most. It now holds a list."""

from typing import Any


def list_the_citation(finding: dict[str, Any]) -> dict[str, Any]:
    if citation := finding.pop("citation", None):
        finding["citations"] = [citation]
    return finding

"""Catches a misspelt variable that says where plans go. Ignored, it would leave them to any vendor with a key."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

PREFIX = "PLAN_PANEL_"
CHOICES = ("MODEL_STANDARD", "MODEL_SMALL", "MODEL_TOP", "CLOUDS", "GATEWAY_URL", "GATEWAY_KEY", "LOCAL_URL")
NOT_CHOICES = re.compile(r"MODEL_TIMEOUT|MODEL_RETRY_SECONDS|.*_(PORT|SERVICE)(_.*)?")  # Kubernetes sets the last kind.
SIMILARITY = 0.8


def misspellings(variables: Iterable[str]) -> dict[str, str]:
    """Each variable that is not a setting but resembles one, with that setting."""
    names = [variable.removeprefix(PREFIX) for variable in variables if variable.startswith(PREFIX)]
    unknown = [name for name in names if name not in CHOICES and not NOT_CHOICES.fullmatch(name)]
    return {PREFIX + name: PREFIX + meant for name in unknown for meant in _resembling(name)[:1]}


def _resembling(name: str) -> list[str]:
    longer = [choice for choice in CHOICES if choice.startswith(f"{name.removesuffix('S')}_")]
    return longer or get_close_matches(name, CHOICES, cutoff=SIMILARITY)

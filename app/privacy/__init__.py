"""The privacy filter, which stands before every model call and everything that is stored."""

from app.privacy.filter import (
    PLACEHOLDER,
    Filtered,
    PrivacyFilter,
    Withheld,
    has_placeholder,
    without_placeholders,
)
from app.privacy.invisible import without_invisible
from app.privacy.scanner import guessing_keys

__all__ = [
    "PLACEHOLDER",
    "Filtered",
    "PrivacyFilter",
    "Withheld",
    "guessing_keys",
    "has_placeholder",
    "without_invisible",
    "without_placeholders",
]

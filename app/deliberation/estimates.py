"""What a whole review is likely to cost."""

from app.ledger.reviews import Mode
from app.llm import Models

# Typical sizes in tokens, thinking included.
BRIEF_TOKENS = 1_500
READING_TOKENS = 2_500
JUDGMENT_TOKENS = 4_000
LITE_SEATS = 2
TYPICAL_SEATS = 5
ULTRA_JUDGMENTS = 6


def estimate(models: Models, tokens: int, mode: Mode) -> float:
    """The likely cost of a whole review of that much material."""
    seats = LITE_SEATS if mode == "lite" else TYPICAL_SEATS
    judgments = ULTRA_JUDGMENTS if mode == "ultra" else 1
    asked = tokens + BRIEF_TOKENS
    return (
        models.estimate("small", asked, BRIEF_TOKENS)
        + models.estimate("standard", asked, READING_TOKENS)
        + (seats - 1) * models.estimate("standard", asked, READING_TOKENS, cached_tokens=tokens)
        + judgments * models.estimate("top", asked + seats * BRIEF_TOKENS, JUDGMENT_TOKENS)
    )

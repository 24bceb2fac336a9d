"""Ask a tier of models for a typed answer. SDKs and prices are imported when first needed."""

from app.llm.asker import Answered, Asker, Call, substitutions_in
from app.llm.budget import BothLimits, InMemoryLimit, SpendingLimit
from app.llm.catalog import Model, Tier
from app.llm.errors import InvalidAnswer, KeptBreaking, NoAnswer, OverBudget
from app.llm.images import Image
from app.llm.models import Models
from app.llm.outages import Losses
from app.llm.prices import count_tokens
from app.llm.question import THINKING_TOKENS, Question
from app.llm.saved import SavedAnswers
from app.llm.settings import ModelSettings

__all__ = [
    "THINKING_TOKENS",
    "Answered",
    "Asker",
    "BothLimits",
    "Call",
    "Image",
    "InMemoryLimit",
    "InvalidAnswer",
    "KeptBreaking",
    "Losses",
    "Model",
    "ModelSettings",
    "Models",
    "NoAnswer",
    "OverBudget",
    "Question",
    "SavedAnswers",
    "SpendingLimit",
    "Tier",
    "count_tokens",
    "substitutions_in",
]

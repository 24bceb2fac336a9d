"""Tells an operator that no model is set up, before a plan goes unreviewed for it."""

from app.llm import Models
from app.llm.catalog import ANY_KEY
from app.local.models import model_settings


def missing_model_warning() -> str:
    """Empty if this process's environment gives it a model."""
    if Models(model_settings()).chain("standard"):
        return ""
    return f"No model is set up, so plans will be NOT REVIEWED. Set {ANY_KEY}, and restart."

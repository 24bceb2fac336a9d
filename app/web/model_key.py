"""Tells an operator that no model is set up, before a plan goes unreviewed for it."""

from app.llm import Models
from app.llm.catalog import ANY_KEY
from app.llm.explain import half_set_up
from app.local.model_settings import model_settings


def missing_model_warning() -> str:
    """Empty if this process's environment gives it a model."""
    models = Models(model_settings())
    if models.chain("standard"):
        return ""
    if missing := half_set_up(models, "standard"):
        return f"{missing} Until then, and a restart, plans will be NOT REVIEWED."
    return f"No model is set up, so plans will be NOT REVIEWED. Set {ANY_KEY}, and restart."

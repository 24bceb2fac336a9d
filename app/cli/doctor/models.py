"""Doctor's check of each model. It asks for the judge's answer, whose schema is the largest that a review sends."""

import asyncio
from contextlib import aclosing
from typing import get_args

from app.cli.doctor.results import DoctorResult
from app.deliberation.answers import Judgment
from app.llm import Asker, InMemoryLimit, Model, Models, NoAnswer, Question, Tier
from app.llm.catalog import tier_variable
from app.local.model_settings import model_settings
from app.privacy import PrivacyFilter
from app.settings import SettingsError

SILENCE_SECONDS = 60
PROBE_BUDGET = 1
PROBE_TOKENS = 4_000
PROBE = (
    "You answer in JSON.",
    "This tests the connection. There is no plan to judge.",
    "Your role: doctor\n\nAnswer at once, with every list and text empty.",
)


async def check_models() -> list[DoctorResult]:
    try:
        settings = model_settings()
    except SettingsError as error:
        return [DoctorResult("Model", "failed", str(error), "Correct that variable.")]
    brief = settings.model_copy(update={"model_timeout": min(settings.model_timeout, SILENCE_SECONDS)})
    async with aclosing(Models(brief)) as models:
        # With no model for a tier, asking the tier itself gives the sentence that says what to set.
        uses: dict[Model | None, list[Tier]] = {}
        for tier in get_args(Tier):
            chosen: list[Model | None] = [*models.chosen(tier)]
            for model in chosen or [None]:
                uses.setdefault(model, []).append(tier)
        probes = await asyncio.gather(*(_probe(models, model, tiers) for model, tiers in uses.items()))
    return list(dict.fromkeys(result for results in probes for result in results))


async def _probe(models: Models, model: Model | None, tiers: list[Tier]) -> list[DoctorResult]:
    system, prefix, task = map(PrivacyFilter(), PROBE)
    question = Question(
        "doctor", tiers[0], system, prefix, task, Judgment, max_tokens=PROBE_TOKENS, effort="low", model=model
    )
    asker = Asker(models, InMemoryLimit(PROBE_BUDGET, "doctor"))
    try:
        serving = (await asker.answer(question)).model
    except NoAnswer as error:
        cause, _, fix = str(error).rpartition(": ")
        return [DoctorResult("Model", "failed", f"{cause}.", fix[:1].upper() + fix[1:])]

    denied = "schema" in models.refused_options(serving, Judgment)
    how = ", with the schema in the prompt, as structured output is denied" if denied else ""
    results = [DoctorResult("Model", "ok", f"{serving} answers ({', '.join(tiers)}){how}.")]
    for sentence in asker.substitutions:
        fix = f"Get access to {model}, or set {tier_variable(tiers[0])}={serving}."
        results.append(DoctorResult("Model", "warning", sentence, fix))
    if not models.knows_price(serving):
        detail = f"{serving} has no known price, so budgets count it as a top model."
        fix = f"Set PLAN_PANEL_PRICES={serving}=INPUT/OUTPUT, in US dollars for a million tokens."
        results.append(DoctorResult("Price", "warning", detail, fix))
    return results

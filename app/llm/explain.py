"""Turns a failure into one sentence that names the cause and the fix."""

import math
from textwrap import shorten
from typing import Any

from app.llm.catalog import ANY_KEY, PROVIDER_VARIABLES, Model, tier_variable
from app.llm.errors import InvalidAnswer, KeptBreaking, NoAnswer, PromptCut, ProviderError
from app.llm.providers.exchange import TOKENIZER_MARGIN
from app.llm.question import Question
from app.llm.settings import ModelSettings


def no_model(question: Question[Any], settings: ModelSettings) -> NoAnswer:
    named = [question.model] if question.model else settings.named_models()[question.tier]
    provider = question.provider or (named[0].provider if named else None)
    variable = tier_variable(question.tier)
    if provider and not settings.enables(provider):
        message = f"The {provider} provider is not set up: set {PROVIDER_VARIABLES[provider]}."
    elif settings.local_url:
        message = f"No model is named for the local server: set {variable} to local:MODEL."
    else:
        message = (
            f"No model is set up: set {ANY_KEY}, "
            "or for a local server PLAN_PANEL_LOCAL_URL and PLAN_PANEL_MODEL_STANDARD=local:MODEL."
        )
    return NoAnswer("no_model", message, question.role)


def invalid(question: Question[Any], model: Model, error: InvalidAnswer) -> NoAnswer:
    message = (
        f"{model} gave the {question.role} no valid answer ({shorten(error.reason, 200).rstrip('.')}): "
        f"run it again, or name another model in {tier_variable(question.tier)}."
    )
    return NoAnswer("invalid", message, question.role)


def prompt_cut(question: Question[Any], model: Model, cut: PromptCut) -> NoAnswer:
    needed = max(cut.sent, cut.read) * TOKENIZER_MARGIN + cut.answer_room
    message = (
        f"{model} read only part of the {question.role}'s prompt ({cut.read:,} tokens), "
        f"because its context length is too short: raise it to {math.ceil(needed / 1024) * 1024:,} tokens "
        f"(in Ollama, with OLLAMA_CONTEXT_LENGTH), or name another model in {tier_variable(question.tier)}."
    )
    return NoAnswer("limit", message, question.role)


def kept_breaking(question: Question[Any], lost_calls: list[str]) -> KeptBreaking:
    message = (
        f"The {question.role}'s call was paid for twice and never finished ({'; '.join(dict.fromkeys(lost_calls))}), "
        "so it will not be repeated until someone asks: "
        f"try again later, or name another model in {tier_variable(question.tier)}."
    )
    return KeptBreaking(message, question.role)


def failed(question: Question[Any], model: Model, error: ProviderError) -> NoAnswer:
    switch = PROVIDER_VARIABLES[model.provider]
    choice = tier_variable(question.tier)
    if error.kind == "credentials":
        message = f"{model} refused the credentials ({error}): check {switch} and its account."
    elif error.kind == "outage":
        fix = f"check that the server at {switch} is running" if model.provider == "local" else "try again later"
        message = f"{model} is unavailable ({error}): {fix}."
    elif error.status == 404:
        message = f"{model} is unknown or retired ({error}): check the base URL, or name another model in {choice}."
    else:
        message = (
            f"{model} rejected the request ({error}): check that the account has credit, "
            f"or name a model in {choice} that takes structured output and a prompt this long."
        )
    return NoAnswer(error.kind, message, question.role)

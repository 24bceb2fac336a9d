"""Turns a failure into one sentence that names the cause and the fix."""

import math
from textwrap import shorten
from typing import Any

from app.llm.answers import ContextFilled
from app.llm.catalog import ANY_KEY, PROVIDERS, Model, Tier, tier_variable
from app.llm.errors import InvalidAnswer, KeptBreaking, NoAnswer, PromptCut, ProviderError, Reason
from app.llm.models import Models
from app.llm.providers.exchange import TOKENIZER_MARGIN, ProviderRequest
from app.llm.question import Question

ANOTHER = "or name another model in {tier}"
CAUSES_AND_FIXES: dict[Reason, tuple[str, str]] = {
    "outage": ("is unavailable", "try again later"),
    "rate_limit": ("is over the account's rate limit", "try again later, or ask the provider for a higher limit"),
    "daily_quota": ("has used the account's quota for the day", "try again tomorrow, or move to a higher tier"),
    "credentials": ("refused the credentials", "check {credentials} and the account's rights"),
    "signed_out": ("was not asked, as signing in to the cloud failed", "set or renew {credentials}"),
    "no_permission": (
        "refused because the credentials lack the permission to call it",
        "grant {permission}",
    ),
    "account_disabled": (
        "refused because the account is disabled",
        "ask the provider's support, or use another account",
    ),
    "country": (
        "is not offered in the country or network that the call came from",
        f"run Plan Panel where the provider serves, {ANOTHER}",
    ),
    "network": (
        "was kept out of reach by a firewall, a proxy or a list of allowed addresses",
        "let this machine through, or set HTTPS_PROXY to a proxy that may pass",
    ),
    "api_disabled": ("refused because its API is turned off in the Google Cloud project", "enable the API there"),
    "wrong_address": (
        "was not reached, as what answers at its address is not its API",
        "check {address}, and any proxy on the way",
    ),
    "needs_profile": (
        "is served only through an inference profile",
        "put global., us. or eu. before the model's id in {tier}, or give a profile's ARN",
    ),
    "wrong_region": ("is not offered in this region", f"choose a region that has it, such as global, {ANOTHER}"),
    "no_deployment": (
        "is not the name of a deployment in this resource",
        "deploy the model under that name, or give your deployment's name in {tier}",
    ),
    "no_credit": ("refused because the account is out of credit", "add credit in the provider's billing settings"),
    "spend_cap": ("refused because the account has reached its spending cap", "raise it in the provider's console"),
    "retention": (
        "is closed to this account by its data retention settings",
        f"allow the retention or data sharing that the model requires, {ANOTHER}",
    ),
    "free_tier": ("is closed to accounts on the free tier", f"turn on billing, {ANOTHER}"),
    "gated": (
        "is closed to this account",
        f"ask for access or verify the organisation in the provider's console, {ANOTHER}",
    ),
    "certificate": (
        "was not asked, as the server's certificate is not trusted",
        "set SSL_CERT_FILE to a PEM file that holds your certificate authority (REQUESTS_CA_BUNDLE is not read)",
    ),
    "no_extra": ("needs an extra package", "install Plan Panel again as plan-panel[bedrock]"),
    "no_region": ("needs a region", "set AWS_REGION"),
    "too_long": ("has too short a context for the {role}'s prompt", f"shorten the plan or its context, {ANOTHER}"),
    "rate_too_low": (
        "may read fewer tokens a minute on this account than the {role}'s prompt has",
        f"ask the provider for a higher rate limit, {ANOTHER}",
    ),
    "unknown_model": ("is unknown or retired", f"check {{address}} and that the account has this model, {ANOTHER}"),
    "filtered": ("refused the text under its content policy", f"reword the plan, {ANOTHER}"),
    "rejected": ("rejected the request", f"look the request up in the provider's logs, {ANOTHER}"),
}


def no_model(question: Question[Any], models: Models) -> NoAnswer:
    message = half_set_up(models, question.tier, question.provider) or (
        f"No model is set up: set {ANY_KEY}, for a cloud PLAN_PANEL_CLOUDS, "
        "or for a local server PLAN_PANEL_LOCAL_URL and PLAN_PANEL_MODEL_STANDARD=local:MODEL."
    )
    return NoAnswer("no_model", message, question.role)


def half_set_up(models: Models, tier: Tier, provider: str | None = None) -> str:
    """What a provider still needs that the operator began to set up. Empty if they began none."""
    settings = models.settings
    provider = provider or next((model.provider for model in models.chosen(tier)), None)
    if server := settings.server_without_model:
        place = "local server" if server == "local" else server
        fix = f"set {tier_variable(tier)} to {server}:MODEL, or unset {PROVIDERS[server].address}"
        return f"No model is named for the {place}: {fix}."
    if provider and (lacking := settings.lacks(provider)):
        return f"The {provider} provider is not set up: set {', and '.join(lacking)}."
    return ""


def invalid(question: Question[Any], model: Model, error: InvalidAnswer) -> NoAnswer:
    fix = f"run it again, or name another model in {tier_variable(question.tier)}"
    if isinstance(error, ContextFilled):
        fix = _raise_context(question, ProviderRequest.of(question, model).input_tokens())
    message = f"{model} gave the {question.role} no valid answer ({shorten(error.reason, 200).rstrip('.')}): {fix}."
    return NoAnswer("invalid", message, question.role)


def prompt_cut(question: Question[Any], model: Model, cut: PromptCut) -> NoAnswer:
    message = (
        f"{model} read only part of the {question.role}'s prompt ({cut.read:,} tokens), "
        f"because its context length is too short: {_raise_context(question, max(cut.sent, cut.read))}."
    )
    return NoAnswer("limit", message, question.role)


def _raise_context(question: Question[Any], prompt_tokens: int) -> str:
    needed = math.ceil((prompt_tokens * TOKENIZER_MARGIN + question.max_tokens) / 1024) * 1024
    return (
        f"raise the context length to {needed:,} tokens (OLLAMA_CONTEXT_LENGTH in Ollama, --ctx-size in llama.cpp), "
        f"or name another model in {tier_variable(question.tier)}"
    )


def kept_breaking(question: Question[Any], lost_calls: list[str]) -> KeptBreaking:
    message = (
        f"The {question.role}'s call was paid for twice and never finished ({'; '.join(dict.fromkeys(lost_calls))}), "
        "so it will not be repeated until someone asks: "
        f"try again later, or name another model in {tier_variable(question.tier)}."
    )
    return KeptBreaking(message, question.role)


def failed(question: Question[Any], model: Model, error: ProviderError) -> NoAnswer:
    cause, fix = CAUSES_AND_FIXES[error.reason]
    provider = PROVIDERS[model.provider]
    if error.reason == "outage" and provider.route == "server":
        fix = "check that the server at {address} is running, and that it reaches its models"
    elif error.reason == "credentials" and model.provider == "local":
        fix = "for a server that needs a key, set PLAN_PANEL_GATEWAY_URL and PLAN_PANEL_GATEWAY_KEY instead"
    elif error.reason == "too_long" and model.provider == "local":
        fix = _raise_context(question, ProviderRequest.of(question, model).input_tokens())
    names = {
        "role": question.role,
        "tier": tier_variable(question.tier),
        "credentials": provider.credentials,
        "address": provider.address,
        "permission": provider.permission,
    }
    message = f"{model} {cause.format(**names)} ({error}): {fix.format(**names)}."
    return NoAnswer(error.kind, message, question.role)


def substitution(closed: dict[Model, ProviderError], answering: Model) -> str:
    """Why the first choice did not answer, if it is closed. With no request id, so a run's calls all say the same."""
    if not closed:
        return ""
    model, error = next(iter(closed.items()))
    return f"{model} {CAUSES_AND_FIXES[error.reason][0]}, so {answering} answered in its place."

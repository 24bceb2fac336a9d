"""Reads a provider's error: what really went wrong, whether waiting will help, and what to quote to its support.

A status alone misleads. An empty account may be a 400, a 402, a 429, or an event in a stream that opened with 200.
"""

import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from app.llm.errors import Option, ProviderError, Reason

IDENTIFIER = re.compile(r"[A-Za-z0-9][\w.-]{0,79}", re.ASCII)
CODE_FIELDS = ("error_code", "reason", "code", "status", "type")  # The most telling is first.
MESSAGE_FIELDS = ("", "error", "message", "param", "loc", "quotaId")
REQUEST_ID_HEADERS = ("request-id", "x-request-id", "x-amzn-requestid", "apim-request-id")
READ_OF_A_MESSAGE = 600  # characters: further on, some servers repeat the prompt
DEEPEST_FIELD = 8

# Looked for in an error's codes and messages, in this order.
REASONS: dict[Reason, str] = {
    "spend_cap": (
        r"spend(ing)?[ _](limit|cap)|usage[ _]limit|budget[ _](has been )?exceeded|exceeded ?budget"
        r"|key limit exceeded|billing_hard_limit"
    ),
    "no_credit": (
        r"insufficient[ _](quota|credit|balance|funds)|credit[ _]balance|credits are depleted"
        r"|billing_(error|disab|not_active)|requires billing|payment[ _]instrument"
    ),
    "account_disabled": r"(organi[sz]ation|account|consumer)( has been| is|_) ?(disabled|deactivated|suspended)",
    "country": r"unsupported_country|location is not supported|unsupported countries|^request not allowed",
    "network": r"ip_not_authorized",
    "api_disabled": r"SERVICE_DISABLED",
    "needs_profile": r"on-demand throughput",
    "wrong_region": r"not servable in region",
    "no_deployment": r"DeploymentNotFound",
    "free_tier": r"free_tier\w*, limit: 0\b|not available (on|in|to) the free tier|have a free quota tier",
    "retention": r"retention|data[ _-]sharing",
    "gated": (
        r"must be verified|not have access to (the )?model|don't have access to the model|use case details"
        r"|model[ _]access[ _](is )?denied|not allowed to (access|use) (publisher )?model"
    ),
    "no_permission": r"not authorized to perform|IAM_PERMISSION_DENIED|missing scopes|lacks the required data action",
    "daily_quota": r"PerDay|per[ -]day",
    "rate_too_low": r"request too large for .* per min",
    "too_long": (
        r"context[ _](length|window|size|limit)|(prompt|input) is too long|request_too_large"
        r"|exceeds the maximum number of tokens|maximum model length"
    ),
    "filtered": r"content[ _](filter|policy|management)|invalid_prompt|(bio|cyber)_policy|requires moderation",
    "credentials": r"API_KEY_INVALID|invalid_api_key|authentication_error|permission_error",
    "unknown_model": r"model_not_found|model identifier is invalid|not a valid model|invalid model name",
}
# What a 400 says when it is about one of the request's options.
OPTIONS: dict[Option, str] = {
    "cache": r"prompt_cache|cache_control|prompt caching",
    "effort": r"effort|thinking[ _]?level|'reasoning'|output_config: ",
    "schema": r"structured[ _]output|output_config|text\.format|response_?format|json_?schema|grammar|schema is too",
    "usage": r"stream_options|include_usage",
    "max_tokens": r"use .max_completion_tokens",
    "thinking_room": r"max_?(output_?|completion_)?tokens|in the (completion|output)|maximum tokens you requested",
    "long_answer": r"range of max_tokens|max_?(completion_)?tokens\W* (is too large|must be (less|at most|<=))",
}
# What a 403 says when it is about the caller's place and not their key. No provider's API answers with a page.
KEPT_OUT = (
    r"virtual network|firewall|public access is disabled|IP_ADDRESS_BLOCKED"
    r"|vpcServiceControls|SECURITY_POLICY_VIOLATED|<html"
)
NO_HOST_TAKES_THE_SCHEMA = r"No endpoints found that can handle"  # OpenRouter's 404
# What a web server says of a path that it lacks, where a provider would speak of a model.
NO_SUCH_PATH = r"\A\s*\Z|^(404 )?(page |resource )?not found\.?$|<html|cannot POST|(invalid|unknown) (request )?url"
STATUSES: dict[int, Reason] = {
    401: "credentials",
    402: "no_credit",
    403: "credentials",
    404: "unknown_model",
    405: "wrong_address",
    407: "network",
    408: "outage",
    409: "outage",
    413: "too_long",
    424: "outage",
    429: "rate_limit",
}
# An event in a stream has no status of its own.
EVENT_STATUSES = {
    "invalid_request_error": 400,
    "validationException": 400,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "too_many_requests": 429,
    "throttlingException": 429,
}


def read_error(status: int, headers: Mapping[str, str], body: object) -> ProviderError:
    """The error in a response, or with a status under 300, in an event of its stream."""
    fields = list(_fields(body))
    codes = [value for wanted in CODE_FIELDS for name, value in fields if name == wanted and _is_code(value)]
    codes += filter(_is_code, headers.get("x-amzn-errortype", "").split(":")[:1])
    said = [value[:READ_OF_A_MESSAGE] for name, value in fields if name in MESSAGE_FIELDS]
    text = "\n".join([*codes, *said])

    in_stream = status < 300
    facts = ["an error in the stream" if in_stream else f"HTTP {status}", *codes[:1]]
    if in_stream and not codes:
        facts += map(str, _numbered_statuses(fields)[:1])
    if found := request_id(headers) or identifier(dict(fields).get("request_id")):
        facts.append(f"request {found}")
    if in_stream:
        status = _event_status(fields)
    options = [option for option, words in OPTIONS.items() if status in (400, 422) and _says(words, text)]
    if _says(NO_HOST_TAKES_THE_SCHEMA, text):
        options.append("schema")
    wait = _seconds_to_wait(headers, dict(fields).get("retryDelay", ""))
    return ProviderError(", ".join(facts), _reason(status, text), wait, options)


def read_unstreamed(headers: Mapping[str, str], body: bytes) -> ProviderError:
    """The error in a 200 that is no stream: a gateway's own, or else a page from something that is not the API."""
    with suppress(ValueError):
        if (answer := json.loads(body)).get("error"):
            return read_error(200, headers, answer)
    return ProviderError("HTTP 200, but not a stream", "wrong_address")


def request_id(headers: Mapping[str, str]) -> str:
    return next(filter(None, (identifier(headers.get(name)) for name in REQUEST_ID_HEADERS)), "")


def identifier(value: object) -> str:
    """The value if it is a plain code or id, which is safe to show. Otherwise nothing."""
    return value if isinstance(value, str) and IDENTIFIER.fullmatch(value) else ""


def _is_code(value: str) -> bool:
    return bool(identifier(value)) and value not in ("error", "None") and not value.isdecimal()


def _fields(value: object, name: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Every named string and whole number in a body, since each provider and gateway nests them in its own way."""
    if isinstance(value, str | int):
        yield name, str(value)
    elif isinstance(value, dict) and depth < DEEPEST_FIELD:
        for key, item in value.items():
            yield from _fields(item, "message" if key in ("Message", "detail", "raw") else key, depth + 1)
    elif isinstance(value, list) and depth < DEEPEST_FIELD:
        for item in value:
            yield from _fields(item, name, depth + 1)


def _numbered_statuses(fields: list[tuple[str, str]]) -> list[int]:
    return [int(value) for name, value in fields if name in CODE_FIELDS and re.fullmatch(r"[45][0-9][0-9]", value)]


def _event_status(fields: list[tuple[str, str]]) -> int:
    named = [EVENT_STATUSES[value] for name, value in fields if name in CODE_FIELDS and value in EVENT_STATUSES]
    return [*_numbered_statuses(fields), *named, 500][0]


def _says(words: str, text: str) -> bool:
    return re.search(words, text, re.IGNORECASE | re.MULTILINE) is not None


def _reason(status: int, text: str) -> Reason:
    named = (reason for reason, words in REASONS.items() if _says(words, text))
    if status == 403 and _says(KEPT_OUT, text):
        return "network"
    if 300 <= status < 400 or (status == 404 and _says(NO_SUCH_PATH, text)):
        return next(named, "wrong_address")
    return next(named, STATUSES.get(status, "outage" if status >= 500 else "rejected"))


def _seconds_to_wait(headers: Mapping[str, str], retry_delay: str) -> float:
    asked = headers.get("retry-after") or retry_delay.removesuffix("s")
    with suppress(ValueError):
        return max(0, float(headers.get("retry-after-ms", "")) / 1000)
    with suppress(ValueError):
        return max(0, float(asked))
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(asked).timestamp() - time.time())
    return 0

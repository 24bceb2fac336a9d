"""Reads a provider's error: what really went wrong, whether waiting will help, and what to quote to its support.

A status alone misleads. An empty account may be a 400, a 402, a 429, or an event in a stream that opened with 200.
"""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from app.llm.errors import Option, ProviderError, Reason

IDENTIFIER = re.compile(r"[A-Za-z0-9][\w.-]{0,79}", re.ASCII)
CODE_FIELDS = ("error_code", "reason", "code", "status", "type")  # The most telling is first.
REQUEST_ID_HEADERS = ("request-id", "x-request-id", "x-amzn-requestid", "apim-request-id")
READ_OF_A_MESSAGE = 600  # characters: further on, some servers repeat the prompt
DEEPEST_FIELD = 8

# Looked for in an error's codes and messages, in this order.
REASONS: dict[Reason, str] = {
    "spend_cap": r"spend(ing)?[ _](limit|cap)|usage[ _]limit|budget[ _](has been )?exceeded|key limit exceeded",
    "no_credit": r"insufficient[ _](quota|credit|balance)|credit[ _]balance|credits are depleted|billing_(error|disab)",
    "free_tier": r"free_tier\w*, limit: 0\b|not available (on|in|to) the free tier|have a free quota tier",
    "retention": r"retention|data[ _-]sharing",
    "gated": r"must be verified|not have access to (the )?model|don't have access to the model|use case details",
    "daily_quota": r"PerDay|per day",
    "rate_too_low": r"request too large for .* per min",
    "too_long": (
        r"context[ _](length|window|size|limit)|(prompt|input) is too long|request_too_large"
        r"|exceeds the maximum number of tokens|maximum model length"
    ),
    "filtered": r"content[ _](filter|policy|management)|invalid_prompt|(bio|cyber)_policy",
    "credentials": r"API_KEY_INVALID|invalid_api_key|authentication_error|permission_error",
    "unknown_model": r"model_not_found|model identifier is invalid|not a valid model|invalid model name",
}
# What a 400 says when it is about one of the request's options.
OPTIONS: dict[Option, str] = {
    "cache": r"prompt_cache|cache_control|prompt caching",
    "effort": r"effort|thinking[ _]?level|'reasoning'|output_config: ",
    "schema": r"structured[ _]output|output_config|text\.format|response_?format|json_?schema|grammar|schema is too",
    "max_tokens": r"use .max_completion_tokens",
    "thinking_room": r"max_?(output_?|completion_)?tokens|in the (completion|output)|maximum tokens you requested",
}
STATUSES: dict[int, Reason] = {
    401: "credentials",
    402: "no_credit",
    403: "credentials",
    404: "unknown_model",
    408: "outage",
    409: "outage",
    413: "too_long",
    424: "outage",
    429: "rate_limit",
}
# An event in a stream has no status of its own.
EVENT_STATUSES = {"invalid_request_error": 400, "validationException": 400, "rate_limit_error": 429}


def read_error(status: int, headers: Mapping[str, str], body: object) -> ProviderError:
    """The error in a response, or with a status under 300, in an event of its stream."""
    fields = list(_fields(body))
    codes = [value for wanted in CODE_FIELDS for name, value in fields if name == wanted and _is_code(value)]
    codes += filter(_is_code, headers.get("x-amzn-errortype", "").split(":")[:1])
    said = [value[:READ_OF_A_MESSAGE] for name, value in fields if name in ("", "error", "message", "param", "quotaId")]
    text = "\n".join([*codes, *said])

    in_stream = status < 300
    facts = ["an error in the stream" if in_stream else f"HTTP {status}", *codes[:1]]
    if found := request_id(headers) or identifier(dict(fields).get("request_id")):
        facts.append(f"request {found}")
    if in_stream:
        status = _event_status(fields)
    options = [option for option, words in OPTIONS.items() if status in (400, 422) and _says(words, text)]
    wait = _seconds_to_wait(headers, dict(fields).get("retryDelay", ""))
    return ProviderError(", ".join(facts), _reason(status, text), wait, options)


def request_id(headers: Mapping[str, str]) -> str:
    return next(filter(None, (identifier(headers.get(name)) for name in REQUEST_ID_HEADERS)), "")


def identifier(value: object) -> str:
    """The value if it is a plain code or id, which is safe to show. Otherwise nothing."""
    return value if isinstance(value, str) and IDENTIFIER.fullmatch(value) else ""


def _is_code(value: str) -> bool:
    return bool(identifier(value)) and value != "error" and not value.isdecimal()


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


def _event_status(fields: list[tuple[str, str]]) -> int:
    codes = [value for name, value in fields if name in CODE_FIELDS]
    numbers = [int(code) for code in codes if re.fullmatch(r"[45][0-9][0-9]", code)]
    named = [EVENT_STATUSES[code] for code in codes if code in EVENT_STATUSES]
    return [*numbers, *named, 500][0]


def _says(words: str, text: str) -> bool:
    return re.search(words, text, re.IGNORECASE) is not None


def _reason(status: int, text: str) -> Reason:
    by_status = STATUSES.get(status, "outage" if status >= 500 else "rejected")
    return next((reason for reason, words in REASONS.items() if _says(words, text)), by_status)


def _seconds_to_wait(headers: Mapping[str, str], retry_delay: str) -> float:
    asked = headers.get("retry-after") or retry_delay.removesuffix("s")
    with suppress(ValueError):
        return max(0, float(headers.get("retry-after-ms", "")) / 1000)
    with suppress(ValueError):
        return max(0, float(asked))
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(asked).timestamp() - time.time())
    return 0

"""Asking the models of more than one vendor."""

import asyncio
from collections.abc import Awaitable, Mapping
from typing import TypeVar

from app.deliberation.panel import Panel, Refused
from app.llm import Models, NoAnswer
from app.llm.catalog import ANY_KEY, HOSTED_VENDORS

T = TypeVar("T")


class OneVendor(Refused):
    pass


def home_vendor(models: Models) -> str:
    """Whose model judges. Empty if there is none."""
    return next((model.vendor for model in models.chain("top")), "")


def other_vendors(models: Models) -> list[str]:
    return [vendor for vendor in models.vendors if vendor != home_vendor(models) and vendor in HOSTED_VENDORS]


def outside_vendors(panel: Panel) -> list[str]:
    """Those that an ultra review adds."""
    if not (others := other_vendors(panel.models)):
        raise OneVendor(f"An ultra review needs keys for two vendors: {ANY_KEY}.")
    return others


async def those_who_answer(calls: Mapping[str, Awaitable[T]]) -> dict[str, T]:
    """Asks each vendor. One that is down is left out, unless all are."""
    results = dict(zip(calls, await asyncio.gather(*calls.values(), return_exceptions=True), strict=True))
    answers = {name: result for name, result in results.items() if not isinstance(result, BaseException)}
    for result in results.values():
        excusable = answers and isinstance(result, NoAnswer) and result.kind != "budget"
        if isinstance(result, BaseException) and not excusable:
            raise result
    return answers

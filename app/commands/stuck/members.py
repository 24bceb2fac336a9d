"""Which models sit in a quorum, and how much searching the money allows beside them."""

from dataclasses import replace
from itertools import combinations

from app.deliberation.looking.cost import excerpt_tokens, for_code
from app.deliberation.looking.turns import Allowance
from app.deliberation.panel import Panel, Refused
from app.llm import Model, Models, count_tokens
from app.llm.prices import TokenUsage
from app.llm.providers.exchange import TOKENIZER_MARGIN
from app.privacy import Filtered

FEWEST_MEMBERS = 2
MOST_MEMBERS = 3
ANSWER_TOKENS = 8_000
BRIEF_TOKENS = 2_500  # the charter, a role and its schema
TEXT_TOKENS = 2_000  # the statement, or one member's ideas
LOOKING = Allowance(2, 16_000)


def candidates(models: Models) -> list[Model]:
    """Each vendor's top model; with one vendor, its top and standard ones."""
    chosen = [model for vendor in models.vendors for model in models.chain("top", vendor)[:1]]
    if len(chosen) < FEWEST_MEMBERS:
        chosen = list(dict.fromkeys([*models.chain("top"), *models.chain("standard")]))[:FEWEST_MEMBERS]
    if len(chosen) < FEWEST_MEMBERS:
        raise Refused(
            "This needs two different models: add a second vendor's key, "
            "or set PLAN_PANEL_MODEL_TOP and PLAN_PANEL_MODEL_STANDARD to different ones."
        )
    return chosen[:MOST_MEMBERS]


def _worst_case(panel: Panel, model: Model, tokens: int) -> float:
    usage = TokenUsage(int((tokens + BRIEF_TOKENS) * TOKENIZER_MARGIN), output_tokens=ANSWER_TOKENS)
    return panel.models.price(model, usage)


def affordable(panel: Panel, wanted: list[Model], record: Filtered) -> tuple[list[Model], Allowance]:
    """Everyone, or else the first pair whose worst case fits the money. What is left pays for looking."""
    chair = (panel.models.chain("top") or wanted)[0]
    costs = {
        members: _worst_case(panel, chair, count_tokens(record))
        + sum(_worst_case(panel, member, TEXT_TOKENS) for member in members)
        + _worst_case(panel, chair, TEXT_TOKENS * (1 + len(members)))
        for members in (tuple(wanted), *combinations(wanted, FEWEST_MEMBERS))
    }
    if fitting := [members for members, cost in costs.items() if cost <= panel.limit_usd]:
        spare = panel.limit_usd - costs[fitting[0]]
        return list(fitting[0]), _looking_within(panel, chair, count_tokens(record), spare)
    raise Refused(
        f"Asking two models could cost ${min(costs.values()):.2f}, and the budget leaves ${panel.limit_usd:.2f}."
    )


def _looking_within(panel: Panel, chair: Model, tokens: int, spare: float) -> Allowance:
    """As many turns as the spare money covers at worst. Each is one more call, with one more turn's excerpts."""
    wanted = for_code(panel.repository, LOOKING)
    excerpts = excerpt_tokens(panel.repository, wanted.room)
    for turn in range(1, wanted.turns + 1):
        spare -= _worst_case(panel, chair, tokens + turn * excerpts)
        if spare < 0:
            return replace(wanted, turns=turn - 1)
    return wanted

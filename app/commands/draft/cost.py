"""What a draft is likely to cost."""

from dataclasses import dataclass

from app.commands.review.use_case import looking_cost
from app.deliberation.estimates import estimate
from app.deliberation.looking import turns
from app.deliberation.looking.cost import BYTES_A_TOKEN, inquiry_cost
from app.deliberation.panel import Panel
from app.deliberation.vendors import outside_vendors
from app.deliberation.writing import PLAN_CHARS, PLAN_TOKENS, briefing_tokens, writing_cost

MOST_REVISIONS = 2


@dataclass(frozen=True)
class DraftCost:
    """In US dollars."""

    least: float  # with one review
    most: float  # with every revision
    limit: float  # where the run stops


def affordable_cost(panel: Panel, *, ultra: bool) -> DraftCost:
    """The estimate. Raises Refused if the plan and its first review are over the limit, or lack the models."""
    if ultra:
        outside_vendors(panel)
    tokens = briefing_tokens(panel)
    reading = estimate(panel.models, tokens, "ultra" if ultra else "standard")
    reviewing = reading + looking_cost(panel, PLAN_TOKENS * BYTES_A_TOKEN)
    revising = inquiry_cost(panel, "reviser", tokens, turns.focused(PLAN_CHARS), PLAN_TOKENS)
    least = writing_cost(panel) + reviewing
    panel.afford(least)
    return DraftCost(least, most=least + MOST_REVISIONS * (revising + reviewing), limit=panel.limit_usd)

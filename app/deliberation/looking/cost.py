"""How far a command may look at the code, and what that is likely to cost."""

from app.deliberation.looking.turns import NO_LOOKING, Allowance
from app.deliberation.panel import Panel
from app.deliberation.repository import Repository

BYTES_A_TOKEN = 4
TURN_TOKENS = 800  # the notes and lookups of one turn, thinking included


def for_code(repository: Repository, allowance: Allowance) -> Allowance:
    """The allowance, if there is code that may be searched."""
    return allowance if repository.searchable and repository.has_code else NO_LOOKING


def excerpt_tokens(repository: Repository, room: int) -> int:
    """The most that `room` characters of excerpts can come to in this repository."""
    return min(room, sum(repository.sizes.values())) // BYTES_A_TOKEN if repository.searchable else 0


def inquiry_cost(panel: Panel, role: str, tokens: int, allowance: Allowance, answer_tokens: int) -> float:
    """The likely cost of a role that starts from `tokens`, takes all its turns, and answers."""
    tier = panel.roles[role].tier
    turns = allowance.turns if panel.repository.searchable else 0
    cost = 0.0
    cached = 0
    for _ in range(turns):
        cost += panel.models.estimate(tier, tokens, TURN_TOKENS, cached_tokens=cached)
        cached = tokens if turns > 1 else 0
        tokens += excerpt_tokens(panel.repository, allowance.room)
    return cost + panel.models.estimate(tier, tokens, answer_tokens, cached_tokens=cached)

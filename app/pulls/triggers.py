"""Why a review does not start by itself. Each of these reasons gives way when a person asks for the review."""

from collections.abc import Sequence

from app.config import RepoConfig
from app.deliberation.estimates import estimate
from app.github.shapes import Pull
from app.ledger.causes import Cause
from app.ledger.plans import Plan
from app.llm import Models, count_tokens
from app.plans import Document

SCREENINGS_FOR_A_REVIEW = 10


def awaited_trigger(config: RepoConfig, pull: Pull) -> Cause | None:
    """What config `trigger` is still waiting for."""
    if config.trigger == "command":
        return Cause(kind="command")
    labels = {label.name.lower() for label in pull.labels}
    if config.trigger == "label" and config.label.lower() not in labels:
        return Cause(kind="label", detail=config.label)
    return None


def over_limit_unscreened(due: Sequence[tuple[Plan, Document]], limit: int, models: Models) -> Cause | None:
    """The limit before the scoper has read the files that may be no plan. That is cheap, so there may be more of them.

    If they take `due` over the limit, the caller screens them all, and applies `over_plan_limit` to what is left.
    """
    certain = [plan for plan, _ in due if not plan.may_be_no_plan]
    may_fit = len(certain) <= limit and len(due) <= limit * SCREENINGS_FOR_A_REVIEW
    return None if may_fit else over_plan_limit(due, limit, models)


def over_plan_limit(due: Sequence[tuple[Plan, Document]], limit: int, models: Models) -> Cause | None:
    """`due` are the plans that lack a review."""
    if len(due) <= limit:
        return None
    cost = sum(estimate(models, count_tokens(document.text), plan.terms.mode) for plan, document in due)
    detail = f"{len(due)} plans changed, over the limit of {limit}. Reviewing them would cost up to about ${cost:.2f}."
    return Cause(kind="too_many", detail=detail)

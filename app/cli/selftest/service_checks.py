"""Checks of what Plan Panel assumes of the models and of Redis, from the service's own records of the pull request."""

from app.cli.selftest.results import Failed, NotChecked
from app.cli.selftest.trial import SelftestTrial
from app.store.connection import Unavailable


async def model_options(trial: SelftestTrial) -> str:
    calls = [call for record in await trial.runs() for call in record.calls]
    answered = {call.model for call in calls if call.outcome == "ok"}
    refused = ", ".join(sorted({call.model for call in calls if call.outcome == "rejected"}))
    if refused and not (trial.passed("review") and trial.passed("push")):
        raise Failed(f"{refused} refused a request. `plan-panel doctor` gives the provider's reason.")
    if refused:
        raise NotChecked(f"{refused} refused a request, and a fallback served. `plan-panel doctor` gives the reason.")
    trial.require("review")
    if left_out := sorted({f"{call.model} refused {option}" for call in calls for option in call.left_out}):
        return f"{'; '.join(left_out)}. The review did without."
    return f"Taken by {', '.join(sorted(answered))}."


async def prompt_cache(trial: SelftestTrial) -> str:
    trial.require("review")
    ledger = await trial.wait_for_ledger("the service's record", lambda ledger: ledger.plans)
    review = ledger.plans[trial.scratch.plan_path].review
    first_run, *_later = await trial.runs()
    calls = [call for call in first_run.calls if review and call.role in review.seats]
    if cached := sum(call.cached_tokens for call in calls):
        return f"The reviewers read {cached:,} of {sum(call.input_tokens for call in calls):,} tokens from the cache."
    writers = {(call.model, call.role) for call in calls if call.cache_write_tokens}
    if len(writers) > len({model for model, _role in writers}):
        raise Failed("Several reviewers paid to write one model's cache, and none read from it.")
    raise NotChecked("The provider reported no use of a cache. This plan may be too short for it.")


async def prices(trial: SelftestTrial) -> str:
    cost = sum(record.cost_usd for record in await trial.runs())
    raise NotChecked(f"Only your provider's bill can show it. The service counted ${cost:.4f}.")


async def oldest_redis(trial: SelftestTrial) -> str:
    try:
        version = str((await trial.store.connection.redis.info("server"))["redis_version"])
    except Unavailable:
        raise NotChecked("This server does not tell its version.") from None
    if not version.startswith("6.0."):
        raise NotChecked(f"This server is version {version}.")
    trial.require("review")
    return f"The review ran on version {version}."

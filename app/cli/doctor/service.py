"""Doctor's checks of Redis, the workers and the models."""

import asyncio
from contextlib import aclosing
from typing import get_args

from pydantic import BaseModel

from app.cli.doctor.results import DoctorResult
from app.cli.runs.sources import open_store
from app.llm import Asker, InMemoryLimit, Model, Models, NoAnswer, Question, Tier
from app.local.models import model_settings
from app.local.terminal import BadInput
from app.privacy import PrivacyFilter
from app.settings import Settings, SettingsError
from app.store.queue import QUICK, Queue
from app.store.requirements import check_requirements
from app.store.upkeep import Durability, durability

LONGEST_QUICK_WAIT = 60
MODEL_SECONDS = 60
PROBE_BUDGET = 1
PROBE = ("You answer in JSON.", "This tests the connection.", "Your role: doctor\n\nSet `ready` to true.")


async def check_store(settings: Settings) -> list[DoctorResult]:
    where = "The server at REDIS_URL" if settings.redis_url else f"The private server in {settings.data_dir / 'redis'}"
    try:
        async with open_store(settings) as store:
            await check_requirements(store.connection)
            kept = _persistence(await durability(store.connection))
            return [DoctorResult("Redis", "ok", f"{where} answers."), kept, await _worker(store.queue)]
    except (BadInput, SettingsError) as error:
        fix = "Check REDIS_URL, and that the server is running." if settings.redis_url else ""
        return [DoctorResult("Redis", "failed", str(error), fix)]


def _persistence(redis: Durability | None) -> DoctorResult:
    with_the_host = "Check with its host that it evicts no keys and keeps a replica or a log of writes. Take backups."
    safest = "Set `appendonly yes` and `appendfsync always` in Redis's config."
    if redis is None:
        return DoctorResult("Persistence", "warning", "Redis denies INFO, so its settings are unknown.", with_the_host)
    if redis.evicts:
        fix = "Set `maxmemory-policy noeviction` in Redis's config."
        return DoctorResult("Persistence", "failed", "Redis drops keys when its memory is full.", fix)
    if not redis.append_only and redis.fsync is None:
        return DoctorResult("Persistence", "warning", "This hosted Redis keeps no append-only file.", with_the_host)
    if not redis.append_only:
        return DoctorResult("Persistence", "failed", "A restart of Redis loses recent findings and decisions.", safest)
    if redis.fsync not in ("always", None):
        return DoctorResult("Persistence", "warning", "A power cut can lose deliveries that were acknowledged.", safest)
    return DoctorResult("Persistence", "ok", "Every write goes to the append-only file.")


async def _worker(queue: Queue) -> DoctorResult:
    if not await queue.has_worker():
        fix = "Run `plan-panel serve`, or `plan-panel worker` with the same REDIS_URL."
        return DoctorResult("Worker", "failed", "No worker is running.", fix)
    jobs, waited = await queue.backlog(QUICK)
    if waited > LONGEST_QUICK_WAIT:
        detail = f"{jobs} quick jobs are waiting, the oldest for {waited:.0f} s."
        return DoctorResult("Worker", "warning", detail, "Read the workers' logs, or add a worker.")
    return DoctorResult("Worker", "ok", "A worker is running.")


class Readiness(BaseModel):
    ready: bool


async def check_models() -> list[DoctorResult]:
    try:
        settings = model_settings()
    except SettingsError as error:
        return [DoctorResult("Model", "failed", str(error), "Correct that variable.")]
    brief = settings.model_copy(update={"model_timeout": min(settings.model_timeout, MODEL_SECONDS)})
    async with aclosing(Models(brief)) as models:
        # With no model for a tier, asking the tier itself gives the sentence that says what to set.
        uses: dict[Model | None, list[Tier]] = {}
        for tier in get_args(Tier):
            for model in [*(settings.named_models()[tier] or models.chain(tier))] or [None]:
                uses.setdefault(model, []).append(tier)
        return await asyncio.gather(*(_probe(models, model, tiers) for model, tiers in uses.items()))


async def _probe(models: Models, model: Model | None, tiers: list[Tier]) -> DoctorResult:
    system, prefix, task = map(PrivacyFilter(), PROBE)
    question = Question("doctor", tiers[0], system, prefix, task, Readiness, max_tokens=1000, effort="low", model=model)
    try:
        await Asker(models, InMemoryLimit(PROBE_BUDGET, "doctor")).ask(question)
    except NoAnswer as error:
        cause, _, fix = str(error).rpartition(": ")
        return DoctorResult("Model", "failed", f"{cause}.", fix[:1].upper() + fix[1:])
    return DoctorResult("Model", "ok", f"{model} answers ({', '.join(tiers)}).")

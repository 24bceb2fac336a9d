"""What stays in Redis for good, and what an idle worker asks of it."""

import asyncio
from statistics import mean

from bench.plans import plan_of
from bench.rig import Row, rigged
from tests.support.plans import REFUNDS

PULLS = 5
PUSHES = 5
IDLE_SECONDS = 30


async def _kept_kib(redis):
    """Redis's own count, over each key of a repository that does not expire."""
    keys = [key async for key in redis.scan_iter("pp:repo:*", 1000) if await redis.ttl(key) == -1]
    return sum([await redis.memory_usage(key, samples=0) for key in keys]) / 1024


async def _reviews_and_pushes(rig, name, texts):
    """`texts` are by path. Each is a pull request of its own, in a repository of its own, so they share nothing."""
    redis = rig.stack.connection.redis
    reviews = []
    pushes = []
    for path, text in texts.items():
        repo = rig.stack.repo(f"team{len(rig.github.repos)}/shop")
        before = await _kept_kib(redis)
        pr = await repo.open_pr({path: text})
        reviewed = await _kept_kib(redis)
        for number in range(PUSHES):
            text += f"\nThe rollout has {number + 2} stages.\n"
            await pr.push({path: text})
        assert len(await rig.stack.store.archive(repo.id).runs()) == 1 + PUSHES
        reviews.append(reviewed - before)
        pushes.append((await _kept_kib(redis) - reviewed) / PUSHES)
    usual_size = all(len(text) < 30_000 for text in texts.values())
    yield Row(f"Redis, for good: a review of {name}", mean(reviews), "KiB", at_most=20 if usual_size else None)
    yield Row("The same for a one-line push to it", mean(pushes), "KiB", at_most=4)


async def _no_plan(rig):
    redis = rig.stack.connection.redis
    repo = rig.stack.repo("team/code")
    before = await _kept_kib(redis)
    for number in range(PULLS):
        pr = await repo.open_pr({f"a{number}.py": "pass\n"})
        await pr.push({"b.py": "pass\n"})
    return Row("Redis, for good: a pull request with no plan", await _kept_kib(redis) - before, "KiB", at_most=0)


async def _idle(rig):
    redis = rig.stack.connection.redis
    before = (await redis.info("stats"))["total_commands_processed"]
    await asyncio.sleep(IDLE_SECONDS)
    commands = (await redis.info("stats"))["total_commands_processed"] - before
    return Row("Redis commands a second from an idle worker", commands / IDLE_SECONDS, "", at_most=5)


async def measure(plans):
    async with rigged() as rig:
        await rig.start()
        samples = {"14 KB": {f"docs/rfc/{seed}.md": plan_of(14, seed) for seed in range(PULLS)}}
        for name, text in plans.items():
            # The scripted blocker quotes the refunds plan.
            samples[name] = {"docs/rfc/plan.md": text if REFUNDS in text else f"{text}\n{REFUNDS}"}
        for name, texts in samples.items():
            async for row in _reviews_and_pushes(rig, name, texts):
                yield row
        yield await _no_plan(rig)
        yield await _idle(rig)

"""Reviews and ticks through webhooks, alone and under load."""

import asyncio
from statistics import mean, median

from bench.plans import plan_of
from bench.rig import PLAN_PANEL, Row, rigged, timed
from tests.support.plans import FLAW, PATH
from tests.support.script import dilemma
from tests.support.stack import Watched

GITHUB_LATENCY = 0.05


def has_verdict(pr):
    return pr.check is not None and pr.check.conclusion is not None


def all_posted(pr):
    return has_verdict(pr) and pr.reviews and "FAIL" in pr.comments[0].body


async def warm_repos(rig, count):
    """Each has its own installation, and a token in the worker."""
    repos = [rig.github.repo(f"team{len(rig.github.repos)}/shop") for _ in range(count)]
    repos[0].open_pr({PATH: plan_of(14, -1)})
    for repo in repos:
        repo.open_pr({"a.py": "pass\n"})
    await rig.stack.settle()
    return repos


async def _one_at_a_time(rig):
    waits, requests, cpu = [], [], []
    for seed, repo in enumerate(await warm_repos(rig, 9)):
        before, spent = len(rig.github.requests), rig.cpu_seconds()
        pr = repo.open_pr({PATH: plan_of(14, seed)})
        waits.append(await timed(lambda pr=pr: has_verdict(pr)))
        await rig.stack.settle()
        requests.append(len(rig.github.requests) - before)
        cpu.append(rig.cpu_seconds() - spent)
    yield Row("Webhook to verdict, less model time", median(waits), "s", at_most=0.5)
    yield Row("GitHub requests for a first review", max(requests), "", at_most=13)
    yield Row("CPU for a review, all processes", mean(cpu), "s", at_most=0.13)


async def _seconds_to_post(rig, pulls):
    seconds = await timed(lambda: all(map(all_posted, pulls)))
    await rig.stack.settle()
    return seconds


def _burst(measure, together, alone):
    return Row(measure, together, "s", at_most=round(alone + 3, 1), note=f"one alone takes {alone:.1f} s")


async def _twenty_at_once(rig):
    lone, *repos = await warm_repos(rig, 21)
    rig.models.server.latency, rig.github.concurrent = 2, True
    alone = await _seconds_to_post(rig, [lone.open_pr({PATH: plan_of(14, 99)})])
    before = len(rig.github.deliveries)
    pulls = [repo.open_pr({PATH: plan_of(14, 100 + seed)}) for seed, repo in enumerate(repos)]
    together = await _seconds_to_post(rig, pulls)
    rig.models.server.latency, rig.github.concurrent = 0, False
    slowest = max(delivery.ack_seconds for delivery in rig.github.deliveries[before:])
    yield Row("Slowest acknowledgement, 20 reviews at once", 1000 * slowest, "ms", at_most=100)
    yield _burst("Those 20, in 20 installations (model 2 s a call)", together, alone)
    yield Row("Memory after load, all processes", rig.memory_mib() * 2**20 / 1e6, "MB", at_most=250)


async def _twenty_in_one_repository(rig):
    [repo] = await warm_repos(rig, 1)
    rig.models.server.latency, rig.github.concurrent = 2, True

    def opened(seeds):
        return [repo.open_pr({PATH.replace("refunds", f"plan-{seed}"): plan_of(14, seed)}) for seed in seeds]

    alone = await _seconds_to_post(rig, opened([299]))
    together = await _seconds_to_post(rig, opened(range(300, 320)))
    rig.models.server.latency, rig.github.concurrent = 0, False
    yield _burst("20 at once in one repository", together, alone)


async def _ticks(rig):
    usual = rig.models.replies["judge"]
    rig.models.answers("judge", lambda request: usual(request) | {"decisions": [dilemma(FLAW, ["N1"])]})
    [repo] = await warm_repos(rig, 1)
    pr = await Watched(rig.stack, repo).open_pr(
        {PATH: plan_of(14, 200), "rfcs/other.md": "# Other\n\nA small change.\n"}
    )
    for name in ("Tick to updated check", "The same during a run"):
        waits = []
        for change in (pr.raw.tick, pr.raw.untick) * 3:
            shown = len(repo.check_log)
            change(pr.board("D1"), "A")
            waits.append(await timed(lambda shown=shown: len(repo.check_log) > shown))
            await rig.stack.settle(runs=False)
        yield Row(name, median(waits), "s", at_most=0.3)
        rig.models.hold()
        await pr.comment("/panel rfcs/other.md --force")
    rig.models.release()


async def measure(_plans):
    async with rigged() as rig:
        await rig.start()
        rig.github.latency = GITHUB_LATENCY
        for part in (_one_at_a_time, _twenty_at_once, _twenty_in_one_repository, _ticks):
            async for row in part(rig):
                yield row


async def measure_load(_plans):
    async with rigged() as rig:
        await rig.start()
        repos = await warm_repos(rig, 100)
        rig.models.hold()
        pulls = [repos[seed % 100].open_pr({PATH: plan_of(14, seed)}) for seed in range(500)]
        async with asyncio.timeout(120):
            while await _runs_in_flight(rig) < len(pulls):
                await asyncio.sleep(0.2)
        peak = rig.memory_mib()
        rig.models.release()
        async with asyncio.timeout(120):
            while not all(map(all_posted, pulls)):
                peak = max(peak, rig.memory_mib())
                await asyncio.sleep(0.5)
        yield Row("Peak memory, 500 reviews in flight on one worker", peak, "MiB", at_most=600, note="all finished")
        await rig.stack.settle()
        stored = (await rig.stack.connection.redis.info("memory"))["used_memory"]
        yield Row("Redis memory for each of them, caches included", stored / 500 / 1024, "KiB")

    async with rigged() as rig:
        await rig.start("web")
        workers = [rig.spawn([*PLAN_PANEL, "worker"]) for _ in range(2)]
        repos = await warm_repos(rig, 20)
        await asyncio.sleep(1)
        before = [sum(worker.cpu_times()[:2]) for worker in workers]
        for seed in range(60):
            repos[seed % 20].open_pr({PATH: plan_of(14, seed)})
        await rig.stack.settle()
        cpu = [sum(worker.cpu_times()[:2]) - spent for worker, spent in zip(workers, before, strict=True)]
        yield Row(
            "The less busy of two workers' share of 60 reviews", 100 * min(cpu) / sum(cpu), "% of CPU", at_least=30
        )


async def _runs_in_flight(rig):
    return len(await rig.stack.connection.redis.keys("arq:in-progress:run:*"))

"""What an answer in a thread takes, beside the review that it is about. The bills are simulated."""

from statistics import median

from bench.money import bill
from bench.plans import HOW, WHY, plan_of
from bench.rig import Row, rigged, timed
from tests.support import shop
from tests.support.plans import FIX, PATH
from tests.support.talking import hears, says, scouts

ANSWER = {"answer": f"{WHY} {HOW}", "quote": "The processor remembers a key for a day"}


async def _cost(rig, pr, words):
    before = len(rig.models.requests)
    await pr.reply(pr.thread("F1"), words)
    calls = rig.models.requests[before:]
    return bill(calls), f"${bill(calls):.3f}; {', '.join(call.model for call in calls)}"


async def measure(_plans):
    async with rigged() as rig:
        await rig.start()
        models = rig.models
        pr = await rig.stack.repo(files=shop.FILES).open_pr({PATH: plan_of(15, 3)})
        review = bill(models.requests)

        says(models, **ANSWER)
        usd, note = await _cost(rig, pr, "Why is this a blocker?")
        yield Row("An answer, on a plan of 15 KB", 100 * usd / review, "% of a review", at_most=20, note=note)

        waits, requests = [], []
        for number in range(5):
            posts, before = len(pr.posts), len(rig.github.requests)
            pr.raw.reply(pr.thread("F1"), f"What about case {number}?")
            waits.append(await timed(lambda posts=posts: len(pr.posts) > posts))
            await rig.stack.settle()
            requests.append(len(rig.github.requests) - before)
        yield Row("Question to answer, less model time", median(waits), "s", note=f"{max(requests)} GitHub requests")

        scouts(models, shop.read("src/admin/edit.py"), shop.search("keep_"))
        usd, note = await _cost(rig, pr, "Does the code guard against it?")
        yield Row("An answer that first reads code", 100 * usd / review, "% of a review", at_most=20, note=note)

        hears(models, "none")
        usd, note = await _cost(rig, pr, "I can take this on Monday, unless you want it")
        yield Row("A reply that is for someone else", 100 * usd / review, "% of a review", note=note)

        hears(models, "objection")
        models.answers("arbiter", {"reason": f"{WHY} Write that {FIX}."})
        usd, note = await _cost(rig, pr, "That cannot happen")
        yield Row("An objection, heard by the judge", 100 * usd / review, "% of a review", note=note)

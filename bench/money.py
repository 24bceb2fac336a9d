"""Simulated bills: the stand-in counts tokens and applies the cache rules, at list prices."""

from itertools import pairwise

from app.deliberation.estimates import estimate
from app.llm import Models, ModelSettings, count_tokens
from bench.plans import plan_of
from bench.rig import Row, rigged
from tests.support.plans import FIX, FLAW, PATH


def bill(requests):
    return sum(request.usd for request in requests)


def as_folder(plan):
    names = ["proposal.md", "design.md", *(f"specs/part-{number}/spec.md" for number in range(7)), "tasks.md"]
    paragraphs = plan.split("\n\n")
    cuts = [len(paragraphs) * index // len(names) for index in range(len(names) + 1)]
    texts = ["\n\n".join(paragraphs[start:end]) for start, end in pairwise(cuts)]
    return {f"openspec/changes/refunds/{name}": text for name, text in zip(names, texts, strict=True)}


async def measure(_plans):
    async with rigged() as rig:
        await rig.start()
        repo, plan, requests = rig.stack.repo(), plan_of(26), rig.models.requests
        pr = await repo.open_pr({PATH: plan})
        full = bill(requests)
        plain = sum(request.usd - request.input_usd + request.uncached_input_usd for request in requests)
        readings = [request for request in requests if request.schema_title == "ReviewerAnswer"]
        share = sum(each.input_usd for each in readings) / sum(each.uncached_input_usd for each in readings)
        yield Row("Reviewers' input bill, 26 KB, five roles", 100 * share, "% of plain", at_most=45)

        before = len(requests)
        await repo.commit({"a.py": "pass\n"})
        await pr.rebase()
        yield Row("Model calls for a push that leaves the plans unchanged", len(requests) - before, "", at_most=0)

        plan = plan.replace("twenty merchants", "twenty retailers")
        await pr.push({PATH: plan})
        note = " and ".join(sorted(request.model for request in requests[before:]))
        yield Row("A small edit", 100 * bill(requests[before:]) / full, "% of a review", at_most=25, note=note)

        for seed in (1, 2):
            paragraphs = plan.split("\n\n")
            paragraphs[20 * seed : 20 * seed + 4] = plan_of(4, seed).split("\n\n")[-4:]
            plan = "\n\n".join(paragraphs)
            await pr.push({PATH: plan})
        await pr.push({PATH: plan.replace(FLAW, FIX)})
        assert pr.check.conclusion == "success"
        yield Row("A pull request's life of six pushes", 100 * bill(requests) / (6 * plain), "% of plain", at_most=40)

        before, median_plan = len(requests), plan_of(15, 3)
        await repo.open_pr({"rfcs/median.md": median_plan})
        yield Row("A standard review of 15 KB, with no thinking", bill(requests[before:]), "$", at_most=0.35)
        thinking = estimate(Models(ModelSettings(anthropic_api_key="unused")), count_tokens(median_plan), "standard")
        yield Row("The same with 2,500 output tokens a role and 4,000 for the judge", thinking, "$", at_most=0.35)

        before = len(requests)
        await rig.stack.repo("acme/one-file").open_pr({PATH: plan_of(26, 4)})
        one_file = requests[before:]
        before = len(requests)
        await rig.stack.repo("acme/folder").open_pr(as_folder(plan_of(26, 5)))
        folder = requests[before:]
        note = f"{len(folder)} model calls, against {len(one_file)}"
        share = 100 * bill(folder) / bill(one_file)
        yield Row("An OpenSpec change of ten files, 26 KB", share, "% of one file", at_most=110, note=note)

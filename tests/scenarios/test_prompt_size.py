"""A role is sent, and asked for, only what can matter in its case."""

from tests.support.script import section
from tests.support.shop import FILES, PATH, PLAN, REBUILD, erased, looks, read, search

ALWAYS = {"missed", "too_vague", "questions", "confidence", "summary"}
LOOKING = {"notes", "lookups"}
RULING = {"id", "reason", "ruling", "into", "severity", "kind"}
PADDED = PLAN + "\nNothing else changes, for anyone, anywhere, at any time.\n" * 12


async def open_pr(stack):
    return await stack.repo(files=FILES).open_pr({PATH: PADDED})


def fields(request):
    return set(request.schema["properties"])


def ruling_fields(request):
    return set(request.schema["properties"]["rulings"]["items"]["properties"])


async def test_with_no_findings_the_judge_can_still_raise_a_blocker(stack, models):
    models.judges(missed=[erased()])
    pr = await open_pr(stack)
    assert fields(models.asked("judge")[0]) == ALWAYS | {"decisions", "gaps"}
    assert pr.check.conclusion == "failure"


async def test_a_proof_that_stands_in_the_cited_code_is_not_sent_twice(stack, models):
    models.finds(erased())
    await open_pr(stack)
    [asked] = models.asked("judge")
    assert section(asked, "new-findings")["N1"]["proof"] == ["src/admin/edit.py:6"]
    assert asked.text.count(REBUILD) == 1
    assert ruling_fields(asked) == RULING
    assert "earlier" not in fields(asked)


async def test_a_proof_with_no_code_around_it_is_sent_whole(stack, models):
    models.finds(erased() | {"severity": "warning"})
    await open_pr(stack)
    assert section(models.asked("judge")[0], "new-findings")["N1"]["proof"] == [f"src/admin/edit.py:6: {REBUILD}"]


async def test_the_judge_is_asked_for_proof_only_of_a_guess(stack, models):
    models.finds(erased() | {"basis": "guess", "proof": []})
    await open_pr(stack)
    assert ruling_fields(models.asked("judge")[0]) == RULING | {"proof", "plan_alone"}


async def test_a_fix_is_put_to_the_judge_with_nothing_else(stack, models):
    models.finds(erased())
    pr = await open_pr(stack)
    models.confirms_fixed("F1", "The admin page copies the new column")
    await pr.push({PATH: PADDED + "\nThe admin page copies the new column.\n"})
    assert fields(models.asked("rechecker")[0]) == LOOKING | {"earlier", "findings"}
    assert fields(models.asked("judge")[-1]) == ALWAYS | LOOKING | {"earlier"}
    assert pr.check.conclusion == "success"


async def test_a_last_turn_writes_nothing_to_the_cache(stack, models):
    models.answers("architect", looks([search(r"User\(")], [read("src/guard.py")], then={"findings": [erased()]}))
    models.answers("judge", looks([read("src/guard.py")]))
    await open_pr(stack)
    assert models.asked("architect")[-1].usage.cache_write == 0
    assert [request.usage.cache_write for request in models.asked("judge")[:2]] == [0, 0]

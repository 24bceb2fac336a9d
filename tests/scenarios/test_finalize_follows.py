"""/finalize is offered to code that implements a reviewed plan, and its result follows CI."""

import pytest

from tests.support.consulting import BUILT, HALF_BUILT, PLAN, verifies
from tests.support.stack import until

NAME, SPEC = "Plan Panel / finalize", "docs/rfc/0007-refunds.md"
AUTO = {".github/plan-panel.yml": "finalize: auto\n"}


@pytest.fixture
async def plan(repo, models):
    verifies(models)
    return await repo.open_pr({SPEC: PLAN})


@pytest.mark.parametrize(
    ("body", "files", "merged"),
    [
        ("Implements #1", {}, True),
        (f"See https://github.com/acme/shop/blob/main/{SPEC}#goals", {}, True),
        (f"The code for `{SPEC}`.", {}, False),
        ("", {"shop/keys.py": "# As RFC-7 asks.\nKEYS = {}\n"}, True),
        ("", {"shop/keys.py": '"""See 0007-refunds.md."""\n'}, True),
    ],
)
async def test_h8_it_is_offered_once_and_a_bare_command_finds_the_plan(repo, plan, models, body, files, merged):
    if merged:
        await plan.merge()
    calls = len(models.requests)
    pr = await repo.open_pr(HALF_BUILT | files, body=body)
    await pr.push(BUILT)
    [offer] = pr.posts
    assert f"`{SPEC}`" in offer.body
    assert (pr.check_named(NAME), len(models.requests)) == (None, calls)
    await pr.comment("/finalize")
    assert pr.check_named(NAME).title == "SHIP: 2 of 2 items met"


async def test_h8_it_waits_for_code_that_is_ready_and_for_a_later_description(repo, plan):
    draft = await repo.open_pr(BUILT, body="Implements #1", draft=True)
    prose = await repo.open_pr({"README.md": "Refunds\n"}, body="Implements #1")
    silent = await repo.open_pr(HALF_BUILT)
    assert draft.posts == prose.posts == silent.posts == []
    await draft.ready()
    await silent.describe("Part 1 of #1")
    assert "`/finalize`" in draft.last_word
    assert "`/finalize`" in silent.last_word


async def test_h8_config_starts_it_but_not_for_a_stranger(repo, plan):
    await repo.commit(AUTO)
    pr = await repo.open_pr(BUILT, body="Implements #1")
    assert (pr.check_named(NAME).conclusion, len(pr.posts)) == ("success", 1)
    fork = await repo.open_pr(HALF_BUILT, body="Implements #1", by="stranger", fork=True)
    assert (fork.check_named(NAME), len(fork.posts)) == (None, 1)
    await repo.commit({".github/plan-panel.yml": "finalize: command\n"})
    assert (await repo.open_pr(BUILT, body="Implements #1")).posts == []


async def test_h8_code_that_implements_nothing_costs_no_more(stack, repo, plan, github):
    async def requests_for(body):
        before = len(github.requests)
        pr = await repo.open_pr({"shop/x.py": f"# {body}\n"}, body=body)
        return pr, len(github.requests) - before

    _, plain = await requests_for("Tidy up")
    pr, count = await requests_for("Fixes #2 and #90, per RFC 9110 and docs/usage.md. Unrelated to #1.")
    assert (count, pr.posts) == (plain, [])
    assert await stack.connection.redis.ttl(f"pp:repo:{repo.id}:ledger:{pr.number}") > 0

    before = len(github.requests), set(await stack.connection.redis.keys())
    await pr.describe("Fixes #91")
    await pr.ci("tests", "failure")
    await pr.report_status("jenkins", "failure")
    assert (len(github.requests), set(await stack.connection.redis.keys())) == before


async def test_the_result_follows_later_checks_and_statuses_with_no_model_call(repo, plan, models):
    pr = await repo.open_pr(BUILT)
    await pr.ci("tests", None)
    await pr.comment("/finalize #1")
    assert "`tests`" in pr.last_word
    calls = len(models.requests)

    await pr.ci("tests", "success")
    assert (pr.check_named(NAME).conclusion, len(pr.posts)) == ("success", 1)
    assert "`tests`" not in pr.last_word
    await pr.report_status("jenkins", "error")
    assert pr.check_named(NAME).title == "FIX-FIRST: 2 of 2 items met, 1 failing check"
    await pr.ci("lint", "failure")
    await pr.report_status("jenkins", "success")
    assert "`lint`" in pr.last_word
    await pr.ci("lint", "success")
    assert (pr.check_named(NAME).conclusion, len(pr.posts), len(models.requests)) == ("success", 3, calls)


async def test_a_check_that_fails_while_the_model_reads_is_not_missed(stack, repo, plan, models):
    pr = await repo.open_pr(BUILT)
    asked = len(models.requests)
    models.hold()
    await pr.comment("/finalize #1")
    await until(lambda: len(models.requests) > asked)
    await pr.ci("tests", "failure")
    models.release()
    await stack.settle()
    assert pr.check_named(NAME).conclusion == "failure"
    assert (await stack.ledger(pr)).finalizing.ci_reports == 1  # our own checks do not count


async def test_h8_background_is_not_taken_for_the_plan_and_a_new_description_corrects_it(repo, plan):
    other = "docs/rfc/0008-payouts.md"
    await (await repo.open_pr({other: PLAN.replace("Refunds", "Payouts")})).merge()
    pr = await repo.open_pr(BUILT, body=f"Implements #1. For background, read {other}.")
    assert f"`{SPEC}` from #1" in pr.last_word
    await pr.describe("Implements #2")
    await pr.comment("/finalize")
    assert len(pr.posts) == 2
    assert f"Against `{other}`" in pr.last_word


async def test_h8_beside_a_plan_of_its_own_the_offer_names_the_one_that_is_meant(repo, plan):
    pr = await repo.open_pr(BUILT | {"docs/rfc/next.md": PLAN.replace("Refunds", "Next")}, body="Implements #1")
    assert "comment `/finalize #1`." in pr.marked("offer.finalize")[0].body


async def test_h8_a_diagram_is_no_implementation(repo, plan):
    await repo.commit(AUTO)
    pr = await repo.open_pr({"docs/refunds.mmd": "graph LR\n  Shop --> Bank\n"}, body="A diagram for the design in #1")
    assert (pr.check_named(NAME), pr.posts) == (None, [])


async def test_the_files_of_its_own_plan_are_not_read_as_code(repo, plan, models):
    own = {
        f"specs/exports/{name}.md": f"# Exports: {name}\n\nEach night a job exports.\n" for name in ("spec", "tasks")
    }
    pr = await repo.open_pr(BUILT | own)
    await pr.comment("/finalize #1")
    assert "Each night a job exports" not in models.asked("verifier")[0].text

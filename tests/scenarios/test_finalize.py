"""/finalize, through webhooks."""

import pytest

from app.commands.finalize.job import main as command
from app.sandbox.models import Failure
from tests.support.consulting import BUILT, CAPPED, HALF_BUILT, KEYED, PLAN, PROOFS, verifies
from tests.support.plans import FLAW, PATH, REFUNDS, WEAK
from tests.support.script import dilemma, point, section

NAME, SPEC = "Plan Panel / finalize", "docs/plans/refunds.md"
COMMAND = f"/finalize {SPEC}"


@pytest.fixture
def repo(stack):
    verifies(stack.models)
    return stack.repo(files={SPEC: PLAN, "shop/old.py": f"{PROOFS[CAPPED]}\n"})


async def finalized(repo, files, command=COMMAND, **options):
    pr = await repo.open_pr(files, **options)
    await pr.comment(command)
    return pr


async def test_an_unreviewed_plan_is_checked_against_its_own_criteria_in_one_call(repo, models):
    pr = await finalized(repo, BUILT)
    assert pr.check_named(NAME).title == "SHIP: 2 of 2 items met"
    assert "The plan has no review on record" in pr.last_word
    assert f"/blob/{pr.head_sha}/shop/refunds.py#L3" in pr.last_word
    assert models.roles_asked() == ["verifier"]


@pytest.mark.parametrize(
    ("command", "body"),
    [("/finalize #1", ""), (f"/finalize {PATH}", ""), ("/finalize", "See #1"), ("/finalize", f"[RFC](../x/{PATH}).")],
)
async def test_a_merged_plans_definition_of_done_and_decisions_are_found(repo, models, command, body):
    models.finds(point(WEAK, "critical", "implementation", title="Declines are untested"))
    models.judges(decisions=[dilemma(FLAW)])
    models.answers("lister", {"criteria": [{"quote": FLAW, "criterion": KEYED}]})
    plan = await repo.open_pr({PATH: REFUNDS})
    await plan.comment("/panel decide D1 B")
    await plan.merge()
    await repo.commit({PATH: f"{REFUNDS}\nStatus: accepted.\n"})

    pr = await finalized(repo, BUILT, command, body=body)
    items = list(section(models.asked("verifier")[0], "items").values())
    assert items == ["Declines are untested. Say how it is prevented.", "Which way? Do it properly", KEYED]
    assert "- Decided: Which way?" in pr.last_word


@pytest.mark.parametrize(
    ("command", "reply"),
    [("/finalize", "no plan here"), ("/finalize #99", "no pull request 99"), ("/finalize x.md", "x.md is missing")],
)
async def test_with_no_plan_it_says_so_and_spends_nothing(repo, models, command, reply):
    pr = await finalized(repo, BUILT, command)
    assert reply in pr.last_word
    assert (pr.check_named(NAME), models.requests) == (None, [])


async def test_the_pull_requests_own_plan_is_used_and_is_no_evidence(repo, models):
    pr = await finalized(
        repo, HALF_BUILT | {"docs/plans/new.md": f"{PLAN}\n## Code\n\n{PROOFS[CAPPED]}\n"}, "/finalize"
    )
    assert pr.check_named(NAME).title == "FIX-FIRST: 1 of 2 items met"


@pytest.mark.parametrize("files", [HALF_BUILT, HALF_BUILT | {"shop/old.py": "pass\n"}], ids=["invented", "deleted"])
async def test_met_needs_a_quote_from_the_new_code(repo, models, files):
    claims = [{"id": f"I{n}", "state": "met", "quote": code} for n, code in enumerate(PROOFS.values(), 1)]
    models.answers("verifier", {"items": claims})
    pr = await finalized(repo, files)
    assert pr.check_named(NAME).conclusion == "failure"
    assert "not in the code" in pr.last_word
    assert list(section(models.requests[1], "quotes-not-found")) == ["I2"]


@pytest.mark.parametrize(("serious", "conclusion"), [(False, "success"), (True, "failure")])
async def test_a_departure_is_reported_when_both_quotes_hold(repo, models, serious, conclusion):
    real = {"plan_quote": "Only a worker calls the processor.", "quote": PROOFS[KEYED], "what": "Called inline."}
    invented = real | {"quote": "sleep(forever)", "what": "Made up.", "serious": True}
    verifies(models, departures=[real | {"serious": serious}, invented])
    pr = await finalized(repo, BUILT)
    assert pr.check_named(NAME).conclusion == conclusion
    assert "Called inline." in pr.last_word
    assert "Made up." not in pr.last_word


async def test_a_failing_check_holds_it_until_a_free_rerun(repo, models):
    pr = await repo.open_pr(BUILT)
    await pr.ci("tests", "failure")
    await pr.comment(COMMAND)
    assert pr.check_named(NAME).title == "FIX-FIRST: 2 of 2 items met, 1 failing check"
    await pr.ci("tests", "success")
    run = {"name": NAME, "head_sha": pr.head_sha, "external_id": pr.check_named(NAME).external_id}
    await repo.emit("check_run", "rerequested", "maintainer", check_run=run)
    assert pr.check_named(NAME).conclusion == "success"
    assert len(models.requests) == 1


async def test_a_large_diff_is_split_and_a_file_with_no_patch_is_read_from_blobs(repo, models):
    repo.raw.patch_limit = 1_000
    lines = [f"setting_{n} = compute({n}, 'a long enough line of code')" for n in range(3_000)]
    pr = await finalized(repo, HALF_BUILT | {"shop/big.py": "\n".join([*lines, PROOFS[CAPPED]])})
    sent = [line for request in models.requests for line in section(request, "diff").split("\n")]
    assert sorted(line[1:] for line in sent if line.startswith("+setting_")) == sorted(lines)
    assert "in 2 parts" in pr.last_word
    assert pr.check_named(NAME).conclusion == "success"


async def test_an_item_that_spans_parts_is_judged_on_their_excerpts(repo, models):
    def verifier(request):
        state = "met" if section(request, "part").startswith("excerpts") else "partly"
        return {"items": [{"id": key, "state": state, "quote": "half_of_it()"} for key in section(request, "items")]}

    models.answers("verifier", verifier)
    half = "half_of_it()\n" + "".join(f"setting_{n} = compute({n}, 'a long line of code')\n" for n in range(2_000))
    pr = await finalized(repo, {"a.py": half, "b.py": half})
    assert pr.check_named(NAME).conclusion == "success"
    assert len(section(models.requests[2], "diff")) < 5_000


async def test_credentials_are_never_sent_and_what_is_unread_is_named(repo, models):
    body, edge = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" * 2, "-----{} PRIVATE " + "KEY-----"
    key = f"{edge.format('BEGIN')}\n{body}\n{edge.format('END')}\n"
    files = {".env": "PLAIN=hunter2\n", "shop/k.py": key, "logo.bin": b"\0\1", "dump.sql": "select 1;\n" * 110_000}
    pr = await finalized(repo, BUILT | files)
    assert not any(secret in models.requests[0].text for secret in ("hunter2", body))
    assert all(f"`{name}`" in pr.last_word for name in (".env", "logo.bin", "dump.sql"))
    assert pr.check_named(NAME).conclusion == "failure"


async def test_each_push_is_checked_and_only_a_new_result_is_a_new_comment(repo):
    pr = await finalized(repo, BUILT)
    await pr.push({"shop/more.py": "pass\n"})
    assert (pr.check_named(NAME).conclusion, len(pr.posts)) == ("success", 1)
    await pr.push(HALF_BUILT)
    assert (pr.check_named(NAME).conclusion, len(pr.posts)) == ("failure", 2)


async def test_a_push_that_the_run_sees_before_its_event_supersedes_the_check(repo, github, monkeypatch):
    pr = await finalized(repo, BUILT)
    list_files, heads = command.changed_files, []

    async def push_meanwhile(client, number):
        if not heads:
            heads.append(pr.head_sha)
            with github.held():
                pr.raw.push(HALF_BUILT)
        return await list_files(client, number)

    monkeypatch.setattr(command, "changed_files", push_meanwhile)
    await pr.push({"shop/more.py": "pass\n"})
    assert [run.conclusion for run in repo.checks(heads[0]) if run.name == NAME] == ["cancelled"]
    assert pr.check_named(NAME).conclusion == "failure"


async def test_a_push_during_the_run_leaves_no_check_in_progress(stack, repo, models):
    models.hold()
    pr = await finalized(repo, BUILT)
    first = pr.head_sha
    await pr.push(HALF_BUILT)
    models.release()
    await stack.settle()
    assert [run.conclusion for run in repo.checks(first) if run.name == NAME] == ["cancelled"]
    assert pr.check_named(NAME).conclusion == "failure"


async def test_a_failed_run_and_a_paused_push_ask_for_action(repo, models):
    models.answers("verifier", Failure(400))
    pr = await finalized(repo, BUILT)
    assert pr.check_named(NAME).conclusion == "action_required"
    before = len(models.requests)
    await pr.comment("/panel pause")
    await pr.push(HALF_BUILT)
    assert pr.check_named(NAME).conclusion == "action_required"
    assert len(models.requests) == before

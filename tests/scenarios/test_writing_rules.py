"""Rules of challenge and draft that are the same on a pull request and in a terminal."""

import pytest

from tests.support.drafting import CODE, DRAFT, TASK, accept, argues, asks_first, escalate, objection
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK, variant
from tests.support.script import blocker, dilemma, section

ACCEPTED = objection(FLAW), accept(FLAW, FIX)
ESCALATED = objection(WEAK), escalate(WEAK)
NOTE = "notes/idea.md"


@pytest.fixture
def repo(stack):
    return stack.repo(files=CODE)


def result(pr):
    return pr.marked("result.")[-1].body


async def test_an_earlier_open_decision_is_named_in_place_of_the_all_clear(repo, models):
    pr = await repo.open_pr({PATH: REFUNDS})
    argues(models, ESCALATED)
    await pr.comment("/challenge")
    await pr.push({PATH: REFUNDS_FIXED})
    argues(models)
    await pr.comment("/challenge")
    assert "- **D1** (high) Which way? (asked earlier)" in result(pr) and "Nothing needs" not in result(pr)


async def test_a_text_that_is_no_plan_is_challenged_with_its_reviews_decisions(repo, models):
    pr = await repo.open_pr({"src/a.py": "pass\n"}, body=REFUNDS)
    models.finds(blocker(FLAW))
    models.judges(decisions=[dilemma(FLAW, ["N1"], "Which key?")])
    await pr.comment("/panel")
    await pr.comment("/panel decide D1 A")
    await pr.comment("/challenge")
    assert section(models.asked("challenger")[0], "settled-by-the-team") == ["Which key? Keep it simple"]


async def test_one_texts_decisions_do_not_bind_another_text(repo, models):
    pr = await repo.open_pr({NOTE: REFUNDS}, body=variant(1))
    argues(models, ESCALATED)
    await pr.comment("/challenge")
    await pr.tick(pr.board("D1"), "A")
    await pr.comment(f"/challenge {NOTE}")
    assert not section(models.asked("challenger")[-1], "settled-by-the-team") and "**D2**" in result(pr)


async def test_a_reply_with_nothing_visible_is_no_answer(repo, models):
    pr = await repo.open_pr({"a.txt": "a\n"})
    asks_first(models, "Cards only?")
    await pr.comment(f"/panel --from-task {TASK}")
    await pr.comment("<!-- later -->")
    await pr.comment("Yes")
    assert [section(each, "answers") or [] for each in models.asked("planner")] == [[], ["Yes"]]


@pytest.mark.parametrize(
    ("second", "answers"), [(["Yes"], ["Yes", "Yes"]), (["No"], ["Yes", "No"]), (["Yes", "No"], ["Yes", "No"])]
)
async def test_in_a_terminal_each_answer_counts_once(cli, second, answers):
    cli.models.answers("planner", lambda r: {"plan": REFUNDS} if section(r, "must-write") else {"questions": ["And?"]})
    await cli("draft", TASK)
    await cli("draft", TASK, "--answer", "Yes")
    last = await cli("draft", TASK, *(f"--answer={each}" for each in second))
    assert section(cli.models.asked("planner")[-1], "answers") == answers
    assert last.status == 0 and (cli.root / DRAFT).read_text() == REFUNDS


async def test_edits_that_must_be_made_by_hand_await_an_update(cli):
    cli.write({"plan.md": f"{REFUNDS}\nWe log it. Later on. We log it.\n"})
    argues(cli.models, (objection(FLAW), accept("We log it.", "We count it.")))
    shown = await cli("challenge", "plan.md", "--apply")
    assert "plan.md: edits proposed" in shown.out and "To make by hand" in shown.out and "--apply" not in shown.out


async def test_both_keep_the_same_files_of_a_challenge(stack, repo, models, cli):
    for script in (models, cli.models):
        argues(script, ACCEPTED, ESCALATED)
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.comment("/challenge")
    cli.write(CODE | {PATH: REFUNDS})
    await cli("challenge", PATH)

    [files] = [run.artifacts for run in await stack.store.archive(repo.id).runs() if run.kind == "challenge"]
    assert sorted(files) == ["challenge.md", "changes.patch", "plan.md"] and "Escalated as D1" in files["challenge.md"]
    assert files == {name: (cli.run_folders[0] / name).read_text() for name in files}


async def test_two_points_that_ask_the_same_question_make_one_decision(repo, models):
    pr = await repo.open_pr({PATH: REFUNDS})
    argues(models, ESCALATED, (objection(FLAW), escalate(WEAK)))
    await pr.comment("/challenge")
    await pr.tick(pr.board("D1"), "A")
    assert pr.check.conclusion == "success" and not pr.marked("D2")


async def test_two_questions_about_one_passage_keep_their_ids_in_a_repeat(cli):
    cli.write({"plan.md": REFUNDS})
    argues(cli.models, ESCALATED, (objection(FLAW), escalate(WEAK, "Who runs them?")))
    for _ in range(2):
        points = (await cli("challenge", "plan.md", "--json")).json["points"]
        assert [point["decision"] for point in points] == ["D1", "D2"]

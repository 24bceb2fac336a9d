"""What a push costs and changes."""

import textwrap

import pytest

from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK, variant
from tests.support.script import blocker, point, role_of, section, warning
from tests.support.stack import until

TYPO_FIXED = REFUNDS.replace("twenty merchants", "twenty retailers")
LOCK = "the payment row is locked"
UNLOCKED = "the payment row is not locked"


def rewrapped(text):
    return "\r\n\r\n".join(textwrap.fill(paragraph, 50).replace("\n", "  \r\n") for paragraph in text.split("\n\n"))


@pytest.fixture
async def failing(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS})
    models.requests.clear()
    return pr


async def test_b1_a_push_that_leaves_the_plan_alone_is_free(repo, failing, models):
    posts = len(failing.posts)
    await repo.commit({"src/other.py": "pass\n"})
    for push in (
        failing.rebase,
        lambda: failing.push({"src/app.py": "pass\n"}),
        lambda: failing.push({PATH: rewrapped(REFUNDS)}),
        lambda: failing.push({PATH: None, "docs/rfc/0007-refunds.md": REFUNDS}),
        failing.update_branch,
    ):
        await push()
        assert failing.check.conclusion == "failure"
    assert (models.requests, len(failing.posts)) == ([], posts)
    assert "**F1**" in failing.summary.body and "0007-refunds.md?plain=1#L11" in failing.summary.body


async def test_b2_a_typo_changes_nothing_and_needs_no_judge(failing, models):
    posts = len(failing.posts)
    nitpick = warning(WEAK)
    models.answers("rechecker", {"earlier": [{"id": "F1", "state": "open"}], "findings": [nitpick]})
    await failing.push({PATH: TYPO_FIXED})
    assert (failing.check.title, len(failing.posts)) == ("FAIL: 1 blocker", posts)
    assert models.roles_asked() == ["rechecker", "scoper"]
    assert "0 fixed, 1 still open, 0 new" in failing.summary.body


async def test_b3_fixing_the_blocker_opens_the_gate(failing, models):
    models.confirms_fixed("F1", FIX)
    await failing.push({PATH: REFUNDS_FIXED})
    assert failing.check.conclusion == "success"
    [reply] = failing.replies(failing.thread("F1"))
    assert "Fixed" in reply and FIX in reply
    assert "1 fixed, 0 still open, 0 new" in failing.summary.body


async def test_a_closed_thread_is_resolved_where_the_app_may(repo, models):
    repo.installation.permissions["contents"] = "write"
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS})
    models.confirms_fixed("F1", FIX)
    await pr.push({PATH: REFUNDS_FIXED})
    assert pr.thread("F1").resolved


async def test_only_the_judge_closes_a_blocker(failing, models):
    models.confirms_fixed("F1", FIX)
    models.judges(earlier=[{"id": "F1", "state": "open", "quote": FIX}])
    await failing.push({PATH: REFUNDS_FIXED})
    assert failing.check.conclusion == "failure"


@pytest.mark.parametrize(("state", "quote"), [("fixed", "words that are not in the plan"), ("gone", "")])
async def test_a_closing_that_code_cannot_check_is_refused(failing, models, state, quote):
    models.rules_on("F1", state, quote)
    await failing.push({PATH: TYPO_FIXED})
    assert failing.check.conclusion == "failure"


async def test_going_back_to_the_flawed_text_brings_the_blocker_back_for_free(failing, models):
    models.confirms_fixed("F1", FIX)
    await failing.push({PATH: REFUNDS_FIXED})
    models.requests.clear()
    await failing.push({PATH: REFUNDS})
    assert (failing.check.conclusion, models.requests) == ("failure", [])
    assert "open again" in failing.replies(failing.thread("F1"))[-1]


async def test_a_fixed_flaw_that_returns_keeps_its_id(failing, models):
    models.confirms_fixed("F1", FIX)
    await failing.push({PATH: REFUNDS_FIXED})
    await failing.push({PATH: TYPO_FIXED})
    assert failing.check.title == "FAIL: 1 blocker"
    assert "F2" not in failing.everything_shown


async def test_b4_rewording_or_deleting_the_sentence_closes_nothing(failing, models):
    models.rules_on("F1", "open", "each attempt mints its own key")
    await failing.push({PATH: "Intro.\n\n" + REFUNDS.replace(FLAW, "each attempt mints its own key")})
    assert failing.check.conclusion == "failure" and "#L13" in failing.summary.body

    await failing.push({PATH: REFUNDS.replace(f"{FLAW} and ", "we ")})
    assert failing.check.conclusion == "failure" and "earlier version" in failing.summary.body


async def test_b5_one_word_that_breaks_the_design_is_caught(repo, models):
    models.finds(blocker(UNLOCKED))
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.push({PATH: REFUNDS.replace(LOCK, UNLOCKED)})
    assert pr.check.conclusion == "failure"
    assert pr.thread("F1").line == 14


async def test_a_late_blocker_is_labelled(repo, models):
    pr = await repo.open_pr({PATH: REFUNDS})
    models.answers("rechecker", {"findings": [blocker(FLAW)]})
    models.judges(rulings=[{"id": "N1", "from_edit": False}])
    await pr.push({PATH: TYPO_FIXED})
    assert "missed earlier" in pr.thread("F1").body


async def test_an_edit_that_brings_a_new_area_seats_its_role(repo, models):
    pr = await repo.open_pr({PATH: REFUNDS})
    models.seats("security")
    models.finds(warning("Tokens never expire"), role="security")
    models.answers("rechecker", {})
    await pr.push({PATH: f"{REFUNDS}\nTokens never expire.\n"})
    assert "Raised by: security" in pr.thread("F1").body
    assert len(models.asked("architect")) == 1


async def test_b6_a_burst_of_pushes_is_reviewed_once(stack, repo, models):
    await stack.start(PLAN_PANEL_SETTLE_SECONDS="2.5")
    pr = await repo.open_pr({PATH: REFUNDS})
    for number in range(5):
        pr.raw.push({PATH: variant(number)})
        await stack.settle(runs=False)
    await stack.settle()
    [request] = models.asked("rechecker")
    assert "number 4" in section(request, "plan")
    assert all(run.conclusion for run in repo.check_runs.values())


async def test_b6_a_push_during_a_run_stops_it_and_its_verdict_never_lands(stack, repo, models):
    models.finds(blocker(FLAW))
    models.hold("architect")
    pr = await repo.open_pr({PATH: REFUNDS})
    old_head = pr.head_sha
    await until(lambda: models.asked("architect"))
    await pr.push({PATH: REFUNDS_FIXED})
    models.release()
    await stack.settle()

    assert (pr.check.conclusion, pr.reviews) == ("success", [])
    assert [run.conclusion for run in repo.checks(old_head)] == ["cancelled"]
    assert [FIX in request.text for request in models.asked("judge")] == [True]


async def test_b7_small_edits_add_up_to_a_full_review(repo, models):
    pr, plan = await repo.open_pr({PATH: REFUNDS}), REFUNDS
    for number in range(8):
        plan += f"\nStep {number} moves one more table to the new cluster tonight.\n"
        await pr.push({PATH: plan})
    assert [section(request, "edit") for request in models.asked("architect")] == [None, None]
    assert len(models.asked("rechecker")) == 7


@pytest.mark.parametrize("command", ["/panel", "/panel --lite", "/panel --force", "/panel --roles qa"])
async def test_b8_asking_again_does_not_wash_a_fail(failing, models, command):
    models.points.clear()
    models.rules_on("F1", "gone")
    await failing.comment(command, by="admin")
    assert failing.check.conclusion == "failure"


async def test_an_unchanged_plan_shows_its_result_and_force_buys_fresh_answers(failing, models):
    await failing.comment("/panel")
    assert "`/panel --force`" in failing.last_word and models.requests == []
    await failing.comment("/panel --force")
    assert models.roles_asked() == ["architect", "judge", "qa", "scoper"]
    assert (failing.check.title, len(failing.reviews)) == ("FAIL: 1 blocker", 1)


@pytest.mark.parametrize("text", [REFUNDS, TYPO_FIXED])
async def test_b8_findings_follow_the_text_into_a_new_pull_request(repo, failing, models, text):
    models.points.clear()
    await failing.close()
    again = await repo.open_pr({PATH: text, "src/x.py": "pass\n"})
    assert again.check.conclusion == "failure" and FLAW in again.thread("F1").body
    assert models.asked("architect") == []


@pytest.mark.parametrize("state", ["gone", "fixed"])
@pytest.mark.parametrize("hidden", [f"<private>{FLAW}</private>", f"<!-- {FLAW} -->"])
async def test_b8_hiding_the_flaw_does_not_close_it(failing, models, hidden, state):
    models.rules_on("F1", state, "wait longer each time")
    await failing.push({PATH: REFUNDS.replace(FLAW, hidden)})
    assert failing.check.conclusion == "failure"


async def test_a_pass_as_an_edit_is_no_pass_for_the_whole_text(repo, models):
    models.finds(blocker(FLAW))
    await repo.commit({PATH: REFUNDS}, branch="scratch")
    assert (await repo.open_pr({PATH: TYPO_FIXED}, base="scratch")).check.conclusion == "success"
    assert (await repo.open_pr({PATH: TYPO_FIXED}, title="For real")).check.conclusion == "failure"


@pytest.mark.parametrize("text", [REFUNDS, TYPO_FIXED])
async def test_b9_a_failing_plan_is_followed_out_of_the_plan_paths(failing, text):
    await failing.push({PATH: None, "notes/money.txt": text, "notes/other.txt": "Unrelated words.\n"})
    assert failing.check.conclusion == "failure"
    await failing.push({"src/app.py": "pass\n"})
    assert "notes/money.txt" in failing.check.summary and failing.check.conclusion == "failure"


async def test_b10_two_pulls_on_one_commit_get_the_worse_check(repo, failing):
    repo.branches["has-the-plan"] = failing.head_sha
    head = await failing.push({"src/app.py": "pass\n"})
    twin = await repo.open_pr(head_sha=head, base="has-the-plan")
    assert twin.check.conclusion == "failure"
    await failing.close()
    assert twin.check.conclusion == "success"


async def test_b11_the_merge_queue_gets_the_verdict_for_nothing(repo, failing, models):
    plain = await repo.open_pr({"src/app.py": "pass\n"})
    posts = len(failing.posts)
    assert [repo.checks(await pr.enqueue())[-1].conclusion for pr in (plain, failing)] == ["success", "failure"]
    assert (models.requests, len(failing.posts)) == ([], posts)


async def test_b11_a_text_that_only_the_queue_has_is_reviewed(stack, repo, models):
    models.finds(blocker(FLAW))
    with stack.github.held():
        pr = await repo.open_pr({PATH: REFUNDS})
    assert repo.checks(await pr.enqueue())[-1].conclusion == "failure"


async def test_b12_a_typo_in_a_merged_plan_gets_one_look_and_no_comment(stack, models):
    models.finds(blocker(FLAW))
    pr = await stack.repo(files={PATH: REFUNDS}).open_pr({PATH: TYPO_FIXED})
    assert (pr.check.conclusion, pr.posts) == ("success", [])
    assert models.roles_asked() == ["rechecker", "scoper"]


async def test_b12_only_a_flaw_that_the_edit_brings_blocks_a_merged_plan(stack, models):
    models.answers("rechecker", {"findings": [blocker(FLAW), blocker(UNLOCKED)]})
    models.judges(rulings=[{"id": "N1", "from_edit": False}, {"id": "N2", "from_edit": True}])
    pr = await stack.repo(files={PATH: REFUNDS}).open_pr({PATH: REFUNDS.replace(LOCK, UNLOCKED)})
    assert pr.check.title == "FAIL: 1 blocker" and UNLOCKED in pr.thread("F1").body


async def test_b12_rewrapping_three_hundred_plans_and_ticking_boxes_costs_nothing(stack, models):
    plans = {f"rfcs/{n}.md": f"# Plan {n}\n\n{'Some words to wrap. ' * 5}\n\n- [ ] Step one\n" for n in range(300)}
    changed = {path: rewrapped(text).replace("[ ]", "[x]") for path, text in plans.items()}
    pr = await stack.repo(files=plans).open_pr(changed)
    assert (pr.check.conclusion, pr.posts, models.requests) == ("success", [], [])


async def test_b13_pulls_from_before_the_installation_pass_until_they_change(stack, models):
    models.finds(blocker(FLAW))
    repo = stack.repo(installed=False)
    pulls = [await repo.open_pr({PATH: variant(n)} if n % 2 else {"a.py": f"{n}\n"}) for n in range(40)]
    await repo.install()
    assert [pr.check.title for pr in pulls] == ["No plan to review", "Opened before installation"] * 20
    assert ({pr.check.conclusion for pr in pulls}, models.requests) == ({"success"}, [])

    await pulls[1].push({PATH: REFUNDS})
    await pulls[3].comment("/panel")
    await pulls[5].push({"b.py": "pass\n"})
    assert [pulls[n].check.conclusion for n in (1, 3, 5)] == ["failure", "failure", "success"]
    assert repo.checks(await pulls[5].enqueue())[-1].conclusion == "success"


async def test_b14_cancelling_or_pausing_keeps_the_gate_shut(stack, repo, models):
    models.hold("architect")
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.comment("/panel cancel", by="author")
    models.release()
    await pr.push({"src/app.py": "pass\n"})
    assert pr.check.title == "NOT REVIEWED: cancelled"
    await pr.comment("/panel --roles qa", by="author")
    assert pr.check.conclusion == "action_required"
    await pr.comment("/panel --roles qa", by="maintainer")
    assert pr.check.conclusion == "success"

    await pr.comment("/panel pause", by="author")
    await pr.push({PATH: TYPO_FIXED})
    assert pr.check.title == "NOT REVIEWED: paused"
    await pr.comment("/panel resume", by="author")
    assert pr.check.conclusion == "success"


async def test_at_the_ceiling_the_design_stands(failing, models):
    models.confirms_fixed("F1", FIX)
    models.finds(point(FIX, "critical", "implementation", title="Store the key before the call"))
    await failing.push({PATH: REFUNDS_FIXED})
    assert failing.check.conclusion == "neutral"
    assert all(words in failing.summary.body for words in ("design stands", "/finalize", "Store the key before"))
    assert "judge" in map(role_of, models.requests)


async def test_the_judge_is_told_only_how_to_rule_on_what_is_before_it(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS})
    models.confirms_fixed("F1", FIX)
    await pr.push({PATH: REFUNDS_FIXED})

    first, fix = (request.task for request in models.asked("judge"))
    assert ("**uphold**" in first, "**gone**" in first) == (True, False)
    assert ("**uphold**" in fix, "**gone**" in fix) == (False, True)
    assert "## With" not in first + fix

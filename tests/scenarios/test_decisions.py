"""What people settle: decisions, dismissals, disputes, overrides and /panel apply."""

import pytest

from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK
from tests.support.script import blocker, dilemma, section, warning

TYPO_FIXED = REFUNDS.replace("twenty merchants", "twenty retailers")
CONFIG = ".github/plan-panel.yml"


@pytest.fixture
async def pr(repo, models):
    """F1 is a blocker that D1 settles; F2 is a warning that D2 settles."""
    models.finds(blocker(FLAW), warning(WEAK))
    models.judges(decisions=[dilemma(FLAW, ["N1"], rewrite=FIX), dilemma(WEAK, ["N2"], question="Which fake?")])
    pr = await repo.open_pr({PATH: REFUNDS})
    models.judges(decisions=[])
    models.requests.clear()
    return pr


async def test_c1_a_tick_is_recorded_and_opens_the_gate_for_nothing(stack, pr, models):
    board = pr.board("D1")
    assert (board.line, "Cost: unknown" in board.body, "Recommended: B" in board.body) == (11, True, True)
    await pr.tick(board, "B")

    assert (pr.check.conclusion, models.requests) == ("success", [])
    assert "decided by maintainer" in pr.replies(board)[0]
    assert [edit.by for edit in board.edits] == ["maintainer"]
    ledger = await stack.ledger(pr)
    act = ledger.decision("D1").choice.act
    assert (act.who, act.at, act.version) == ("maintainer", board.updated_at, ledger.plans[PATH].version)
    assert "- [ ]" not in pr.summary.body


@pytest.mark.parametrize("where", ["thread", "conversation"])
@pytest.mark.parametrize("how", ["box", "quote", "letter", "command"])
async def test_c2_a_reply_is_as_good_as_a_tick(stack, pr, where, how):
    await pr.tick(pr.board("D2"), "A")
    board = pr.board("D1")
    quoted = "\n".join(f"> {line}" for line in board.body.replace("[ ] **B", "[x] **B").splitlines()[2:])
    body = {"box": "- [x] B", "quote": quoted, "letter": "B", "command": "/panel decide d1 b"}[how]
    await (pr.reply(board, body) if where == "thread" else pr.comment(body))
    assert (await stack.ledger(pr)).decision("D1").choice.letter == "B"
    assert pr.check.conclusion == "success"


async def test_an_unclear_reply_is_asked_about_and_an_own_answer_counts(pr):
    await pr.comment("- [x] B")
    assert "Which decision" in pr.last_word
    await pr.comment("/panel decide D1 D")
    assert "options A, B" in pr.last_word
    await pr.comment("/panel decide D1 other Ask the processor first")
    assert pr.check.conclusion == "success" and "Ask the processor first" in pr.summary.body


async def test_c3_two_ticks_count_at_once_during_a_run(stack, pr, models):
    models.hold()
    await pr.comment("/panel --force")
    pr.raw.tick(pr.board("D1"), "A")
    await pr.tick(pr.board("D2"), "B", by="second")
    assert [bool(pr.replies(pr.board(name))) for name in ("D1", "D2")] == [True, True]
    models.release()
    await stack.settle()
    assert pr.check.title == "PASS: blocker F1 settled by maintainer · warning F2 settled by second"


async def test_c4_two_ticks_no_tick_and_a_change_of_mind(stack, pr):
    board = pr.board("D1")
    await pr.tick(board, "A")
    await pr.tick(board, "B")
    assert pr.check.conclusion == "failure" and "unresolved" in pr.replies(board)[-1]
    await pr.untick(board, "A")
    assert pr.check.conclusion == "success"
    await pr.untick(board, "B")
    assert pr.check.conclusion == "failure" and "open again" in pr.replies(pr.thread("F1"))[-1]
    await pr.tick(board, "B")
    await pr.comment("/panel decide D1 A Simpler after all")
    assert "changed from B" in pr.replies(board)[-1]
    decision = (await stack.ledger(pr)).decision("D1")
    assert (decision.choice.letter, decision.choice.act.why, len(decision.history)) == ("A", "Simpler after all", 6)


async def test_c5_ticks_apply_once_in_the_order_they_were_made(stack, github, pr):
    board = pr.board("D1")
    with github.held() as deliveries:
        pr.raw.tick(board, "A")
        pr.raw.untick(board, "A")
        pr.raw.tick(board, "B")
    for index in (2, 1, 0, 2, 0):
        await github.send(deliveries[index])
        await stack.settle()
    decision = (await stack.ledger(pr)).decision("D1")
    assert (decision.choice.letter, len(decision.acts), pr.check.conclusion) == ("B", 3, "success")


async def test_c6_editing_or_deleting_our_comments_moves_nothing(pr):
    await pr.edit(pr.summary, pr.summary.body.replace("FAIL", "PASS"), by="author")
    assert "FAIL" in pr.summary.body
    await pr.delete(pr.summary, by="author")
    await pr.delete(pr.thread("F1"), by="author")
    assert "FAIL" in pr.summary.body and FLAW in pr.thread("F1").body

    first = pr.board("D1")
    await pr.edit(first, first.body.replace("[ ] **A.** Keep it simple", "[x] **A.** Ship it"))
    second = pr.board("D1")
    assert "[ ]" not in first.body and "[ ] **A.** Keep it simple" in second.body
    await pr.delete(second)
    assert "[ ] **A.** Keep it simple" in pr.board("D1").body
    assert {run.conclusion for run in pr.repo.check_log} == {None, "failure"}


@pytest.mark.parametrize(("who", "told"), [("author", "not the pull request's author"), ("stranger", "write access")])
async def test_c7_a_tick_without_the_right_is_refused_and_a_later_one_works(pr, who, told):
    first = pr.board("D1")
    await pr.tick(first, "A", by=who)
    [refusal] = pr.replies(first)
    assert told in refusal and pr.check.conclusion == "failure" and "[x]" not in first.body
    await pr.tick(pr.board("D1"), "A")
    assert pr.check.conclusion == "success"


async def test_c7_who_may_waive(stack, repo, pr):
    await pr.comment("/panel dismiss F1 Trust me", by="author")
    await pr.comment("/panel override Trust me", by="author")
    await pr.comment("/panel dismiss F2 Out of scope", by="author")
    assert pr.check.title == "FAIL: 1 blocker, 1 open decision"

    await repo.commit({CONFIG: "waivers: [second]\n"})
    await pr.comment("/panel dismiss F1 It is fine")
    assert pr.check.conclusion == "failure" and "one of second" in pr.last_word
    await pr.comment("/panel dismiss F1 It is fine", by="second")
    assert pr.check.conclusion == "success" and "nothing left to decide" in pr.board("D1").body
    trail = [(entry.who, entry.what) for entry in (await stack.ledger(pr)).trail]
    assert trail == [("author", "dismissed F2"), ("second", "dismissed F1")]


async def test_an_admin_may_override_their_own_and_it_lapses_on_a_change(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS}, by="admin")
    await pr.comment("/panel override The processor is being replaced", by="admin")
    await pr.push({"src/app.py": "pass\n"})
    assert (pr.check.conclusion, pr.check.title) == ("success", "Overridden by admin")
    assert "being replaced" in pr.check.summary
    await pr.push({PATH: TYPO_FIXED})
    assert pr.check.conclusion == "failure"


async def test_c8_a_decision_stands_and_binds_until_its_passage_changes(pr, models):
    await pr.tick(pr.board("D1"), "A")
    await pr.push({PATH: TYPO_FIXED})
    assert pr.check.conclusion == "success"
    assert section(models.asked("rechecker")[0], "settled-by-the-team") == ["Which way? Keep it simple"]

    await pr.push({PATH: TYPO_FIXED.replace("wait longer each time", "never stop")})
    assert pr.check.conclusion == "failure"
    assert "[x]" not in pr.board("D1").body and len(pr.marked("D1.")) == 2


async def test_c8_making_the_chosen_edit_does_not_reopen_the_decision(pr):
    await pr.tick(pr.board("D1"), "B")
    assert any(f"```suggestion\nAfter a timeout, {FIX}" in comment.body for comment in pr.review_comments)
    await pr.push({PATH: REFUNDS_FIXED})
    assert pr.check.conclusion == "success"


@pytest.mark.parametrize("order", [(0, 1), (1, 0)], ids=["in order", "reversed"])
@pytest.mark.parametrize("push_first", [True, False])
@pytest.mark.parametrize("act", ["/panel override Fine", "/panel dismiss F1 Fine", "tick"])
async def test_c9_nothing_opens_the_gate_on_text_that_was_not_seen(stack, github, pr, act, push_first, order):
    steps = [
        lambda: pr.raw.push({PATH: TYPO_FIXED}),
        lambda: pr.raw.tick(pr.board("D1"), "A") if act == "tick" else pr.raw.comment(act),
    ]
    with github.held() as deliveries:
        for step in steps if push_first else reversed(steps):
            step()
    for index in order:
        await github.send(deliveries[index])
        await stack.settle()
    assert "success" not in [run.conclusion for run in pr.repo.check_log]
    assert any("plan was edited" in post.body for post in pr.posts)


async def test_c9_an_override_waits_for_the_new_result_and_cancel_is_the_way_out(pr, models):
    models.hold()
    await pr.push({PATH: TYPO_FIXED})
    await pr.comment("/panel override Fine")
    assert pr.check.conclusion is None and "/panel cancel" in pr.last_word
    await pr.comment("/panel cancel")
    await pr.comment("/panel override Fine")
    assert pr.check.conclusion == "success"


@pytest.mark.parametrize("act", ["/panel override Fine", "/panel dismiss F1 Fine", "/panel decide D1 A"])
async def test_c10_waivers_hold_in_a_stack_and_in_the_queue(repo, pr, models, act):
    earlier = await repo.open_pr({"src/a.py": "pass\n"}, head_sha=pr.head_sha)
    assert earlier.check.conclusion == "failure"
    await pr.comment(act)
    later = await repo.open_pr({"src/b.py": "pass\n"}, head_sha=pr.head_sha)
    queued = repo.checks(await pr.enqueue())[-1]
    assert ([check.conclusion for check in (earlier.check, later.check, queued)], models.requests) == (
        ["success"] * 3,
        [],
    )


@pytest.mark.parametrize("act", ["/panel override Fine", "/panel dismiss F1 Fine", "/panel decide D1 A"])
async def test_an_author_cannot_waive_their_blocker_through_a_colleagues_stacked_pull(repo, pr, act):
    stacked = await repo.open_pr({"src/a.py": "pass\n"}, head_sha=pr.head_sha, by="second")
    await stacked.comment(act, by="author")
    assert [each.check.conclusion for each in (pr, stacked)] == ["failure", "failure"]
    await pr.comment(act, by="second")
    assert [each.check.conclusion for each in (pr, stacked)] == ["success", "success"]


async def test_c11_resolving_a_blockers_thread_gets_one_reply(pr):
    thread = pr.thread("F1")
    await pr.resolve(thread, by="author")
    thread.resolved = False
    await pr.resolve(thread, by="author")
    [reply] = pr.replies(thread)
    assert "/panel dismiss F1" in reply and pr.check.conclusion == "failure"


async def test_a_dispute_is_heard_once_for_each_version(pr, models):
    models.answers("arbiter", {"withdraw": False, "reason": "Write that into the plan."})
    await pr.comment("/panel dispute F1 We will add a guard", by="author")
    assert "stands. Write that into the plan." in pr.last_word
    await pr.comment("/panel dispute F1 Please", by="author")
    assert "already" in pr.last_word and len(models.requests) == 1

    await pr.push({PATH: TYPO_FIXED})
    models.answers("arbiter", {"withdraw": True, "reason": "I misread it."})
    await pr.comment("/panel dispute F1 The key is derived from the refund id", by="author")
    assert pr.check.conclusion == "success" and "I misread it." in pr.replies(pr.thread("F1"))[-1]


async def test_an_outside_author_may_ask_for_status_and_dispute_once_covered(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS}, by="stranger", fork=True)
    await pr.comment("/panel status", by="stranger")
    assert "$15.00 of $15.00" in pr.last_word
    await pr.comment("/panel")
    await pr.comment("/panel dispute F1 It is derived", by="stranger")
    assert len(models.asked("arbiter")) == 1


async def test_a_listed_bot_may_give_commands(stack):
    repo = stack.repo(files={CONFIG: "bots: ['agent[bot]']\n"})
    pr = await repo.open_pr({PATH: REFUNDS}, by="agent[bot]", draft=True)
    await pr.comment("/panel", by="agent[bot]")
    assert pr.check.conclusion == "success"


async def test_a_mistake_gets_the_right_form(pr):
    await pr.comment("/panel dismiss F1")
    assert "`/panel dismiss F1 REASON`" in pr.last_word


async def test_apply_commits_the_chosen_edit_and_a_record(repo, pr):
    repo.installation.permissions["contents"] = "write"
    await pr.push({PATH: REFUNDS.replace("\n", "\r\n") + "<!-- a note -->\r\n"})
    await pr.comment("/panel decide D1 B Money matters")
    await pr.comment("/panel apply")

    assert pr.file(PATH) == REFUNDS_FIXED.replace("\n", "\r\n") + "<!-- a note -->\r\n"
    record = pr.file("docs/decisions/pr1-d1-which-way.md")
    assert all(words in record for words in ("Which way?", "Keep it simple", "by maintainer", "Money matters"))
    assert pr.check.conclusion == "success" and "pr1-d1" not in pr.check.summary
    await pr.comment("/panel apply")
    assert "nothing to apply" in pr.last_word


async def test_apply_whose_reply_is_lost_commits_once(repo, github, pr):
    repo.installation.permissions["contents"] = "write"
    await pr.comment("/panel decide D2 A")
    github.fail("POST", "graphql", after_write=True)
    await pr.comment("/panel apply")
    assert len(pr.commits) == 2 and any("Committed" in post.body for post in pr.posts)


@pytest.mark.parametrize("obstacle", ["moved", "fork", "contents: write"])
async def test_apply_that_cannot_changes_nothing_and_says_why(repo, models, obstacle):
    repo.installation.permissions["contents"] = "read" if obstacle == "contents: write" else "write"
    models.judges(decisions=[dilemma(FLAW, rewrite=FIX)])
    pr = await repo.open_pr({PATH: REFUNDS}, fork=obstacle == "fork")
    await pr.tick(pr.board("D1"), "B")
    head = await pr.push({"src/app.py": "pass\n"}) if obstacle == "moved" else pr.head_sha
    await pr.comment("/panel apply")
    assert pr.head_sha == head and "Nothing was changed" in pr.last_word and obstacle in pr.last_word

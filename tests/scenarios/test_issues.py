"""Commands on an issue, and the pull request that /panel apply opens from one."""

import pytest

from tests.support.consulting import BUILT, PROJECT, SPEC, consult_to_the_end, consults, verifies
from tests.support.drafting import CODE, DRAFT, TASK, asks_first, writes
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK
from tests.support.script import blocker, dilemma, point, section
from tests.support.talking import says

NEED = "Merchants keep asking to undo a card payment."


@pytest.fixture
def repo(stack):
    stack.github.permissions["contents"] = "write"
    return stack.repo(files=PROJECT | CODE | {PATH: REFUNDS})


def opened_pull(repo):
    [pull] = repo.pulls.values()
    return type(repo)(repo.stack, pull)


async def drafted(repo, models, by="maintainer"):
    writes(models)
    issue = await repo.open_issue(NEED, title="Refunds", by="customer")
    await issue.comment("/panel --from-task", by=by)
    return issue


async def test_h9_a_consultation_goes_from_an_issue_to_a_pull_request_and_on_to_its_code(repo, models):
    consults(models)
    issue = await repo.open_issue(NEED)
    await consult_to_the_end(issue)
    assert NEED in models.asked("lead")[0].text
    await repo.commit({"README.md": "The default branch moves on.\n"})
    await issue.comment("/panel apply")

    pr = opened_pull(repo)
    assert "Opened #2" in issue.last_word
    assert "The plan for #1." in pr.body
    assert "Send refunds" in pr.file(SPEC)
    assert pr.check.conclusion == "success"
    assert repo.checks(repo.branches["main"]) == []

    await pr.merge()
    verifies(models)
    code = await repo.open_pr(BUILT, body="Closes #1")
    await code.comment("/finalize")
    assert [post.body.count("To check it against that plan") for post in code.posts] == [1, 0]
    assert code.check_named("Plan Panel / finalize").conclusion == "success"


async def test_h9_only_a_writer_approves(repo, models):
    consults(models)
    issue = await repo.open_issue(NEED, by="customer")
    await issue.comment("/consult")
    await issue.comment("/panel decide D1 A", by="customer")
    assert "write access" in issue.last_word
    assert not issue.marked("D2.")
    await issue.comment("A")
    assert "Approve the design?" in issue.board("D2").body


async def test_h9_a_draft_takes_its_answer_from_the_next_comment(repo, models):
    asks_first(models, "Which processor?")
    issue = await repo.open_issue(NEED)
    await issue.comment(f"/panel --from-task {TASK}")
    assert "Which processor?" in issue.last_word
    await issue.comment("The one that we use for captures.")
    assert section(models.asked("planner")[-1], "answers") == ["The one that we use for captures."]
    assert DRAFT in issue.last_word


async def test_h9_the_pull_request_keeps_the_drafts_review_and_its_askers_cannot_waive(repo, models):
    models.finds(blocker(FLAW))
    models.answers("reviser", {"actions": []})
    issue = await drafted(repo, models)
    await issue.comment("/panel apply", by="second")
    pr = opened_pull(repo)
    assert pr.check.conclusion == "failure"
    assert len(models.asked("scoper")) == 1

    for asker in ("maintainer", "second"):
        await pr.comment("/panel dismiss F1 It is fine.", by=asker)
        assert pr.check.conclusion == "failure"
    await pr.comment("/panel dismiss F1 It is fine.", by="author")
    assert pr.check.conclusion == "success"


@pytest.mark.parametrize("lost", ["/git/refs", "/graphql", "/pulls$"])
async def test_h9_one_pull_request_whatever_reply_is_lost_and_however_often_it_is_asked(repo, github, models, lost):
    issue = await drafted(repo, models)
    github.fail("POST", lost, after_write=True)
    issue.raw.comment("/panel apply")
    await issue.comment("/panel apply", by="second")
    assert [commit.message.splitlines()[0] for commit in opened_pull(repo).commits] == ["Add the plan for #1"]
    assert sorted("Opened #2" in post.body for post in issue.posts if "#2" in post.body) == [False, True]


@pytest.mark.parametrize(
    ("files", "branch", "reply"),
    [({DRAFT: "# Ours\n"}, "main", "on the default branch by now"), ({"x": "y"}, "plan-panel-issue-1", "someone else")],
)
async def test_apply_overwrites_nobodys_work(repo, models, files, branch, reply):
    issue = await drafted(repo, models)
    tip = await repo.commit(files, branch)
    await issue.comment("/panel apply")
    assert reply in issue.last_word
    assert (repo.pulls, repo.branches[branch]) == ({}, tip)


async def test_without_write_access_to_contents_apply_is_not_offered(stack, models):
    repo = stack.repo(files=CODE)
    issue = await drafted(repo, models)
    assert "/panel apply" not in issue.last_word
    await issue.comment("/panel apply")
    assert "`contents: write`" in issue.last_word


async def test_h9_an_issues_text_is_reviewed_in_comments_and_converges(repo, github, models):
    models.finds(blocker(FLAW, title="Paid twice"), point(WEAK, "suggestion", title="Say more", fix="Name the cases."))
    issue = await repo.open_issue(REFUNDS)
    await issue.comment("/panel")
    shown = "\n".join(post.body for post in issue.posts)
    assert "FAIL" in issue.summary.body
    assert all(words in shown for words in ("Paid twice", FLAW, "Name the cases."))
    assert "merge" not in shown
    await issue.comment("/panel dismiss F1 It is fine.", by="author")
    assert "FAIL" in issue.summary.body

    models.confirms_fixed("F1", FIX)
    await issue.describe(REFUNDS_FIXED)
    await issue.comment("/panel apply")
    assert "changed since its review" in issue.last_word
    await issue.comment("/panel")
    assert "PASS" in issue.summary.body
    assert "PASS" in issue.last_word
    assert not [each.path for each in github.requests if "/pulls/" in each.path or "check-runs" in each.path]

    await issue.comment("/panel apply")
    assert opened_pull(repo).file("docs/plans/1-a-need.md") == f"# A need\n\n{REFUNDS_FIXED}"


@pytest.mark.parametrize(("body", "command"), [(f"Is [this](../blob/main/{PATH}) sound?", ""), (NEED, PATH)])
async def test_h9_a_named_plan_is_reviewed_and_its_decision_is_ticked(repo, models, body, command):
    models.judges(decisions=[dilemma(FLAW)])
    issue = await repo.open_issue(body)
    await issue.comment(f"/panel {command}")
    assert f"`{PATH}`" in issue.summary.body
    await issue.tick(issue.board("D1"), "B")
    assert "decided by maintainer" in issue.last_word


async def test_a_mention_is_answered_from_the_issue(repo, models):
    says(models, "It asks for refunds.")
    issue = await repo.open_issue(NEED)
    await issue.comment("@plan-panel what does this ask for?")
    assert "It asks for refunds." in issue.last_word
    assert NEED in models.asked("responder")[0].text


async def test_what_needs_a_pull_request_says_so_in_a_line(repo, models):
    issue = await repo.open_issue(NEED)
    for command, rest in [("/finalize", ""), ("/stuck", ""), ("/panel override", "Now."), ("/panel fix", "")]:
        await issue.comment(f"{command} {rest}")
        assert f"`{command}` works only on a pull request." in issue.last_word
    await issue.comment("/panel help")
    assert "/consult" in issue.last_word
    assert "/finalize" not in issue.last_word
    assert models.requests == []


async def test_an_ordinary_issue_costs_nothing_and_stores_nothing(stack, repo, github):
    issue = await repo.open_issue(NEED)
    for body in ("Same here.", "@second can you look?", "A", "A\n\nActually, no."):
        await issue.comment(body)
    await issue.close()
    assert [each.status for each in github.deliveries if each.event.startswith("issue")] == [204] * 6
    assert not [each for each in github.requests if each.path.startswith("/repos/")]
    assert await stack.connection.redis.keys("pp:repo:*") == []


async def test_without_the_permission_a_command_is_ignored_as_before(stack, models):
    stack.github.permissions["issues"] = "read"
    repo = stack.repo()
    issue = await repo.open_issue(REFUNDS)
    await issue.comment("/panel")
    assert (issue.posts, models.requests, await stack.ledger(issue)) == ([], [], None)

    repo.installation.permissions["issues"] = "write"
    await issue.comment("/panel")
    assert "PASS" in issue.summary.body


async def test_a_refusal_speaks_of_the_issue_and_of_no_check(repo):
    issue = await repo.open_issue(REFUNDS)
    await repo.commit({".github/plan-panel.yml": "gaet: strict\n"})
    for command in ("/panel", "/consult"):
        await issue.comment(command)
        assert "then repeat the command" in issue.last_word
    await issue.close()
    await issue.comment("/panel dismiss F1 It is fine.")
    assert "This issue is closed" in issue.last_word

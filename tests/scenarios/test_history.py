"""What was settled on the way into one branch holds on the way into the next, and nothing else does."""

import re

import pytest

from app.config import CONFIG_PATH
from app.sandbox.github import Symlink
from tests.support.folders import CHANGE, MENDED_TASKS, OPENSPEC, PROPOSAL, TASKS, WRONG_TASK
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, variant
from tests.support.script import blocker, dilemma, section

DISMISS = "/panel dismiss F1 The processor checks the amount too"
OLDER = REFUNDS_FIXED.replace("seven\nyears", "five\nyears").replace("two weeks", "a month")


def typo(text):
    return text.replace("twenty merchants", "twenty retailers")


def other_typo(text):
    return text.replace("A daily job", "A nightly job")


@pytest.fixture(autouse=True)
def flaw(models):
    models.finds(blocker(FLAW), blocker(WRONG_TASK))


async def merge(repo, files, *comments, base="develop", by="maintainer"):
    pr = await repo.open_pr(files, base=base)
    for comment in comments:
        await pr.comment(comment, by=by)
    await pr.merge()
    return pr


async def release(repo, models, by="second"):
    """Opens `develop` against `main`. From here on, `models.requests` are the release's."""
    models.requests.clear()
    return await repo.open_pr(head_sha=repo.branches["develop"], by=by)


def outcome(pr, models):
    return pr.check.conclusion, "paid" if models.requests else "free"


async def test_g6_a_release_of_more_plans_than_the_limit_is_green_and_free(stack, repo, models):
    await stack.start(PLAN_PANEL_MAX_PLANS="2")
    plans = {f"docs/rfc/{number}.md": variant(number) for number in range(3)}
    for path, text in plans.items():
        await merge(repo, {path: text}, DISMISS)
        await merge(repo, {path: typo(text)})

    pr = await release(repo, models)
    assert outcome(pr, models) == ("success", "free")
    assert pr.check.title == "PASS: blockers F1, F2, F3 dismissed by maintainer"
    assert "Carried over from: #1, #2" in pr.check.summary
    assert (repo.checks(await pr.enqueue())[-1].conclusion, models.requests) == ("success", [])


@pytest.mark.parametrize("way", ["decided", "overridden", "withdrawn", "fixed"])
async def test_g6_each_way_to_settle_a_blocker_holds(repo, models, way):
    if way == "decided":
        models.judges(decisions=[dilemma(FLAW, ["N1"])])
    models.answers("arbiter", {"withdraw": True, "reason": "I misread it."})
    models.confirms_fixed("F1", FIX)
    first = await repo.open_pr({PATH: REFUNDS}, base="develop")
    assert first.check.conclusion == "failure"
    commands = {
        "decided": "decide D1 A",
        "overridden": "override We accept it",
        "withdrawn": "dispute F1 It is derived",
    }
    await (first.comment(f"/panel {commands[way]}") if way in commands else first.push({PATH: REFUNDS_FIXED}))
    await first.merge()
    await merge(repo, {PATH: typo(repo.file(PATH, "develop"))})

    assert outcome(await release(repo, models), models) == ("success", "free")


async def test_g6_a_folder_holds_through_an_edit_and_its_archiving(repo, models):
    await merge(repo, OPENSPEC, DISMISS)
    edited = {f"{CHANGE}/proposal.md": PROPOSAL.replace("fifty", "sixty")}
    await merge(repo, edited)
    archived = {
        path.replace("changes/", "changes/archive/2027-01-02-"): text for path, text in (OPENSPEC | edited).items()
    }
    await merge(repo, dict.fromkeys(OPENSPEC) | archived)
    assert outcome(await release(repo, models), models) == ("success", "free")


@pytest.mark.parametrize(("comments", "conclusion"), [([DISMISS], "success"), ([], "action_required")])
async def test_g7_a_link_that_archiving_left_passes_a_release_if_its_plan_did(repo, models, comments, conclusion):
    await merge(repo, {PATH: REFUNDS}, *comments)
    await merge(repo, {PATH: Symlink("../../archive/refunds.md"), "archive/refunds.md": REFUNDS})
    assert outcome(await release(repo, models), models) == (conclusion, "free")


async def test_g6_a_backport_to_a_folder_vouches_for_its_edit_and_not_for_the_older_text(stack, models):
    older = OPENSPEC | {f"{CHANGE}/proposal.md": PROPOSAL.replace("fifty", "sixty"), f"{CHANGE}/tasks.md": MENDED_TASKS}
    repo = stack.repo()
    await repo.commit(older, branch="develop")
    await repo.commit(OPENSPEC | {f"{CHANGE}/tasks.md": MENDED_TASKS}, branch="next")
    await merge(repo, {f"{CHANGE}/tasks.md": TASKS}, "/panel --force", DISMISS, base="next")

    models.requests.clear()
    assert outcome(await merge(repo, {f"{CHANGE}/tasks.md": TASKS}), models) == ("success", "free")
    await release(repo, models)
    assert "sixty" in section(models.asked("rechecker")[0], "edit")


async def test_g6_an_open_release_takes_in_edits_that_were_merged_side_by_side(repo, models):
    await merge(repo, {PATH: REFUNDS}, DISMISS)
    pr = await release(repo, models)
    edits = [await repo.open_pr({PATH: edit(REFUNDS)}, base="develop") for edit in (typo, other_typo)]
    for edit in edits:
        await edit.merge()
    models.requests.clear()
    await pr.push({PATH: typo(other_typo(REFUNDS))})
    assert outcome(pr, models) == ("success", "free")


async def test_g6_a_merge_that_the_app_missed_counts_but_not_a_push_that_it_missed(stack, repo, models):
    await merge(repo, {PATH: REFUNDS}, DISMISS)
    edit = await repo.open_pr({PATH: typo(REFUNDS)}, base="develop")
    with stack.github.held():
        edit.raw.rebase()
        edit.raw.merge()
    assert outcome(await release(repo, models), models) == ("success", "free")

    edit = await repo.open_pr({PATH: other_typo(typo(REFUNDS))}, base="develop")
    with stack.github.held():
        edit.raw.push({PATH: typo(variant(1))})
        edit.raw.merge()
    pr = await release(repo, models)
    assert (pr.check.conclusion, models.roles_asked()) == ("success", ["rechecker", "scoper"])


@pytest.fixture
async def two_branches(stack):
    repo = stack.repo(files={PATH: OLDER})
    await repo.commit({"VERSION": "1.0\n"}, branch="release/1.0")
    await repo.commit({PATH: REFUNDS_FIXED})
    return repo


async def test_g6_a_backport_onto_an_older_text_is_green_and_free(two_branches, models):
    await merge(two_branches, {PATH: REFUNDS}, DISMISS, base="main")
    await merge(two_branches, {PATH: other_typo(REFUNDS)}, base="main")
    await merge(two_branches, {PATH: other_typo(REFUNDS).replace("wait longer", "wait more")}, DISMISS, base="main")
    picked = OLDER.replace(FIX, FLAW)

    for text in (picked, picked.replace("wait longer", "wait more")):
        models.requests.clear()
        pr = await two_branches.open_pr({PATH: text}, base="release/1.0")
        assert outcome(pr, models) == ("success", "free")
        assert "dismissed by maintainer" in pr.check.title

    pr = await two_branches.open_pr({PATH: typo(picked)}, base="release/1.0")
    assert "rechecker" in models.roles_asked()


async def test_g6_a_backport_of_an_edit_that_was_closed_or_merged_red_is_not_green(two_branches, models):
    edit = await two_branches.open_pr({PATH: REFUNDS})
    await edit.merge()
    closed = await two_branches.open_pr({PATH: typo(REFUNDS)})
    await closed.close()

    models.requests.clear()
    pr = await two_branches.open_pr({PATH: OLDER.replace(FIX, FLAW)}, base="release/1.0")
    assert outcome(pr, models) == ("failure", "free")
    assert outcome(await two_branches.open_pr({PATH: typo(OLDER)}, base="release/1.0"), models) == ("success", "paid")


async def test_g6_text_that_nobody_read_is_reviewed_and_the_dismissal_still_holds(repo, models):
    models.finds(blocker("Anyone may refund"))
    await merge(repo, {PATH: REFUNDS}, DISMISS)
    await repo.commit({PATH: f"{REFUNDS}\nAnyone may refund.\n"}, branch="develop")
    await merge(repo, {PATH: typo(repo.file(PATH, "develop"))})

    pr = await release(repo, models)
    assert pr.check.title == "FAIL: 1 blocker · blocker F1 dismissed by maintainer"
    assert "Anyone may refund" in pr.thread("F2").body


async def test_g6_a_pull_request_that_was_closed_unmerged_vouches_for_nothing(repo, models):
    closed = await repo.open_pr({PATH: REFUNDS}, base="develop")
    await closed.comment(DISMISS)
    await closed.close()
    await repo.commit({PATH: REFUNDS}, branch="develop")
    await merge(repo, {PATH: typo(REFUNDS)})
    assert outcome(await release(repo, models), models) == ("failure", "paid")


async def test_g6_a_red_merge_stays_red_until_a_judge_accepts_a_fix(repo, models):
    await merge(repo, {PATH: REFUNDS})
    await merge(repo, {PATH: typo(REFUNDS)})
    pr = await release(repo, models)
    assert (pr.check.conclusion, models.roles_asked()) == ("failure", ["rechecker"])

    await merge(repo, {PATH: typo(REFUNDS_FIXED)})
    models.confirms_fixed("F1", FIX)
    await pr.push({PATH: typo(REFUNDS_FIXED)})
    assert (pr.check.conclusion, len(models.asked("judge"))) == ("success", 1)


async def test_g6_a_blocker_that_is_found_on_a_merged_text_later_reaches_the_release(repo, models):
    await merge(repo, {PATH: REFUNDS_FIXED})
    copy = await repo.open_pr({PATH: REFUNDS_FIXED})
    models.finds(blocker("pauses the workers"))
    await copy.comment("/panel --force")
    models.points.pop()
    await merge(repo, {PATH: typo(REFUNDS_FIXED)})
    assert (await release(repo, models)).check.conclusion == "failure"


async def test_g6_an_ordinary_edit_asks_github_about_no_other_pull_request(stack, repo):
    await merge(repo, {PATH: REFUNDS_FIXED}, base="main")
    await repo.open_pr({PATH: other_typo(REFUNDS_FIXED)})
    before = len(stack.github.requests)
    await repo.open_pr({PATH: typo(REFUNDS_FIXED)})
    pulls = {match[1] for each in stack.github.requests[before:] if (match := re.search(r"/pulls/(\d+)", each.path))}
    assert pulls == {"3"}


async def test_g6_an_override_does_not_cover_a_later_red_merge(repo, models):
    models.finds(blocker("twenty retailers"))
    await merge(repo, {PATH: REFUNDS}, "/panel override We accept it")
    await merge(repo, {PATH: typo(REFUNDS)})
    assert (await release(repo, models)).check.conclusion == "failure"


async def test_g6_an_edit_that_was_merged_into_an_ungated_branch_is_reviewed(stack, models):
    repo = stack.repo(files={CONFIG_PATH: "branches: [main, develop]\n"})
    await merge(repo, {PATH: REFUNDS_FIXED})
    repo.branches["scratch"] = repo.branches["develop"]
    edit = await repo.open_pr({PATH: REFUNDS}, base="develop")
    await edit.comment(DISMISS)
    with stack.github.held():
        edit.raw.change_base("scratch")
        edit.raw.merge()
    repo.branches["develop"] = repo.branches["scratch"]
    await merge(repo, {PATH: typo(REFUNDS)})
    assert outcome(await release(repo, models), models) == ("failure", "paid")


@pytest.mark.parametrize("comment", [DISMISS, "/panel override We accept it"])
async def test_g6_a_result_under_laxer_terms_is_reviewed_again(stack, models, comment):
    repo = stack.repo(files={CONFIG_PATH: "mode: lite\n"})
    await merge(repo, {PATH: REFUNDS}, comment)
    await merge(repo, {PATH: typo(REFUNDS)})
    await repo.commit({CONFIG_PATH: "mode: standard\n"})
    pr = await release(repo, models)
    assert ("architect" in models.roles_asked(), "Overridden" in pr.check.title) == (True, False)


@pytest.mark.parametrize("comment", [DISMISS, "/panel override We accept it", "/panel decide D1 A"])
async def test_g6_a_merged_waiver_holds_when_its_giver_opens_the_release(repo, models, comment):
    if "decide" in comment:
        models.judges(decisions=[dilemma(FLAW, ["N1"])])
    await merge(repo, {PATH: REFUNDS}, comment)
    own = await release(repo, models, by="maintainer")
    assert outcome(own, models) == ("success", "free")
    await own.close()

    await merge(repo, {PATH: typo(REFUNDS)})
    assert outcome(await release(repo, models, by="maintainer"), models) == ("success", "free")

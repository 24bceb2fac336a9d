"""A fix can be committed with one click, or written on request. The review of that commit closes the finding."""

import pytest

from app.sandbox.github.suggestions import CannotCommit, suggested_lines
from tests.support.fixing import NOTE, fixes
from tests.support.folders import CHANGE, OPENSPEC, RIGHT_TASK, WRONG_TASK
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK
from tests.support.script import blocker, dilemma, ruling, section, warning

SANDBOX = "The tests use the processor's sandbox"
WAIT = "wait longer each time"
BACK_OFF = "wait at most an hour"


@pytest.fixture
def writable(stack):
    stack.github.permissions["contents"] = "write"
    return stack.repo()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_h7_a_suggestion_commits_with_one_click_and_closes_the_finding(repo, models, newline):
    models.finds(blocker(FLAW, rewrite=FIX))
    pr = await repo.open_pr({PATH: REFUNDS.replace("\n", newline)})
    assert pr.check.conclusion == "failure" and not models.asked("fixer")
    assert FIX not in models.asked("judge")[0].text

    models.confirms_fixed("F1", FIX)
    await pr.commit_suggestion(pr.thread("F1"))

    assert pr.file(PATH) == REFUNDS_FIXED.replace("\n", newline)
    assert pr.check.conclusion == "success" and "Fixed" in pr.replies(pr.thread("F1"))[-1]
    assert len(pr.replies(pr.thread("F1"))) == 1  # and no advice to push a fix


async def test_h7_a_committed_suggestion_closes_nothing_by_itself(repo, models):
    models.finds(blocker(FLAW, rewrite=f"{FLAW}, which is safe,"))
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.commit_suggestion(pr.thread("F1"))
    assert pr.check.conclusion == "failure"

    fixes(models, (f"{FLAW}, which is safe,", FIX))
    await pr.comment("/panel fix")
    assert "wording" not in section(models.asked("fixer")[0], "findings-to-fix")["F1"]


async def test_h7_a_suggestion_edits_its_own_file_of_a_folder(repo, models):
    tasks = f"{CHANGE}/tasks.md"
    models.finds(blocker(WRONG_TASK, rewrite=RIGHT_TASK))
    pr = await repo.open_pr(OPENSPEC)
    await pr.commit_suggestion(pr.thread("F1"))
    assert pr.file(tasks) == OPENSPEC[tasks].replace(WRONG_TASK, RIGHT_TASK)


async def test_h7_a_line_with_a_private_value_and_a_wording_of_none_get_no_suggestion(repo, models):
    address = "dana@" + "shop.io"
    models.finds(blocker(FLAW, rewrite=FIX), warning(WEAK, rewrite="N/A"))
    pr = await repo.open_pr({PATH: REFUNDS.replace(WAIT, f"page {address}")})
    assert [suggested_lines(pr.thread(each)) for each in ("F1", "F2")] == [None, None]

    fixes(models, F1=[(FLAW, FIX), ("for a day", "for two days")], F2=[(WEAK, SANDBOX)])
    await pr.comment("/panel fix")
    assert "make them by hand" in pr.marked("edits.")[-1].body and address not in pr.everything_shown
    assert [suggested_lines(each) for each in pr.marked("edit.")] == [[f"{SANDBOX}."]]


@pytest.mark.parametrize(
    ("judgment", "suggests"),
    [
        ({"rulings": [ruling("N1", "uphold", "warning"), ruling("N2", "merge", "warning", into="N1")]}, True),
        ({"rulings": [ruling("N1", "uphold", "warning"), ruling("N3", "merge", "warning", into="N1")]}, False),
        ({"rulings": [ruling("N1", "uphold", "critical")]}, False),
        ({"rulings": [ruling("N1", "uphold", "warning")], "decisions": [dilemma(FLAW, ["N1"])]}, False),
    ],
    ids=["merged in one passage", "merged across passages", "made graver", "left to people"],
)
async def test_h7_a_wording_stays_only_if_it_fits_the_judges_ruling(repo, models, judgment, suggests):
    models.finds(warning(FLAW, rewrite=FIX), warning(WAIT), warning(WEAK))
    ruled = {each["id"] for each in judgment["rulings"]}
    rejections = [ruling(key, "reject", "warning") for key in ("N2", "N3") if key not in ruled]
    models.judges(**judgment | {"rulings": judgment["rulings"] + rejections})
    pr = await repo.open_pr({PATH: REFUNDS})
    assert (suggested_lines(pr.thread("F1")) is not None) == suggests


async def test_h7_two_fixes_on_one_line_never_undo_each_other(repo, models):
    models.finds(blocker(FLAW, rewrite=FIX), warning(WAIT, rewrite=BACK_OFF))
    pr = await repo.open_pr({PATH: REFUNDS})
    assert "`/panel fix F1 F2`" in pr.thread("F1").body
    calls = len(models.requests)

    await pr.comment("/panel fix F1 F2")
    assert len(models.requests) == calls
    [both] = pr.marked("edit.")
    await pr.commit_suggestion(both)
    assert pr.file(PATH) == REFUNDS_FIXED.replace(WAIT, BACK_OFF)
    with pytest.raises(CannotCommit, match="outdated"):
        await pr.commit_suggestion(pr.thread("F2"))


async def test_h7_a_suggestion_follows_a_rewrapping_during_the_review(stack, repo, models):
    models.finds(blocker(FLAW, rewrite=FIX))
    models.hold("judge")
    pr = await repo.open_pr({PATH: REFUNDS})
    while not models.asked("judge"):
        await stack.settle(runs=False)
    rewrapped = REFUNDS.replace("key.\nAfter a timeout, ", "key. After\na timeout,\n")
    await pr.push({PATH: rewrapped})
    models.release()
    await stack.settle()

    await pr.commit_suggestion(pr.thread("F1"))
    assert pr.file(PATH) == rewrapped.replace(FLAW, FIX)


async def test_fix_writes_the_edits_and_apply_commits_them(writable, models):
    models.finds(blocker(FLAW), warning(WEAK, rewrite=SANDBOX))
    fixes(models, F1=[(FLAW, FIX), ("for a day", "for two days")], F2=[(WEAK, SANDBOX)])
    pr = await writable.open_pr({PATH: REFUNDS})
    await pr.comment("/panel fix")

    [result] = pr.marked("edits.")
    assert NOTE in result.body and "`/panel apply`" in result.body
    assert len(pr.marked("edit.")) == 2  # the third is in F2's thread already
    assert (pr.file(PATH), pr.check.conclusion) == (REFUNDS, "failure")

    models.confirms_fixed("F1", FIX)
    await pr.comment("/panel apply")
    assert pr.file(PATH) == REFUNDS_FIXED.replace("for a day", "for two days").replace(WEAK, SANDBOX)
    assert pr.check.conclusion == "success"


async def test_fix_in_a_thread_is_about_that_finding_and_offers_no_apply_without_the_permission(repo, models):
    models.finds(blocker(FLAW), warning(WEAK))
    fixes(models, (WEAK, SANDBOX))
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.reply(pr.thread("F2"), "/panel fix using their sandbox")

    [asked] = models.asked("fixer")
    assert (list(section(asked, "findings-to-fix")), section(asked, "wishes")) == (["F2"], "using their sandbox")
    assert NOTE in pr.replies(pr.thread("F2"))[-1] and "/panel apply" not in pr.everything_shown


async def test_fixes_add_up_and_one_for_a_dismissed_finding_is_not_committed(writable, models):
    models.finds(blocker(FLAW), warning(WEAK), warning("remembers a key for a day"))
    fixes(models, F1=[(FLAW, FIX)], F2=[(WEAK, SANDBOX)], F3=[("for a day", "for two days")])
    pr = await writable.open_pr({PATH: REFUNDS})
    for words in ("fix F1", "fix F2, F3", "dismiss F3 A day is enough", "apply"):
        await pr.comment(f"/panel {words}")
    assert pr.file(PATH) == REFUNDS_FIXED.replace(WEAK, SANDBOX)


async def test_an_edit_outside_the_diff_comes_as_a_patch(stack, models):
    repo = stack.repo(files={PATH: REFUNDS_FIXED})
    models.finds(blocker(FLAW))
    fixes(models, (FLAW, FIX), ("pauses the workers", "pauses the retries"))
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.comment("/panel fix")

    assert len(pr.marked("edit.")) == 1
    assert "+One flag stops new refunds, and another pauses the retries." in pr.marked("edits.")[0].body


async def test_fix_says_why_it_writes_nothing(repo, models):
    models.finds(blocker(FLAW))
    models.judges(decisions=[dilemma(FLAW, ["N1"])])
    pr = await repo.open_pr({PATH: REFUNDS})
    calls = len(models.requests)

    for words, reply in [("fix F9", "no open finding F9"), ("fix", "decide D1"), ("pause", "paused")]:
        await pr.comment(f"/panel {words}")
        assert reply in pr.last_word
    await pr.push({PATH: REFUNDS_FIXED})
    await pr.comment("/panel fix")
    assert "has changed since its last review" in pr.last_word and len(models.requests) == calls


async def test_a_fix_that_overlaps_an_earlier_one_takes_its_place_and_says_so(writable, models):
    models.finds(blocker(FLAW), warning(WAIT))
    fixes(models, F1=[(FLAW, FIX)], F2=[(f"key and {WAIT}", f"key and {BACK_OFF}")])
    pr = await writable.open_pr({PATH: REFUNDS})
    for words in ("fix F1", "fix F2", "apply"):
        await pr.comment(f"/panel {words}")
    assert "overlaps the earlier fix for F1" in pr.marked("edits.")[-1].body
    assert pr.file(PATH) == REFUNDS.replace(WAIT, BACK_OFF)

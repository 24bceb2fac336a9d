"""What the summary, the reviews and the replies say in the less usual states."""

from app.sandbox.models import Failure
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK, variant
from tests.support.script import blocker, dilemma, point, warning

CONFIG = ".github/plan-panel.yml"


async def test_an_overridden_summary_asks_for_nothing(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS, "rfcs/empty.md": ""})
    await pr.comment("/panel override The processor is being replaced")
    assert "Plan Panel: overridden" in pr.summary.body and "**F1**" in pr.summary.body
    assert not any(words in pr.summary.body for words in ("❌", "Fix before merging", "/panel override"))


async def test_a_conflict_is_announced_once(repo, models):
    models.finds(warning(WEAK), warning("Tokens never expire"))
    models.judges(conflicts=[{"roles": ["architect", "qa"], "issue": "They differ."}])
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.push({PATH: f"{REFUNDS}\nTokens never expire.\n"})
    assert ["They differ" in review.body for review in pr.reviews] == [True, False]


async def test_second_opinions_name_their_plan_and_end_with_its_text(stack, models):
    await stack.start(["anthropic", "openai"])
    models.finds(blocker(FLAW))
    pr = await stack.repo(files={CONFIG: "mode: ultra\n"}).open_pr({PATH: REFUNDS, "rfcs/2.md": variant(2)})
    models.confirms_fixed("F1", FIX)
    await pr.push({PATH: REFUNDS_FIXED})
    assert pr.summary.body.count("Second opinions") == 1 and "**Second opinions** on `rfcs/2.md`" in pr.summary.body


async def test_ultra_with_one_vendor_asks_for_a_key_and_not_a_higher_limit(stack):
    pr = await stack.repo(files={CONFIG: "mode: ultra\n"}).open_pr({PATH: REFUNDS})
    assert "two vendors" in pr.summary.body and "limit" not in pr.check.title + pr.summary.body


async def test_the_design_does_not_stand_while_a_decision_holds_the_merge(repo, models):
    models.finds(point(FLAW, "critical", "empirical"))
    models.judges(decisions=[dilemma(FLAW, ["N1"])])
    assert "design stands" not in (await repo.open_pr({PATH: REFUNDS})).summary.body


async def test_closing_during_a_review_says_why_there_is_none(stack, repo, models):
    models.hold()
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.close()
    assert "Reopen it" in pr.summary.body
    models.release()
    await pr.reopen()
    assert pr.check.conclusion == "success"


async def test_a_forced_review_that_fails_leaves_the_last_result_and_promises_no_free_repeat(repo, models):
    pr = await repo.open_pr({PATH: REFUNDS})
    models.answers("qa", Failure(400))
    await pr.comment("/panel --force")
    assert "last result stands" in pr.last_word and "twice" not in pr.last_word

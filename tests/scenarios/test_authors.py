"""Who counts as an author, and so cannot waive a blocker. Here `second` is the one in question."""

import pytest

from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker, dilemma

CODE = {"src/app.py": "pass\n"}
EDITED = REFUNDS.replace("twenty merchants", "twenty retailers")
CO_AUTHOR = "\n\nCo-authored-by: Sam Second <42+Second@users.noreply.github.com>"


@pytest.fixture(autouse=True)
def flawed(models):
    models.finds(blocker(FLAW))


async def may_dismiss(pr, who="second"):
    assert pr.check.conclusion == "failure"
    await pr.comment("/panel dismiss F1 It is fine", by=who)
    return pr.check.conclusion == "success"


@pytest.mark.parametrize(
    "push",
    [
        {"by": "second"},
        {"by": "second", "written_by": "author"},
        {"by": "author", "written_by": "second"},
        {"message": f"Add the plan{CO_AUTHOR}"},
    ],
    ids=["both", "pushed", "wrote", "co-wrote"],
)
async def test_e12_whoever_pushed_or_wrote_the_plan_is_an_author(repo, push):
    pr = await repo.open_pr(CODE)
    await pr.push({PATH: REFUNDS}, **push)
    assert not await may_dismiss(pr)
    assert "author" in pr.last_word
    assert await may_dismiss(pr, "maintainer")


async def test_e12_nor_can_they_override_or_settle_its_decision(repo, models):
    models.judges(decisions=[dilemma(FLAW, ["N1"])])
    pr = await repo.open_pr(head_sha=await repo.commit({"docs/rfc/draft.md": REFUNDS}, branch="wip", by="second"))
    await pr.push({"docs/rfc/draft.md": None, PATH: REFUNDS})
    await pr.comment("/panel override Hurry", by="second")
    await pr.tick(pr.board("D1"), "A", by="second")
    assert pr.check.conclusion == "failure"


async def test_e12_squashing_the_commits_does_not_wash_a_push(repo):
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.push({PATH: EDITED}, by="second")
    await pr.rebase()
    assert not await may_dismiss(pr)


async def test_e12_whoever_copilot_opened_it_for_is_an_author(stack, repo):
    pr = repo.raw.open_pr({PATH: REFUNDS}, by="Copilot")
    pr.assign("Copilot", "second")
    await stack.settle()
    pr.assign("Copilot", "maintainer", by="second")
    conclusions = []
    for who in ("second", "maintainer"):
        pr.comment("/panel dismiss F1 It is fine", by=who)
        await stack.settle()
        conclusions.append(pr.check.conclusion)
    assert conclusions == ["failure", "success"]


@pytest.mark.parametrize("opening", [{"body": "Requested by: @Second"}, {"title": f"Initial plan{CO_AUTHOR}"}])
async def test_e12_an_agent_may_name_whom_it_works_for(repo, opening):
    pr = await repo.open_pr(by="agent[bot]", **opening)
    await pr.push({PATH: REFUNDS})
    assert not await may_dismiss(pr)


@pytest.mark.parametrize("text", [REFUNDS, EDITED], ids=["same", "edited"])
async def test_e12_an_author_cannot_waive_through_another_pull_request(repo, text):
    first = await repo.open_pr(CODE)
    await first.push({PATH: REFUNDS}, by="second")
    assert not await may_dismiss(await repo.open_pr({PATH: text}, by="maintainer"))


async def test_e12_nor_through_an_older_one_that_takes_their_text(repo):
    older = await repo.open_pr(CODE)
    await repo.open_pr({PATH: REFUNDS}, by="second")
    await older.push({PATH: REFUNDS})
    assert not await may_dismiss(older)


async def test_upkeep_of_the_branch_makes_nobody_an_author(repo):
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.assign("second")
    await pr.push(CODE, by="second")
    await pr.push({PATH: REFUNDS.replace("\n", "\r\n")}, by="second")
    await repo.commit({"docs/rfc/other.md": "# Other\n"}, by="second")
    await pr.update_branch(by="second")
    await repo.commit({"docs/rfc/third.md": "# Third\n"}, by="second")
    await pr.rebase(by="second")
    await repo.open_pr({"src/more.py": "pass\n"}, head_sha=pr.head_sha, by="second")
    assert await may_dismiss(pr)


@pytest.mark.parametrize(("slipped_in", "allowed"), [("", True), ("Nobody checks the totals.\n", False)])
async def test_e12_a_merge_from_the_base_counts_only_for_what_it_adds(stack, slipped_in, allowed):
    merged = REFUNDS.replace(FLAW, "we wait")
    repo = stack.repo(files={PATH: merged})
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.comment("/panel --force")
    await repo.commit({PATH: f"{merged}\nSupport is told.\n"})
    await pr.update_branch(by="second", merged={PATH: f"{REFUNDS}\nSupport is told.\n{slipped_in}"})
    assert await may_dismiss(pr) == allowed

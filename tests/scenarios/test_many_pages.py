"""Files that may be no plan count toward the limit of plans only once the scoper has called them plans."""

import pytest

from app.sandbox.github import GitHub
from tests.support.script import section

LIMIT = {"PLAN_PANEL_MAX_PLANS": "2"}


def pages(prices, plans=0):
    texts = ["Each seat costs $20 a month."] * prices + ["We will rebuild billing."] * plans
    return {f"docs/plans/tier-{number}.md": f"# Tier {number}\n\n{text}\n" for number, text in enumerate(texts)}


def screens(models):
    models.answers("scoper", lambda request: {"is_plan": "rebuild" in section(request, "plan")})


@pytest.fixture
async def repo(idle_stack):
    await idle_stack.start(**LIMIT)
    screens(idle_stack.models)
    return idle_stack.repo()


@pytest.fixture
def models(idle_stack):
    return idle_stack.models


async def test_g5_more_pricing_pages_than_the_limit_are_green_and_quiet(repo, models):
    pr = await repo.open_pr(pages(3))
    assert (pr.check.conclusion, pr.posts, models.roles_asked()) == ("success", [], ["scoper"] * 3)


async def test_g5_a_plan_among_them_is_reviewed(repo, models):
    pr = await repo.open_pr(pages(3, plans=1))
    assert (pr.check.conclusion, len(models.asked("scoper")), len(models.asked("judge"))) == ("success", 4, 1)


async def test_g5_too_many_that_prove_to_be_plans_wait_for_a_person(repo, models):
    pr = await repo.open_pr(pages(1, plans=3))
    await pr.push({"src/a.py": "pass\n"})
    assert (pr.check.conclusion, models.roles_asked()) == ("action_required", ["scoper"] * 4)
    assert "3 plans changed, over the limit of 2" in pr.summary.body


async def test_g5_the_screening_has_a_limit_too(repo, models):
    pr = await repo.open_pr(pages(21))
    assert (pr.check.title, models.requests) == ("NOT REVIEWED: too many plans", [])


@pytest.mark.parametrize(("prices", "plans", "status"), [(3, 0, 0), (1, 3, 3)])
async def test_g5_the_action_counts_them_the_same_way(cli, prices, plans, status):
    screens(cli.models)
    async with GitHub.running() as github:
        github.repo().open_pr(pages(prices, plans))
        env = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.personal_token} | LIMIT
        result = await cli("review", "https://github.com/acme/shop/pull/1", env=env)
    assert (result.status, cli.models.roles_asked()) == (status, ["scoper"] * (prices + plans))

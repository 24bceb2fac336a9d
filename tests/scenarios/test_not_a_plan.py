"""The scoper's "not a plan" ends the review of a file that only the defaults matched, and of no other."""

import pytest

from app.config import CONFIG_PATH, RepoConfig, parse_config
from app.plans import Document
from app.privacy import PrivacyFilter
from app.pulls.doubt import is_doubtful
from app.sandbox.github import GitHub
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker, section
from tests.support.stack import until

PAGE = "docs/plans/enterprise.md"
PRICES = "# Enterprise\n\n## Seats\n\nEach seat costs $20 a month.\n\n## Support\n\nWe answer in a day.\n"
DEARER = PRICES.replace("$20", "$25")
URL = "https://github.com/acme/shop/pull/1"


@pytest.fixture
def scoper(models):
    models.scope["is_plan"] = False
    models.finds(blocker(FLAW))
    return models.scope


@pytest.mark.parametrize(
    ("path", "text", "config", "doubtful"),
    [
        (PAGE, PRICES, "", True),
        (PAGE, REFUNDS, "", True),
        ("docs/rfcs/2026-01-05-notes.md", PRICES, "", True),
        (PATH, REFUNDS, "", False),
        ("docs/plans/2026-01-05-refunds.md", REFUNDS, "", False),
        (".claude/plans/quiet-otter.md", REFUNDS, "", False),
        ("peps/pep-9000.rst", "Abstract\n========\n\nA.\n\nMotivation\n==========\n\nB.\n", "", False),
        (PAGE, PRICES, "paths: [docs/]", False),
        (PAGE, PRICES, "rules: [{paths: [docs/plans/], gate: strict}]", False),
        ("specs/001-a/plan.md", PRICES, "", False),
        ("docs/superpowers/plans/2026-01-05-a.md", PRICES, "", False),
        ("notes/named-by-a-person.md", PRICES, "", False),
    ],
)
def test_g5_only_a_default_match_that_is_unlike_a_plan_waits_for_the_scoper(path, text, config, doubtful):
    assert is_doubtful(parse_config(config.encode()), path, Document.of(path, text, PrivacyFilter(()))) == doubtful


def test_g5_gutting_a_merged_plan_does_not_make_it_doubtful():
    texts = [Document.of(PATH, text, PrivacyFilter(())) for text in (PRICES, REFUNDS)]
    assert not is_doubtful(RepoConfig(), PATH, *texts)


async def test_g5_an_agents_prompt_is_free(repo, models):
    pr = await repo.open_pr({".claude/commands/speckit.plan.md": REFUNDS})
    assert (pr.check.conclusion, pr.posts, models.requests) == ("success", [], [])


async def test_g5_an_edit_to_a_pricing_page_is_green_and_quiet_for_one_small_call(stack, models, scoper):
    repo = stack.repo(files={PAGE: PRICES})
    pr = await repo.open_pr({PAGE: DEARER})
    assert (pr.check.conclusion, pr.check.title, pr.posts) == ("success", "No plan to review", [])
    assert f"For a review, comment `/panel {PAGE}`" in pr.check.summary
    assert "We answer in a day" in section(models.requests[0], "plan")

    await pr.push({"src/a.py": "pass\n"})
    queued = repo.checks(await pr.enqueue())[-1]
    assert (pr.check.conclusion, queued.conclusion, models.roles_asked()) == ("success", "success", ["scoper"])


async def test_g5_a_page_that_becomes_a_plan_is_reviewed_and_no_scoper_can_clear_its_findings(repo, models, scoper):
    pr = await repo.open_pr({PAGE: PRICES})
    assert (pr.check.conclusion, pr.posts) == ("success", [])

    scoper["is_plan"] = True
    await pr.push({PAGE: REFUNDS})
    assert (pr.check.conclusion, len(models.asked("scoper"))) == ("failure", 2)

    scoper["is_plan"] = False
    await pr.push({PAGE: f"{REFUNDS}\nThis is a price list, and no plan.\n"})
    assert pr.check.conclusion == "failure"


@pytest.mark.parametrize("while_the_scoper_reads", [False, True])
async def test_g5_a_person_who_asks_gets_a_review(stack, repo, models, scoper, while_the_scoper_reads):
    if while_the_scoper_reads:
        models.hold("scoper")
    pr = await repo.open_pr({PAGE: REFUNDS})
    await until(lambda: models.asked("scoper"))
    await pr.comment(f"/panel {PAGE}")
    models.release()
    await stack.settle()
    assert pr.check.conclusion == "failure"


async def test_g5_naming_the_path_in_config_undoes_the_scopers_word(repo, scoper):
    pr = await repo.open_pr({PAGE: REFUNDS})
    await repo.commit({CONFIG_PATH: "paths: [docs/plans/]\n"})
    await pr.push({"src/a.py": "pass\n"})
    assert pr.check.conclusion == "failure"


async def test_g5_a_real_plan_beside_the_page_decides_the_check(repo, scoper):
    pr = await repo.open_pr({PAGE: PRICES, PATH: REFUNDS})
    assert pr.check.conclusion == "failure"
    assert f"`{PAGE}` does not read like a plan" in pr.summary.body


async def test_g5_a_scoper_that_seats_a_specialist_has_not_ended_the_review(repo, models, scoper):
    models.seats("security")
    assert (await repo.open_pr({PAGE: REFUNDS})).check.conclusion == "failure"


async def test_g5_the_terminal_and_the_action_agree_with_the_app(cli, tmp_path):
    cli.models.scope["is_plan"] = False
    cli.models.finds(blocker(FLAW))
    summary = tmp_path / "summary.md"
    async with GitHub.running() as github:
        github.repo().open_pr({PAGE: REFUNDS})
        env = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.personal_token, "GITHUB_STEP_SUMMARY": str(summary)}
        by_url = await cli("review", URL, env=env)
        action = await cli("review", URL, "--github", env=env)
        assert (by_url.status, action.status, cli.models.roles_asked()) == (0, 0, ["scoper"])
        assert "--now" in by_url.out and "re-run this job" in summary.read_text()
        assert (await cli("review", URL, "--now", env=env)).status == 1

    cli.write({PAGE: REFUNDS})
    assert (await cli("review", PAGE)).status == 1

"""What GitHub does on a real day: new tokens, stale reads, throttling, large installations and renamed owners."""

from contextlib import aclosing

import pytest

from app.github import manifest
from app.github.app import App
from app.github.errors import NOT_WRITTEN, Rejected, Unreachable
from app.sandbox.github import TokenLag
from app.settings import Settings
from app.store.queue import QUICK, Job
from app.worker import installations, pushes
from handlers.requests import Repo
from tests.support.plans import FLAW, PATH, REFUNDS, REFUNDS_FIXED, variant
from tests.support.processes import markers
from tests.support.script import blocker
from tests.support.stack import until

ONE_REVIEW = {"summary": 1, "review.F1": 1, "F1": 1}
CODE = {"src/app.py": "pass\n"}


@pytest.fixture(autouse=True)
def quick(idle_stack, monkeypatch):
    idle_stack.models.finds(blocker(FLAW))
    monkeypatch.setattr("app.github.tokens.FIRST_PAUSE", 0.01)
    monkeypatch.setattr(pushes, "FIRST_WAIT", 0.01)
    monkeypatch.setattr(installations, "SECONDS_APART", 0)


async def time_passes(stack, *ended):
    """Ends the pauses and paces whose keys match, and sets off every timer."""
    redis = stack.connection.redis
    for pattern in ("pp:alarm:*", *ended):
        for key in await redis.keys(pattern):
            await redis.delete(key)
    for job in await redis.zrange(QUICK, 0, -1):
        await redis.zadd(QUICK, {job: 1}, xx=True)
    await redis.publish(QUICK, "")
    await stack.settle()


def sent(github, ending):
    return [request for request in github.requests if request.path.endswith(ending)]


@pytest.mark.parametrize(
    "lag",
    [TokenLag(403, 5), TokenLag(404, 5), TokenLag(404, 2, "/trees/HEAD"), TokenLag(403, 2, "/check-runs$")],
    ids=["403", "404", "404 for the config", "403 after others were accepted"],
)
async def test_i5_a_new_token_is_tried_again_and_a_passing_404_is_not_no_config(idle_stack, lag):
    stack, github = idle_stack, idle_stack.github
    await stack.start(PLAN_PANEL_NEW_TOKEN_SECONDS="15")
    github.token_lag = lag
    repo = stack.repo(files={".github/plan-panel.yml": "paths: [specs/**]\n"})
    pr = await repo.open_pr({"specs/refunds.md": REFUNDS})
    assert (pr.check.conclusion, markers(pr)) == ("failure", ONE_REVIEW)
    with_a_token = [request for request in github.requests if request.installation]
    assert [request.status for request in with_a_token].count(lag.status) == lag.requests
    assert len(sent(github, "/access_tokens")) == 1


async def test_i5_a_passing_404_neither_turns_a_maintainer_away_nor_skips_an_installation(idle_stack):
    stack, github = idle_stack, idle_stack.github
    await stack.start(PLAN_PANEL_NEW_TOKEN_SECONDS="15")
    github.token_lag = TokenLag(403, 1, "/installation/")
    repo = stack.repo(installed=False)
    old = await repo.open_pr(CODE)
    await repo.install()
    assert old.check.conclusion == "success"

    pr = await repo.open_pr({PATH: REFUNDS})
    github.fail("GET", "/permission$", 404)
    await pr.comment("/panel override Fine")
    assert pr.check.conclusion == "success"


async def test_i5_a_write_that_is_refused_until_it_is_out_of_date_is_known_not_to_have_arrived(idle_stack):
    github = idle_stack.github
    repo = github.repo()
    github.token_lag = TokenLag(403, 1000)
    app = App(Settings(**github.env(), lease_seconds=0.2))
    client = app.client(Repo(id=repo.id, name=repo.full_name, installation=repo.installation.id, default_branch="main"))
    async with aclosing(app.transport):
        with pytest.raises(NOT_WRITTEN) as refusal:
            await client.write("POST", "/check-runs", {})
    assert isinstance(refusal.value, Unreachable)  # so its job is tried again


async def test_i6_a_push_that_the_api_does_not_show_yet_gets_its_check(repo, models):
    pr = await repo.open_pr(CODE)
    pr.raw.lag(reads=4)
    await pr.push({PATH: REFUNDS})
    assert (pr.check.conclusion, markers(pr), len(models.requests)) == ("failure", ONE_REVIEW, 4)


async def test_i6_the_api_may_be_two_pushes_behind(stack, repo, github):
    pr = await repo.open_pr(CODE)
    pr.raw.lag(reads=3)
    with github.held():
        pr.raw.push({"src/app.py": "one\n"})
    await pr.push({"src/app.py": "two\n"})
    assert pr.check.conclusion == "success"


async def test_i6_a_new_base_that_the_api_does_not_show_yet_ends_the_green_check(stack, models):
    repo = stack.repo(files={".github/plan-panel.yml": "branches: [main]\n"})
    pr = await repo.open_pr({PATH: REFUNDS}, base="scratch")
    assert pr.check.conclusion == "success"
    pr.raw.lag(reads=2)
    await pr.change_base("main")
    assert pr.check.conclusion == "failure"


async def test_i6_a_draft_that_the_api_still_shows_as_one_is_reviewed(repo):
    pr = await repo.open_pr({PATH: REFUNDS}, draft=True)
    pr.raw.lag(reads=2)
    await pr.ready()
    assert pr.check.conclusion == "failure"


async def test_i6_a_push_that_was_taken_back_is_looked_for_cheaply_and_not_for_ever(stack, repo, github, monkeypatch):
    monkeypatch.setattr(pushes, "PATIENCE_SECONDS", 0.08)
    pr = await repo.open_pr(CODE)
    pr.raw.lag(reads=100)
    github.requests.clear()
    await pr.push({"src/app.py": "one\n"})
    assert (len(sent(github, "/files")), await stack.connection.redis.zcard(QUICK)) == (1, 0)


async def test_i7_a_422_for_abuse_is_waited_out_while_checks_go_on(stack, repo, github, models):
    models.hold("judge")
    pr = await repo.open_pr({PATH: REFUNDS})
    await until(lambda: models.asked("judge"))
    repo.installation.posting.exhaust(3600)
    models.release()
    await stack.settle()
    for _ in range(4):  # more often than a text that GitHub rejects is offered
        await time_passes(stack, "pp:paused:*")
    assert [request.status for request in github.requests].count(422) == 5
    assert (pr.check.conclusion, pr.reviews) == ("failure", [])
    assert (await repo.open_pr(CODE)).check.conclusion == "success"

    repo.installation.posting.exhaust(-1)
    await time_passes(stack, "pp:paused:*")
    assert markers(pr) == ONE_REVIEW
    assert pr.reviews[0].comments == [pr.thread("F1")]


async def test_i7_graphql_rate_limit_is_waited_out_until_its_reset(stack, github, models):
    github.permissions["contents"] = "write"
    repo = stack.repo()
    pr = await repo.open_pr({PATH: REFUNDS})
    repo.installation.graphql.exhaust(900)
    await pr.comment("/panel dismiss F1 It cannot happen")
    assert (pr.check.conclusion, pr.thread("F1").resolved) == ("success", False)
    assert 890 < await stack.store.locks.seconds_paused(f"writes:{repo.installation.id}") < 902

    repo.installation.graphql.exhaust(-1)
    await time_passes(stack, "pp:paused:*")
    assert pr.thread("F1").resolved


async def test_i8_a_thousand_open_pull_requests_are_paced_and_a_new_one_comes_first(idle_stack, models):
    stack, github = idle_stack, idle_stack.github
    await stack.start(PLAN_PANEL_WRITES_PER_MINUTE="4")
    repo = stack.repo(installed=False)
    head = repo.raw.commit(CODE, branch="work")
    old = [repo.raw.open_pr(head_sha=head) for _ in range(999)] + [repo.raw.open_pr({PATH: variant(1)})]
    await repo.install()

    async def adopted():
        return [pull.number for pull in reversed(old[-20:]) if await stack.ledger(pull)]

    assert await adopted() == [1000, 999]
    assert (await repo.open_pr({PATH: REFUNDS})).check.conclusion == "failure"
    await time_passes(stack, "pp:adoptions:*")
    assert await adopted() == [1000, 999, 998, 997]
    assert (len(sent(github, "/pulls")), len(models.requests)) == (10, 4)


async def test_i8_old_pull_requests_leave_half_of_the_hours_quota_to_new_ones(stack, github):
    quota = stack.repo("acme/first").installation.primary
    quota.limit = 5000
    quota.take()
    quota.used = 2600
    repo = stack.repo(installed=False)
    old = await repo.open_pr(CODE)
    await repo.install()
    assert old.check is None
    assert (await repo.open_pr({"b.py": "pass\n"})).check.conclusion == "success"

    quota.used = 0
    await time_passes(stack, "pp:paused:*")
    assert old.check.conclusion == "success"


async def test_a_repository_that_joins_under_all_repositories_is_not_paid_for(stack, models):
    stack.repo("acme/first").installation.selection = "all"
    repo = stack.repo(installed=False)
    old = await repo.open_pr({PATH: REFUNDS})
    await repo.install()
    assert (old.check.conclusion, models.requests) == ("success", [])


async def test_a_late_delivery_of_that_does_not_pass_what_was_opened_since(stack, github):
    stack.repo("acme/first").installation.selection = "all"
    repo = stack.repo(installed=False)
    urls, github.webhook_urls = github.webhook_urls, []
    await repo.install()
    github.webhook_urls = urls
    with github.held():
        pr = repo.raw.open_pr({PATH: REFUNDS})
    await stack.store.queue.add(Job("fetch_missed", {}))
    await until(lambda: pr.check and pr.check.conclusion)
    assert pr.check.conclusion == "failure"


async def test_i9_a_renamed_owner_is_served_under_both_names(stack, repo, github):
    await repo.open_pr(CODE)
    with github.held() as from_before:
        late = repo.raw.open_pr({"b.py": "pass\n"})
    github.rename_account("acme", "apex")
    assert (await repo.open_pr({"c.py": "pass\n"})).check.conclusion == "success"
    await github.send(*from_before)
    await stack.settle()
    assert late.check.conclusion == "success"


async def test_i9_an_enterprises_app_serves_its_organisations(stack, github):
    github.owner, github.enterprise = "acme-group", True
    assert (await stack.repo().open_pr(CODE)).check.conclusion == "success"


async def test_a_strangers_events_cost_few_requests(stack, github):
    stranger = stack.repo("globex/shop")
    pulls = [await stranger.open_pr({f"{number}.py": "pass\n"}) for number in range(3)]
    assert ([pr.check for pr in pulls], len(sent(github, "/app"))) == ([None] * 3, 2)


async def test_each_check_links_to_its_pull_request_and_nothing_to_the_webhooks_host(repo, github):
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.push({PATH: REFUNDS_FIXED})
    await pr.enqueue()
    assert {run.details_url for run in repo.check_log} == {f"{github.web_url}/acme/shop/pull/1"}
    asked = manifest.manifest("acme", "https://hooks.example/webhook", "", commits=False, public=False)
    assert asked["url"] == "https://github.com/acme"


@pytest.mark.parametrize(("known", "refusals"), [(["2026-03-10"], 0), (["2022-11-28"], 1)])
async def test_the_current_api_version_is_used_unless_the_server_lacks_it(idle_stack, known, refusals):
    github = idle_stack.github
    github.api_versions = known
    app = App(Settings(**github.env()))
    async with aclosing(app.transport):
        assert [(await app.identity(fresh=True)).slug for _ in range(2)] == [github.slug] * 2
        assert [request.status for request in github.requests].count(400) == refusals
        github.api_versions = ["2030-01-01"]
        with pytest.raises(Rejected, match="Upgrade Plan Panel"):
            await app.identity(fresh=True)


@pytest.mark.parametrize("path", [PATH, "docs/rfc/a b#c/2027/deep/refunds.md"])
async def test_a_tree_too_large_to_list_costs_one_more_request(stack, github, path):
    counts = []
    for name, limit in (("acme/small", 100), ("acme/large", 1)):
        repo = stack.repo(name)
        repo.raw.tree_limit = limit
        await repo.open_pr(CODE)
        github.requests.clear()
        assert (await repo.open_pr({path: REFUNDS})).check.conclusion == "failure"
        counts.append(len([request for request in github.requests if request.path.startswith("/repos/")]))
    assert counts[1] == counts[0] + 1 <= 13


async def test_a_busy_repository_goes_beyond_its_share_only_while_there_is_room(idle_stack):
    stack, models = idle_stack, idle_stack.models
    await stack.start(PLAN_PANEL_WORKER_RUNS="22", PLAN_PANEL_ALLOWED_OWNERS="globex")
    models.hold("scoper")
    busy = stack.repo(files={".github/plan-panel.yml": "search: false\n"})
    for number in range(13):
        busy.raw.open_pr({f"docs/rfc/{number}.md": variant(number)})
    await until(lambda: len(models.asked("scoper")) >= 11)
    await stack.settle(runs=False)
    assert len(models.asked("scoper")) == 11

    for name in ("acme/quiet", "globex/shop"):
        stack.repo(name).raw.open_pr({PATH: REFUNDS})
    await until(lambda: len(models.asked("scoper")) == 13)
    assert sum("proposal number" not in request.text for request in models.asked("scoper")) == 2

"""plan-panel selftest, as a person with a token, against the real service and the sandbox."""

import asyncio
import re
import signal
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from starlette.responses import JSONResponse

from app.cli.repository_name import repository_name
from app.cli.selftest.assumptions import ASSUMPTIONS
from app.cli.selftest.report import publishable
from app.sandbox.github.api import smart_http
from app.sandbox.github.auth import IssuedToken
from app.sandbox.models import Failure, Raw
from tests.operations.process import ROOT
from tests.support.script import blocker, dilemma
from tests.support.stack import until
from tests.support.talking import hears, says

FLAW = "sends the payout again with a new key"
FIX = "sends the payout again with the same key"
TRADE_OFF = "Payouts can go out at once"
CONFIG = ".github/plan-panel.yml"


class Report:
    def __init__(self, result):
        self.status, self.err = result.status, result.err
        self.out = result.out[result.out.find(" self-test: ") :]  # above it is the log of this process's service
        self.rows = {name: (status, detail) for status, name, detail in rows_of(result.out)}

    def named(self, status):
        return {name for name, row in self.rows.items() if row[0] == status}

    def __getitem__(self, name):
        return self.rows[name][1]


def rows_of(report):
    return re.findall(r"^(ok|failed|not checked) +(\S+) +(.*)$", report, re.M)


@pytest.fixture
def selftest(operator, stack):
    async def run(*args, by="admin", input=None, **env):
        await stack.settle()
        async with asyncio.timeout(30):
            while not await stack.store.queue.has_worker():
                await asyncio.sleep(0.01)
        env = {"GITHUB_TOKEN": stack.github.token_of(by)} | env
        return Report(await operator("selftest", "acme/shop", *args, input=input, env=env))

    return run


def with_history(github):
    """A repository that has had a fork's pull request, Copilot's, and one in the merge queue."""
    repo = github.repo()
    repo.open_pr({"a.py": "pass\n"}, fork=True, by="stranger")
    agents = repo.open_pr({"b.py": "pass\n"}, by="Copilot")
    agents.assign("Copilot", "maintainer")
    agents.enqueue()
    return repo


def answering(github, reply):
    async def intercept(request, phase):
        return reply(request) if phase == "before" else None

    github.intercept = intercept


def test_the_page_lists_the_assumptions_that_are_checked():
    page = (Path(__file__).parents[2] / "docs/untested.md").read_text()
    listed = re.findall(r"^\| `([a-z-]+)` \| (.+?) \|", page, re.M)
    assert listed == [(each.name, each.claim) for each in ASSUMPTIONS]


async def test_it_passes_and_leaves_only_a_merged_pull_request(selftest, github, models):
    repo = with_history(github)
    branches = dict(repo.branches)
    models.finds(blocker(FLAW))
    models.judges(decisions=[dilemma(TRADE_OFF)])
    models.confirms_fixed("F1", FIX)
    says(models, "Keep the key.")

    report = await selftest(input="y\n", GITHUB_API_URL=f"{github.url}/api/v3")

    assert (report.status, report.named("failed")) == (0, set()), report.out
    assert report.named("not checked") == {"prices", "oldest-redis"}
    assert report.named("ok") >= {"open", "review", "reply", "tick", "push", "merge", "clean-up"}
    assert report["reply"] == "The App answered a question in a finding's thread."
    assert (report["review"][:4], report["push"][:4]) == ("FAIL", "PASS")
    assert re.search(r"create the branches .*about \$0\.\d\d to .*at most \$15\.00.*Go ahead\?", report.err, re.S)
    assert not re.search(r"acme|127\.0\.0\.1|github_pat_", report.out)
    assert repo.branches == branches
    assert [(pull.state, pull.merged_by) for pull in repo.pulls.values()] == [("open", None)] * 2 + [
        ("closed", "admin")
    ]
    assert repo.checks(branches["main"]) == []


async def test_a_model_that_finds_nothing_and_a_config_that_waits_are_no_failure(selftest, github, models):
    models.server.unsupported = {"claude-haiku-5-5": {"effort"}}
    github.permissions["contents"] = "write"
    github.repo(files={CONFIG: "paths: [design/**]\ntrigger: command\n"})
    report = await selftest("--yes", by="maintainer")
    assert (report.status, report.named("failed")) == (0, set()), report.out
    assert report.named("not checked") >= {"tick", "fork-commits", "agent-names-requester", "merge-queue"}
    assert "no decision" in report["tick"]
    assert "refused effort. The review did without" in report["model-options"]
    assert report.named("ok") >= {"review", "reply", "push", "merge", "resolving-needs-contents"}


def break_events(github, change):
    emit = github.emit

    def changed(event, payload):
        change(payload)
        emit(event, payload)

    github.emit = changed


async def test_broken_events_and_reads_fail_by_name(selftest, github, models, monkeypatch):
    def change(payload):
        if payload["action"] == "edited":
            payload["sender"] = payload["comment"]["user"]
        if "merge_group" in payload:
            payload["merge_group"]["head_ref"] = "refs/heads/queue/7"

    def probing():
        return any("self-test" in run.name for run in repo.check_log)

    def reply(request):
        if "/compare/" in request.path and "page=2" in request.query and probing():
            return JSONResponse({"commits": []})
        if request.path.endswith(f"/git/trees/{repo.pulls[1].head_sha}"):
            return JSONResponse({"message": "Not Found"}, 404)
        if request.method == "PATCH" and "After" in str(request.body):
            return JSONResponse({"message": "The run is complete"}, 422)
        return None

    break_events(github, change)
    with github.held() as history:  # only logged, since the service would retry for seconds
        repo = with_history(github)
        repo.pulls[2].assign("Copilot")
    for number, delivery in enumerate(history, 1):
        github.deliveries.append(replace(delivery, id=number, status=202, delivered_at=github.now))
    answering(github, reply)
    send = smart_http.objects_to_send
    monkeypatch.setattr(smart_http, "objects_to_send", lambda *wanted: send(*wanted[:-1], float("inf")))
    models.finds(blocker(FLAW))
    hears(models, "none")

    report = await selftest("--yes")

    assert report.status == 1
    assert report.named("failed") == {
        "finished-check-updates",
        "edit-names-editor",
        "comparison-names-merge-base",
        "fetch-by-hash",
        "fork-commits",
        "agent-names-requester",
        "merge-queue",
    }, report.out
    assert ("reply" in report.named("not checked"), "did not take it for a question" in report["reply"]) == (True, True)
    assert "names the App as its sender. Assumed: The sender" in report["edit-names-editor"]


async def test_the_other_assumptions_fail_by_name_and_so_do_the_reply_and_the_tick(
    selftest, github, models, monkeypatch
):
    def reply(request):
        if request.path.endswith("/check-runs") and "self-test" in request.query:
            return JSONResponse({"message": "Unknown filter"}, 422)
        if request.path.endswith("/git/trees/HEAD"):
            return JSONResponse({"tree": []})
        return None

    github.repo()
    break_events(github, lambda payload: payload.pop("changes", None))
    answering(github, reply)
    require = IssuedToken.require
    monkeypatch.setattr(IssuedToken, "require", lambda token, need: need == "contents=write" or require(token, need))
    monkeypatch.setattr("app.sandbox.models.cache.PromptCache.store", lambda *_: None)
    models.finds(blocker(FLAW))
    models.judges(decisions=[dilemma(TRADE_OFF)])
    hears(models, "question")
    models.answers("responder", Raw("No JSON"))

    report = await selftest("--yes")

    assert report.named("failed") == {
        "reply",
        "tick",
        "newest-check-wins",
        "edit-has-earlier-text",
        "resolving-needs-contents",
        "head-is-default-branch",
        "prompt-cache",
    }, report.out
    assert report["reply"].startswith("That could not be answered")


async def test_a_refused_model_and_a_refused_merge_are_named_and_cleaned_up(selftest, github, models):
    repo = github.repo()
    models.answers("architect", Failure(400))
    github.fail("PUT", "/merge$", 405, times=3, message="Changes must be made through the queue at git.corp.example")
    github.fail("DELETE", "-plan$")
    report = await selftest("--yes")
    assert report.named("failed") == {"review", "model-options"}, report.out
    assert report.named("not checked") >= {"tick", "push", "merge"}
    assert ("NOT REVIEWED (rejected)" in report["review"], "corp" in report.out) == (True, False)
    assert (list(repo.branches), repo.pulls[1].state, repo.pulls[1].merged_by) == (["main"], "closed", None)


async def test_a_pull_request_that_someone_points_at_the_default_branch_is_not_merged(selftest, github):
    def retarget(request):
        if request.path.endswith("/check-runs") and "The newer run" in str(request.body):
            repo.pulls[1].change_base("main")

    repo = github.repo()
    branches = dict(repo.branches)
    answering(github, retarget)
    report = await selftest("--yes")
    assert "another base branch" in report["merge"]
    assert (repo.branches, repo.pulls[1].state) == (branches, "closed")


async def test_a_pull_request_whose_answer_was_lost_is_closed_and_leftovers_are_named(selftest, github):
    repo = github.repo()
    github.fail("POST", "/pulls$", after_write=True)
    github.fail("DELETE", "-base$", 422, message="Cannot delete this protected branch")
    report = await selftest("--yes")
    assert report.named("failed") == {"open", "clean-up"}, report.out
    _main, left = repo.branches
    assert (repo.pulls[1].state, f"Remove by hand: the branch {left}." in report["clean-up"]) == ("closed", True)


async def test_a_webhook_that_does_not_arrive_is_named(selftest, github):
    github.repo()
    github.webhook_urls = []
    report = await selftest("--yes", "--timeout", "1")
    assert report.named("failed") == {"open"}, report.out
    assert "webhook URL got no answer" in report["open"]


async def test_ctrl_c_cleans_up_and_reports(stack, github, models):
    repo = github.repo()
    models.hold()
    env = stack.env(GITHUB_TOKEN=github.token_of("admin"))
    command = [sys.executable, "-m", "app", "selftest", "acme/shop", "--yes"]
    process = await asyncio.create_subprocess_exec(*command, cwd=ROOT, env=env, stdout=asyncio.subprocess.PIPE)
    await until(lambda: models.requests)
    process.send_signal(signal.SIGINT)
    out, _ = await process.communicate()
    models.release()
    assert out.startswith(b"Plan Panel")
    statuses = {name: status for status, name, _ in rows_of(out.decode())}
    assert (process.returncode, statuses["review"], statuses["clean-up"]) == (130, "not checked", "ok")
    assert (list(repo.branches), repo.pulls[1].state) == (["main"], "closed")


async def test_nothing_is_created_without_a_yes_or_when_it_could_not_work(selftest, github):
    repo = github.repo()
    refusals = {
        "Nothing was created": await selftest(input="n\n"),
        "pass --yes": await selftest(),
        "Set GITHUB_TOKEN": await selftest("--yes", GITHUB_TOKEN=""),
        "remove any quotes": await selftest("--yes", GITHUB_TOKEN='"ghp_1"'),
        "not a person's token": await selftest("--yes", GITHUB_TOKEN="ghp_expired"),
        "no write access": await selftest("--yes", by="stranger"),
    }
    repo.commit({CONFIG: "branches: [main]\n"})
    refusals['Add "plan-panel-selftest-*"'] = await selftest("--yes")
    assert [told for told, report in refusals.items() if report.status != 2 or told not in report.err] == []
    assert (list(repo.branches), repo.pulls) == (["main"], {})


@pytest.mark.parametrize(
    "typed", ["acme/shop", " acme/shop/", "https://github.com/acme/shop", "git@github.com:acme/shop.git"]
)
def test_the_repository_may_be_given_as_its_url(typed):
    assert repository_name(typed) == "acme/shop"


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("unable to access 'https://git.corp/acme/shop.git/'", "unable to access '[address]'"),
        ("Could not resolve host: git.corp.example.", "Could not resolve host: [address]."),
        ("Error 111 connecting to cache7:6379.", "Error 111 connecting to [address]:6379."),
        ("From 10.1.2.3 or fd00::12", "From [address] or [address]"),
        ("Bad\x1b token s3cr3t for Acme/Shop\n", "Bad token [token] for OWNER/REPO"),
        ("Taken by bedrock:arn:aws:bedrock:eu:123456789012:profile/x.", "Taken by bedrock:[address]."),
        ("bedrock:global.anthropic.claude-sonnet-5-6, openai:gpt-6.2-sol and plan-panel.yml on 8.8.0", None),
    ],
)
def test_the_report_holds_no_secret_and_no_private_name(text, public, monkeypatch):
    monkeypatch.setenv("REDIS_URL", "redis://:password@cache7:6379")
    assert publishable(text, "acme/shop", "s3cr3t") == (public or text)

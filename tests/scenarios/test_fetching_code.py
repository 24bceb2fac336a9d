"""The service and the command line fetch a pull request's code with git."""

import base64
import time

import pytest
from starlette.responses import Response

from app.sandbox.github import GitHub, Symlink
from app.store import upkeep
from tests.support.plans import FLAW, PATH, REFUNDS, variant
from tests.support.script import blocker
from tests.support.stack import until

PLAN = f"{REFUNDS}\nThe change is in `src/pay.py`.\n"
CODE = {"src/pay.py": "def pay():\n    return CAPTURED_TOTAL\n"}
GIT = r"\.git/"


def sent(models):
    return "\n".join(request.text for request in models.requests)


async def test_f7_a_file_that_githubs_listing_leaves_out_is_found(stack, models):
    repo = stack.repo(files=CODE | {f"lib/{number}.py": "pass\n" for number in range(30)})
    repo.raw.tree_limit = 10
    await repo.open_pr({PATH: PLAN})
    assert "CAPTURED_TOTAL" in sent(models)


async def test_f8_attributes_hide_nothing_and_links_lead_nowhere(stack, github, models, tmp_path):
    (tmp_path / "outside.py").write_text("WORKERS_OWN_FILE = 1\n")
    tricks = {".gitattributes": "* export-ignore -diff\n", "src/link.py": Symlink(str(tmp_path / "outside.py"))}
    await stack.repo(files=CODE).open_pr({PATH: f"{PLAN}\nSee `src/link.py` too.\n", **tricks})
    assert "CAPTURED_TOTAL" in sent(models) and "WORKERS_OWN_FILE" not in sent(models)
    assert len([request for request in github.requests if "/git/blobs/" in request.path]) == 1  # the plan


@pytest.mark.parametrize(("status", "cause"), [(503, "503"), (429, "429"), (404, "refuses access")])
async def test_f10_code_that_cannot_be_fetched_is_an_outage(stack, github, models, repo, status, cause):
    await stack.start(PLAN_PANEL_RETRY_SECONDS="0.2")
    models.finds(blocker(FLAW))
    github.fail("*", GIT, status, times=1000)
    pr = repo.raw.open_pr({PATH: REFUNDS})
    shown = await until(lambda: [run for run in repo.check_log if "could not be fetched" in run.summary])
    assert cause in shown[0].summary and models.requests == []

    github.faults.clear()
    await stack.settle()
    assert (pr.check.conclusion, len(models.asked("judge"))) == ("failure", 1)
    assert not {"success", "neutral"} & {run.conclusion for run in repo.check_log}


async def test_f10_a_missing_git_is_named(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    pr = await repo.open_pr({PATH: REFUNDS})
    assert "git is not on PATH" in pr.check.summary and pr.check.conclusion not in ("success", "neutral")


@pytest.mark.parametrize(("path", "status"), [(".git/", 401), (".git/", 404), ("/repos/", 403)])
async def test_f10_a_new_token_that_is_refused_for_a_while_is_tried_again(stack, github, repo, path, status):
    await stack.start(PLAN_PANEL_NEW_TOKEN_SECONDS="15")
    refused = []

    async def refuse_at_first(request, _):
        if path in request.path and (not refused or time.monotonic() < refused[0] + 0.5):
            refused.append(time.monotonic())
            return Response(status_code=status)
        return None

    github.intercept = refuse_at_first
    pr = await repo.open_pr({PATH: REFUNDS})
    assert (pr.check.conclusion, bool(refused)) == ("success", True)
    assert len([request for request in github.requests if request.path.endswith("/access_tokens")]) == 1


async def test_a_second_push_fetches_what_changed_and_no_token_is_kept(stack, github, data_dir):
    repo = stack.repo(files={f"src/{number}.py": f"n = {number}\n" for number in range(50)})
    pr = await repo.open_pr({PATH: REFUNDS}, fork=True)
    await pr.push({PATH: variant(1)})
    packs = [len(request.objects_sent) for request in github.git_requests if request.objects_sent]
    assert packs == [56, 5]  # the second holds a commit, three trees and the plan

    on_disk = b"".join(file.read_bytes() for file in data_dir.rglob("*") if file.is_file())
    logins = [base64.b64encode(f"x-access-token:{token}".encode()) for token in github.tokens]
    assert not any(secret in on_disk for secret in [*map(str.encode, github.tokens), *logins])


async def test_nothing_is_fetched_where_no_model_is_asked_or_search_is_off(stack, github, repo):
    await repo.open_pr(CODE)
    closed = await stack.repo("acme/closed", {".github/plan-panel.yml": "search: false\n"}).open_pr({PATH: REFUNDS})
    assert (closed.check.conclusion, github.git_requests) == ("success", [])

    pr = await repo.open_pr({PATH: REFUNDS})
    asked = len(github.git_requests)
    await pr.push(CODE)
    assert (pr.check.conclusion, len(github.git_requests)) == ("success", asked)


async def test_a_worker_removes_the_code_of_a_repository_purged_elsewhere(stack, repo, data_dir):
    other = stack.repo("acme/other")
    for each in (repo, other):
        await each.open_pr({PATH: REFUNDS})
    await upkeep.purge(stack.connection, repo.id)
    await stack.start()
    await until(lambda: [folder.name for folder in (data_dir / "code").iterdir()] == [str(other.id)])


async def test_purge_removes_the_code_at_once(stack, repo, cli, data_dir):
    await repo.open_pr({PATH: REFUNDS})
    await stack.stop()
    assert (data_dir / f"code/{repo.id}").is_dir()
    await cli("runs", "purge", "acme/shop", "--yes", env={"REDIS_URL": stack.redis_url})
    assert list((data_dir / "code").iterdir()) == []


async def test_a_worker_that_cannot_write_to_its_data_folder_still_reviews(idle_stack, data_dir):
    data_dir.mkdir()
    (data_dir / "code").write_text("in the way")
    await idle_stack.start()
    pr = await idle_stack.repo(files=CODE).open_pr({PATH: PLAN})
    assert pr.check.conclusion == "success" and "CAPTURED_TOTAL" in sent(idle_stack.models)


async def test_f10_the_command_line_fetches_a_pull_requests_code_or_says_why_not(cli):
    async with GitHub.running() as github:
        repo = github.repo(files=CODE)
        repo.open_pr({PATH: PLAN})
        repo.rename("store")
        env = {"GITHUB_API_URL": f"{github.url}/api/v3", "GITHUB_TOKEN": github.personal_token}
        github.fail("GET", GIT, 502)
        down = await cli("review", "https://github.com/acme/shop/pull/1", env=env)
        assert (down.status, "could not be fetched" in down.err, cli.models.requests) == (3, True, [])
        assert (await cli("review", "https://github.com/acme/shop/pull/1", env=env)).status == 0
    assert "CAPTURED_TOTAL" in sent(cli.models)


@pytest.mark.parametrize(("name", "conclusion"), [("shared/pay.py", "success"), ("lib/pay.py", "failure")])
async def test_f4_a_path_behind_a_link_is_not_missing(stack, models, name, conclusion):
    models.finds(blocker(FLAW, basis="code", missing=name))
    pr = await stack.repo(files=CODE | {"shared": Symlink("src")}).open_pr({PATH: f"{PLAN}\nSee `{name}` too.\n"})
    assert pr.check.conclusion == conclusion

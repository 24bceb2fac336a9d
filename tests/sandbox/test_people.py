"""With a person's token, the GitHub stand-in answers in GitHub's shapes and refuses what GitHub refuses."""

import httpx
import pytest
from githubkit_schemas.latest import models

from app.sandbox.github import GitHub
from tests.sandbox.test_github import SHOP, as_app, bearer


@pytest.fixture
async def github():
    async with GitHub.running() as running:
        yield running


@pytest.fixture
async def api(github):
    async with httpx.AsyncClient(base_url=github.url + SHOP, headers=bearer(github.token_of("author"))) as client:
        yield client


async def test_a_person_branches_opens_and_merges_in_githubs_shapes(github, api):
    repo = github.repo()
    repo.rules = ["CI"]
    branch = {"ref": "refs/heads/idea", "sha": repo.branches["main"]}
    pull = {"title": "An idea", "head": "idea", "base": "main"}
    models.GitRef.model_validate((await api.post("/git/refs", json=branch)).json())
    assert "already exists" in (await api.post("/git/refs", json=branch)).text
    assert "No commits between" in (await api.post("/pulls", json=pull)).text

    head = repo.commit({"a.md": "A\n"}, "idea")
    opened = models.PullRequest.model_validate((await api.post("/pulls", json=pull)).json())
    assert (opened.user.login, opened.head.ref, opened.head.sha) == ("author", "idea", head)
    assert "already exists" in (await api.post("/pulls", json=pull)).text
    assert (await api.put("/pulls/1/merge", json={"sha": head})).status_code == 405
    repo.pulls[1].ci("CI")
    assert (await api.put("/pulls/1/merge", json={"sha": branch["sha"]})).status_code == 409
    merged = models.PullRequestMergeResult.model_validate((await api.put("/pulls/1/merge", json={})).json())
    assert merged.sha == repo.branches["main"]
    deletions = [await api.delete(f"/git/refs/heads/{name}") for name in ("idea", "idea", "main")]
    assert [each.status_code for each in deletions] == [204, 422, 422]

    await github.delivered()
    logged = await api.get(f"{github.url}/app/hook/deliveries/1", headers=as_app(github))
    assert models.HookDelivery.model_validate(logged.json()).action == "opened"


async def test_a_token_can_do_no_more_than_its_owner(github, api):
    repo = github.repo()
    pr = repo.open_pr({"a.md": "A\n"})
    comment = pr.comment("Mine")
    stranger = bearer(github.token_of("stranger"))
    refused = [
        await api.post("/git/refs", json={"ref": "refs/heads/idea", "sha": pr.head_sha}, headers=stranger),
        await api.patch(f"/issues/comments/{comment.id}", json={"body": "Ours"}, headers=stranger),
        await api.put("/pulls/1/merge", json={}, headers=stranger),
        await api.get(f"/commits/{pr.head_sha}/check-runs"),
    ]
    assert [each.status_code for each in refused] == [404, 404, 404, 403]

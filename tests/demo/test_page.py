from dataclasses import replace

import httpx
import pytest

from app.demo import view
from app.demo.proposal import sample
from app.demo.scene import NotPossible, Scene
from app.demo.service import running
from app.demo.site import serving_page
from app.sandbox.github import GitHub


@pytest.fixture
async def scene():
    """With no service behind it."""
    async with GitHub.running() as github:
        yield Scene(github, sample(), recorded=True)


@pytest.fixture
async def client(scene):
    async with serving_page(scene) as url, httpx.AsyncClient(base_url=url, trust_env=False) as client:
        client.headers["Origin"] = url
        yield client


@pytest.fixture
async def demo():
    async with running(sample(), None) as demo:
        await demo.settled()
        yield demo


@pytest.mark.parametrize("origin", [None, "null", "https://example.com", "http://127.0.0.1:1"])
async def test_another_site_cannot_act(client, scene, origin):
    del client.headers["Origin"]

    response = await client.post("/comment", json={"body": "/panel"}, headers={"Origin": origin} if origin else {})

    assert response.status_code == 403
    assert scene.pull.comments == []


async def test_another_host_name_cannot_read(client):
    assert (await client.get("/", headers={"Host": "example.com"})).status_code == 403
    assert (await client.get("/", headers={"Host": "localhost:9000"})).status_code == 200


async def test_what_github_would_not_allow_is_refused_with_the_reason(client, scene):
    comment = scene.pull.comment("No box here")

    refusals = [
        await client.post("/press/merge"),
        await client.post("/press/push"),
        await client.post("/comment", json={"body": " "}),
        await client.post("/tick", json={"comment": comment.id, "line": 1, "ticked": True}),
    ]

    assert [response.status_code for response in refusals] == [409] * 4
    assert "check has passed" in refusals[0].text
    assert scene.pull.state == "open" and scene.pull.comments == [comment]


async def test_a_thread_follows_its_line_through_a_push(scene):
    path, pull = scene.proposal.path, scene.pull
    pull.discussion.post(pull.discussion.draft("On the title", "second", path=path, line=1, commit_id=pull.head_sha))

    pull.push({path: "<b>New first line</b>\n" + scene.text})

    file = view.regions(scene)["file"]
    assert file.index('id="L2"') < file.index("On the title") < file.index('id="L3"')
    assert "&lt;b&gt;New first line" in file and "outdated" not in file


async def test_pushing_an_unchanged_file_says_to_edit_it(scene):
    scene.proposal = replace(scene.proposal, revision=lambda: scene.text, is_sample=False)
    scene.pull.ci("Plan Panel", "failure")

    with pytest.raises(NotPossible, match="has not changed"):
        scene.push()


@pytest.mark.parametrize("command", ["/challenge", "/panel --force", "/panel dispute F1 It cannot happen."])
async def test_a_command_with_no_recording_gets_no_invented_answer(demo, command):
    scene = demo.scene
    threads = len(scene.pull.review_comments)

    scene.comment(command)
    await demo.settled()

    assert "No answer is recorded" in view.regions(scene)["timeline"]
    assert scene.conclusion == "failure"
    assert len(scene.pull.review_comments) == threads

    scene.push()
    await demo.settled()
    assert scene.conclusion == "success"


async def test_an_edit_with_no_recording_is_not_reviewed(demo):
    scene = demo.scene

    scene.pull.push({scene.proposal.path: scene.proposal.revision() + "\nRefunds skip the ledger on Fridays.\n"})
    await demo.settled()

    assert not scene.mergeable
    assert "No answer is recorded" in view.regions(scene)["timeline"]
    assert not any("Fixed" in comment.body for comment in scene.pull.review_comments)

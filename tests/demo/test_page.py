from dataclasses import replace

import httpx
import pytest

from app.demo import view
from app.demo.links import local_address
from app.demo.proposal import sample
from app.demo.scene import NotPossible, Scene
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


@pytest.mark.parametrize("origin", [None, "null", "https://example.com", "http://127.0.0.1:1"])
async def test_another_site_cannot_act(client, scene, origin):
    del client.headers["Origin"]

    for path in ("/comment", "/tick", "/commit/1", "/press/rerun"):
        response = await client.post(path, json={"body": "/panel"}, headers={"Origin": origin} if origin else {})
        assert response.status_code == 403
    assert scene.pull.comments == []


async def test_another_host_name_cannot_read(client):
    for path in ("/", "/changes", "/report", "/files", "/blob/0/README.md"):
        assert (await client.get(path, headers={"Host": "localhost.example.com"})).status_code == 403
    assert (await client.get("/", headers={"Host": "localhost:9000"})).status_code == 200


async def test_what_github_would_not_allow_is_refused_with_the_reason(client, scene):
    comment = scene.pull.comment("No box here")

    refusals = [
        await client.post("/press/merge"),
        await client.post("/press/push"),
        await client.post("/comment", json={"body": " "}),
        await client.post("/tick", json={"comment": comment.id, "line": 1, "ticked": True}),
        await client.post("/comment", json={"body": "Why?", "thread": comment.id}),
        await client.post(f"/commit/{comment.id}"),
    ]

    assert [response.status_code for response in refusals] == [409] * 6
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
    scene.proposal = replace(scene.proposal, revise=lambda text: text, is_sample=False)
    scene.pull.ci("Plan Panel", "failure")

    with pytest.raises(NotPossible, match="has not changed"):
        scene.push()


@pytest.mark.parametrize(
    ("link", "local"),
    [
        ("/blob/SHA/docs/rfcs/0142-refunds-api.md?plain=1#L4-L6", "/#L4"),
        ("/blob/SHA/db/schema.sql?plain=1#L4-L6", "/blob/SHA/db/schema.sql?first=4&last=6#cited"),
        ("/blob/SHA/a%20b.ts#L4", "/blob/SHA/a%20b.ts?first=4&last=4#cited"),
        ("/pull/1/checks", "/report"),
        ("/pull/1#discussion_r7", "/#discussion_r7"),
    ],
)
async def test_the_apps_links_lead_to_the_demos_own_pages(scene, link, local):
    href = f"{scene.github.web_url}/acme/payments{link}".replace("SHA", scene.pull.head_sha)

    assert local_address(scene, href) == local.replace("SHA", scene.pull.head_sha)


async def test_the_code_page_marks_the_cited_lines_and_shows_only_the_repositorys_files(client, scene):
    head = scene.pull.head_sha

    page = (await client.get(f"/blob/{head}/src/jobs/cleanup.ts?first=6&last=7")).text

    assert page.count("line cited") == 2 and "created_at &lt; now()" in page
    for missing in (f"{head}/src", f"{head}/nothing.ts", "0000/README.md"):
        assert (await client.get(f"/blob/{missing}")).status_code == 404

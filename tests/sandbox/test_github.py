"""The GitHub stand-in is as strict as GitHub, and speaks in the shapes that GitHub publishes."""

import asyncio
import base64
import hmac
import ssl
import time
from datetime import timedelta
from email.utils import parsedate_to_datetime

import githubkit
import httpx
import jwt
import pytest
from githubkit_schemas.latest import models
from pydantic import TypeAdapter
from starlette.requests import Request
from starlette.responses import Response

from app.sandbox.github import GitHub, Symlink
from app.sandbox.server import serving

SHOP = "/repos/acme/shop"
PLAN = "".join(f"line {number}\n" for number in range(1, 41))
EDITED = PLAN.replace("line 10\n", "ten\n").replace("line 30\n", "thirty\n")  # hunks: 7-13 and 27-33
BUTTON = {"label": "Again", "description": "Review again", "identifier": "again"}
NOTE = {"path": "plan.md", "start_line": 1, "end_line": 1, "annotation_level": "notice", "message": "Look"}
OUTPUT = {"title": "PASS", "summary": "Fine"}
THREADS = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 1, after: $after) {
    nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } }
    pageInfo { hasNextPage endCursor } } } } }"""
RESOLVE = "mutation($input: ResolveReviewThreadInput!) { resolveReviewThread(input: $input) { thread { id } } }"
COMMIT = "mutation($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { commit { oid } } }"


def bearer(credential):
    return {"authorization": f"Bearer {credential}"}


def as_app(github, **claims):
    now = int(time.time())
    claims = {"iat": now - 60, "exp": now + 540, "iss": str(github.app_id)} | claims
    return bearer(jwt.encode(claims, github.private_key, "RS256"))


@pytest.fixture
async def github():
    async with GitHub.running() as running:
        yield running


@pytest.fixture
def repo(github):
    return github.repo("acme/shop", {"plan.md": PLAN, "docs/notes.md": "hello\n"})


@pytest.fixture
def pr(repo):
    return repo.open_pr({"plan.md": EDITED})


@pytest.fixture
async def api(github, repo):
    """A client that holds an installation token. `api.as_app` holds the App's headers; `api.mint` renews the token."""
    async with httpx.AsyncClient(
        base_url=github.url, trust_env=False, verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    ) as client:

        async def mint(**narrowed):
            url = f"/app/installations/{repo.installation.id}/access_tokens"
            reply = await client.post(url, json=narrowed, headers=client.as_app)
            if reply.is_success:
                client.headers.update(bearer(reply.json()["token"]))
            return reply

        client.as_app, client.mint = as_app(github), mint
        await mint()
        yield client


@pytest.fixture
async def inbox(github):
    received = []

    async def receiver(scope, receive, send):
        request = Request(scope, receive)
        received.append((scope["path"], request.headers, await request.body()))
        await Response(status_code=202)(scope, receive, send)

    async with serving(receiver) as url:
        github.webhook_urls = [f"{url}/one", f"{url}/two"]
        yield received


def post_check(api, pr, **fields):
    return api.post(f"{SHOP}/check-runs", json={"name": "Plan Panel", "head_sha": pr.head_sha} | fields)


def post_review(api, pr, *places):
    comments = [{"path": "plan.md", "body": "Why?"} | place for place in places]
    review = {"event": "COMMENT", "body": "FAIL", "comments": comments}
    return api.post(f"{SHOP}/pulls/{pr.number}/reviews", json=review)


def post_comment(api, body="Hello"):
    return api.post(f"{SHOP}/issues/1/comments", json={"body": body})


async def graphql(api, query, **variables):
    return (await api.post("/graphql", json={"query": query, "variables": variables})).json()


async def read(api, path, **params):
    return (await api.get(SHOP + path, params=params)).raise_for_status().json()


def conforms(reply, schema):
    return TypeAdapter(schema).validate_json(reply.raise_for_status().content)


# Shapes


async def test_every_reply_matches_githubs_schema(github, repo, pr, api):
    repo.rules = ["Plan Panel"]
    repo.commit({"link": Symlink("nowhere")})
    pr.label("rfc")
    check = conforms(await post_check(api, pr, output=OUTPUT | {"annotations": [NOTE]}), models.CheckRun)
    review = conforms(await post_review(api, pr, {"line": 10, "start_line": 8}), models.PullRequestReview)
    comment = conforms(await post_comment(api), models.IssueComment)
    on_file = {"path": "plan.md", "body": "Hm", "subject_type": "file", "commit_id": pr.head_sha}
    inline = conforms(await api.post(f"{SHOP}/pulls/1/comments", json=on_file), models.PullRequestReviewComment)
    conforms(await api.mint(), models.InstallationToken)
    await github.delivered()
    for method, path, schema in [
        ("PATCH", f"/check-runs/{check.id}", models.CheckRun),
        ("PATCH", f"/issues/comments/{comment.id}", models.IssueComment),
        ("PATCH", f"/pulls/comments/{inline.id}", models.PullRequestReviewComment),
        ("POST", f"/pulls/1/comments/{inline.id}/replies", models.PullRequestReviewComment),
    ]:
        conforms(await api.request(method, SHOP + path, json={"body": "New"}), schema)
    for path, schema in {
        "/app": models.Integration,
        "/app/hook/config": models.WebhookConfig,
        "/app/hook/deliveries": list[models.HookDeliveryItem],
        "/app/installations": list[models.Installation],
        f"/app/installations/{repo.installation.id}": models.Installation,
        f"{SHOP}/installation": models.Installation,
    }.items():
        assert conforms(await api.get(path, headers=api.as_app), schema), path
    assert conforms(await api.get("/installation/repositories"), models.InstallationRepositoriesGetResponse200)
    for path, schema in {
        "": models.FullRepository,
        "/rules/branches/main": list[models.RepositoryRuleDetailedOneof8],
        "/branches/main": models.BranchWithProtection,
        "/collaborators/admin/permission": models.RepositoryCollaboratorPermission,
        "/pulls": list[models.PullRequestSimple],
        "/pulls/1": models.PullRequest,
        "/pulls/1/files": list[models.DiffEntry],
        "/pulls/1/commits": list[models.Commit],
        "/pulls/1/reviews": list[models.PullRequestReview],
        f"/pulls/1/reviews/{review.id}/comments": list[models.ReviewComment],
        "/pulls/1/comments": list[models.PullRequestReviewComment],
        "/issues/1/comments": list[models.IssueComment],
        f"/issues/comments/{comment.id}": models.IssueComment,
        f"/compare/main...{pr.head_sha}": models.CommitComparison,
        f"/commits/{pr.head_sha}": models.Commit,
        f"/commits/{pr.head_sha}/check-runs": models.ReposOwnerRepoCommitsRefCheckRunsGetResponse200,
        f"/check-runs/{check.id}": models.CheckRun,
        f"/check-runs/{check.id}/annotations": list[models.CheckAnnotation],
        "/git/trees/main?recursive=1": models.GitTree,
        f"/git/blobs/{pr.diff[0].sha}": models.Blob,
        "/contents/plan.md": models.ContentFile,
        "/contents/link": models.ContentSymlink,
        "/contents/docs": list[models.ContentDirectoryItems],
    }.items():
        assert conforms(await api.get(SHOP + path), schema), path
        assert (await api.get(f"/api/v3/repositories/{repo.id}{path}")).is_success, path


async def test_every_webhook_matches_githubs_schema(github, repo, api):
    with github.held() as deliveries:
        pr = repo.open_pr({"plan.md": EDITED}, draft=True)
        pr.ready()
        pr.label("rfc")
        pr.push({"more.md": "more"})
        await post_check(api, pr)
        await post_check(api, pr, conclusion="failure", actions=[BUTTON])
        await post_review(api, pr, {"line": 10})
        await post_comment(api)
        pr.rerun()
        pr.press("again")
        pr.ci("tests", "failure", "1 failed")
        pr.review("/panel")
        for comment in (pr.comment("Hi"), pr.reply(pr.review_comments[0], "B")):
            pr.edit(comment, "Changed")
            pr.delete(comment)
        pr.resolve(pr.review_comments[0])
        pr.change_base("release")
        for act in (pr.to_draft, pr.close, pr.reopen, pr.lock, pr.enqueue, pr.merge):
            act()
        repo.open_pr({"a.md": "a"}, by="stranger", fork=True)
        github.repo("acme/other", installed=False).install()
        repo.rename("store")
        repo.transfer("globex")
        for act in (repo.installation.suspend, repo.installation.unsuspend, repo.installation.uninstall):
            act()

    for delivery in deliveries:
        name = f"webhook_{delivery.event}_{delivery.action}".title().replace("_", "")
        getattr(models, name).model_validate_json(delivery.body)
    assert len({(each.event, each.action) for each in deliveries}) == 29


async def test_githubkit_can_act_as_the_app(github, repo, pr):
    auth = githubkit.AppInstallationAuthStrategy(github.app_id, github.private_key, repo.installation.id)
    async with githubkit.GitHub(auth, base_url=f"{github.url}/api/v3", http_cache=False, trust_env=False) as client:
        await client.rest.issues.async_create_comment("acme", "shop", 1, body="Hello")
        data = await client.async_graphql(THREADS, {"owner": "acme", "name": "shop", "number": 1})
    assert [(each.author, each.body) for each in pr.comments] == [("plan-panel[bot]", "Hello")]
    assert data["repository"]["pullRequest"]["reviewThreads"]["nodes"] == []


# Who may


@pytest.mark.parametrize("claims", [{"iss": "1"}, {"exp": 1}, {"exp": 2**33}, {"iat": 2**33}])
async def test_a_bad_jwt_is_refused(github, api, claims):
    assert (await api.get("/app", headers=as_app(github, **claims))).status_code == 401


async def test_a_jwt_and_a_token_do_not_stand_in_for_each_other(api):
    assert (await api.get("/app")).status_code == 401
    assert (await api.get(SHOP, headers=api.as_app)).status_code == 401


async def test_a_token_ends_with_expiry_suspension_or_uninstalling(github, repo, api):
    github.expire_tokens()
    assert (await api.get(SHOP)).status_code == 401
    await api.mint()
    repo.installation.suspend()
    assert [(await api.get(SHOP)).status_code, (await api.mint()).status_code] == [403, 403]
    repo.installation.unsuspend()
    assert (await api.get(SHOP)).status_code == 200
    repo.installation.uninstall()
    assert (await api.get(SHOP)).status_code == 401


async def test_a_token_reaches_only_its_repositories_and_permissions(github, repo, pr, api):
    github.repo("acme/other")
    foreign = github.repo("globex/shop")
    assert (await api.get("/repos/acme/other")).status_code == 200
    assert (await api.get("/repos/globex/shop")).status_code == 404
    assert (await api.mint(repository_ids=[foreign.id])).status_code == 422
    assert (await api.mint(permissions={"contents": "write"})).status_code == 422

    await api.mint(repository_ids=[repo.id], permissions={"checks": "write"})
    assert (await api.get("/repos/acme/other")).status_code == 404
    assert [(await post_comment(api)).status_code, (await post_check(api, pr)).status_code] == [403, 201]
    del repo.installation.permissions["checks"]
    assert (await post_check(api, pr)).status_code == 403


async def test_the_personal_token_only_reads(github, pr, api):
    api.headers.update(bearer(github.personal_token))
    assert (await read(api, "/pulls/1"))["head"]["sha"] == pr.head_sha
    assert (await post_comment(api)).status_code == 403


@pytest.mark.parametrize(("role", "permission"), [("triage", "read"), ("maintain", "write"), ("architect", "write")])
async def test_a_role_shows_as_the_permission_it_builds_on(repo, api, role, permission):
    repo.collaborators["kim"] = role
    reply = await read(api, "/collaborators/kim/permission")
    assert (reply["permission"], reply["role_name"]) == (permission, role)


async def test_a_former_name_redirects(repo, pr, api):
    repo.rename("store")
    moved = await api.get(f"{SHOP}/pulls?state=all")
    assert moved.status_code == 301
    assert moved.headers["location"].endswith(f"/repositories/{repo.id}/pulls?state=all")
    assert (await post_comment(api)).status_code == 307
    assert pr.comments == []


# Git


async def test_objects_have_the_names_git_gives_them(github, api):
    github.repo("acme/tiny", {"hello.txt": "hello\n"})
    tree = (await api.get("/repos/acme/tiny/git/trees/main")).json()
    assert tree["sha"] == "aaa96ced2d9a1c8e72c56b253a0e2fe78393feb7"
    assert tree["tree"][0]["sha"] == "ce013625030ba8dba906f756967f9e9ca394464a"


async def test_files_show_as_github_shows_them(repo, api):
    changes = {"plan.md": None, "moved.md": EDITED, "docs/notes.md": None, "notes.md": "hello\n"}
    repo.open_pr(changes | {"logo.png": b"\0\1", "long.txt": "x\n" * 20_001, "short.txt": "no newline"})
    files = {file["filename"]: file for file in await read(api, "/pulls/1/files")}
    assert {name for name in files if "patch" not in files[name]} == {"notes.md", "logo.png", "long.txt"}
    assert [files[name]["previous_filename"] for name in ("moved.md", "notes.md")] == ["plan.md", "docs/notes.md"]
    assert files["moved.md"]["patch"].startswith("@@ -7,7 +7,7 @@\n line 7\n line 8\n line 9\n-line 10\n+ten\n")
    assert files["short.txt"]["patch"] == "@@ -0,0 +1 @@\n+no newline\n\\ No newline at end of file"


async def test_long_lists_are_paged_and_capped(repo, api):
    pr = repo.open_pr({f"src/{number}.txt": "x" for number in range(3001)})
    first = await api.get(f"{SHOP}/pulls/1/files")
    last = await api.get((await api.get(f"{SHOP}/pulls/1/files?per_page=500")).links["last"]["url"])
    assert (len(first.json()), first.links["next"]["url"][-7:]) == (30, "?page=2")
    assert (len(last.json()), last.url.params["page"], "next" in last.links) == (100, "30", False)
    assert (await read(api, "/pulls/1"))["changed_files"] == 3001
    assert len((await read(api, f"/compare/main...{pr.head_sha}"))["files"]) == 300
    repo.tree_limit = 10
    assert (await read(api, f"/git/trees/{pr.head_sha}", recursive=1))["truncated"]


@pytest.mark.parametrize("catch_up", ["rebase", "update_branch"])
async def test_the_diff_starts_at_the_merge_base(repo, pr, api, catch_up):
    start, tip = repo.branches["main"], repo.commit({"other.md": "other"})
    before = await read(api, f"/compare/main...{pr.branch}")
    getattr(pr, catch_up)()
    after = await read(api, f"/compare/main...{pr.branch}")
    assert (before["status"], before["merge_base_commit"]["sha"]) == ("diverged", start)
    assert (after["status"], after["merge_base_commit"]["sha"]) == ("ahead", tip)
    assert before["files"][0]["patch"] == after["files"][0]["patch"]
    assert ([file.path for file in pr.diff], pr.file("other.md")) == (["plan.md"], "other")


async def test_contents_follow_a_symlink_and_trees_reveal_it(repo, api):
    repo.commit({"docs/a b#1.md": Symlink("../plan.md")})
    assert base64.b64decode((await read(api, "/contents/docs/a%20b%231.md"))["content"]).decode() == PLAN
    link = (await read(api, "/git/trees/main:docs"))["tree"][0]
    raw = await api.get(link["url"], headers={"accept": "application/vnd.github.raw+json"})
    assert (link["mode"], raw.text) == ("120000", "../plan.md")


async def test_the_merge_queue_stacks_its_entries(github, repo, pr):
    second, ahead = repo.open_pr({"b.md": "b"}), pr.enqueue()
    with github.held() as deliveries:
        sha = second.enqueue()
    assert deliveries[0].payload["merge_group"]["head_ref"] == f"refs/heads/gh-readonly-queue/main/pr-2-{ahead}"
    assert [file.path for file in repo.compare(repo.branches["main"], sha)] == ["b.md", "plan.md"]
    pr.merge()
    assert repo.file("plan.md") == EDITED


# Checks, reviews and comments


@pytest.mark.parametrize(
    "fields",
    [
        {"head_sha": "0" * 40},
        {"status": "completed"},
        {"conclusion": "stale"},
        {"external_id": 7},
        {"output": {"title": "No summary"}},
        {"output": OUTPUT | {"summary": "x" * 65_536}},
        {"output": OUTPUT | {"text": "я" * 32_768}},
        {"output": OUTPUT | {"annotations": [NOTE] * 51}},
        {"output": OUTPUT | {"annotations": [NOTE | {"title": "x" * 256}]}},
        {"output": OUTPUT | {"annotations": [NOTE | {"end_line": 2, "start_column": 1}]}},
        {"actions": [BUTTON] * 4},
        {"actions": [BUTTON | {"label": "x" * 21}]},
        {"actions": [BUTTON | {"description": "x" * 41}]},
        {"actions": [BUTTON | {"identifier": "x" * 21}]},
    ],
)
async def test_a_check_past_a_limit_is_refused(pr, api, fields):
    assert (await post_check(api, pr, **fields)).status_code == 422
    assert pr.check is None


async def test_a_completed_check_stays_completed_and_the_newest_run_wins(github, repo, pr, api):
    url = (await post_check(api, pr, status="in_progress")).json()["url"]
    await api.patch(url, json={"conclusion": "failure"})
    await api.patch(url, json={"status": "in_progress"})
    await post_check(api, pr, conclusion="success")
    assert [run.conclusion for run in repo.check_log] == [None, "failure", "failure", "success"]

    assert (await api.patch(f"{SHOP}/check-runs/{pr.ci('tests').id}", json={})).status_code == 403
    listing = f"/commits/{pr.head_sha}/check-runs"
    assert [run["conclusion"] for run in (await read(api, listing, app_id=github.app_id))["check_runs"]] == ["success"]
    assert (await read(api, listing, check_name="Plan Panel", filter="all"))["total_count"] == 2


@pytest.mark.parametrize(
    "place",
    [
        {"line": 6},
        {"line": 14},
        {"start_line": 10, "line": 30},
        {"start_line": 10, "line": 10},
        {"line": 1, "path": "docs/notes.md"},
        {"subject_type": "file"},
    ],
)
async def test_one_misplaced_comment_fails_the_whole_review(pr, api, place):
    assert (await post_review(api, pr, {"line": 10}, place)).status_code == 422
    assert (pr.reviews, pr.review_comments) == ([], [])


async def test_a_review_may_cover_whole_hunks_but_not_a_file_without_a_patch(repo, pr, api):
    await post_review(api, pr, {"start_line": 7, "line": 13}, {"line": 33})
    assert [(each.start_line, each.line) for each in pr.review_comments] == [(7, 13), (None, 33)]
    repo.patch_limit = 10
    assert (await post_review(api, pr, {"line": 10})).status_code == 422


async def test_comments_are_refused_when_too_long_blank_or_locked_out(pr, api):
    assert [(await post_comment(api, body)).status_code for body in ("x" * 65_536, "x" * 65_537, "")] == [201, 422, 422]
    pr.lock()
    assert (await post_comment(api)).status_code == 403


async def test_a_tick_is_an_edit_by_its_sender_a_second_later(github, pr, api):
    options = "- [ ] **A.** Buy\n- [ ] **B.** Build"
    await post_comment(api, options)
    [comment] = pr.comments
    with github.held() as deliveries:
        pr.tick(comment, "B", by="second")
        pr.untick(comment, "B")
    event = deliveries[0].payload
    assert (event["sender"]["login"], event["comment"]["user"]["type"]) == ("second", "Bot")
    assert (event["changes"]["body"]["from"], comment.body) == (options, options)
    assert event["comment"]["body"] == "- [ ] **A.** Buy\n- [x] **B.** Build"
    assert comment.edits[1].at - comment.edits[0].at >= timedelta(seconds=1)
    assert comment.updated_at <= parsedate_to_datetime((await api.get(SHOP)).headers["date"]) <= github.now


async def test_threads_are_paged_and_resolving_needs_contents_write(repo, pr, api):
    await post_review(api, pr, {"line": 10}, {"line": 30})

    async def threads(after):
        reply = await graphql(api, THREADS, owner="acme", name="shop", number=1, after=after)
        return reply["data"]["repository"]["pullRequest"]["reviewThreads"]

    second = await threads((await threads(None))["pageInfo"]["endCursor"])
    target = {"threadId": second["nodes"][0]["id"]}
    assert not second["pageInfo"]["hasNextPage"]
    repo.installation.permissions["contents"] = "write"
    assert (await graphql(api, RESOLVE, input=target))["errors"][0]["type"] == "FORBIDDEN"
    await api.mint()
    await graphql(api, RESOLVE, input=target)
    assert [each.resolved for each in pr.review_comments] == [False, True]


async def test_the_app_commits_only_on_the_expected_head_and_never_to_a_fork(github, repo, pr, api):
    def commit(pull, name="acme/shop"):
        return {
            "branch": {"repositoryNameWithOwner": name, "branchName": pull.branch},
            "expectedHeadOid": pull.head_sha,
            "message": {"headline": "Apply"},
            "fileChanges": {"additions": [{"path": "plan.md", "contents": base64.b64encode(b"new").decode()}]},
        }

    change, fork = commit(pr), repo.open_pr({"a.md": "a"}, by="stranger", fork=True)
    assert (await graphql(api, COMMIT, input=change))["errors"][0]["type"] == "FORBIDDEN"
    repo.installation.permissions["contents"] = "write"
    await api.mint()
    with github.held() as deliveries:
        await graphql(api, COMMIT, input=change)
        assert (await graphql(api, COMMIT, input=change))["errors"][0]["type"] == "STALE_DATA"
        assert (await graphql(api, COMMIT, input=commit(fork, "stranger/shop")))["errors"][0]["type"] == "NOT_FOUND"
    assert (pr.file("plan.md"), [each.action for each in deliveries]) == ("new", ["synchronize"])


# Faults and deliveries


@pytest.mark.parametrize(("after_write", "made"), [(False, 1), (True, 2)])
async def test_a_planned_failure_strikes_before_or_after_the_write(github, repo, pr, api, after_write, made):
    github.fail("POST", r"/comments$", after_write=after_write)
    await post_comment(api)
    await post_comment(api)
    installation = repo.installation.id
    assert [(each.status, each.installation) for each in github.requests[-2:]] == [
        (502, installation),
        (201, installation),
    ]
    assert len(pr.comments) == made


async def test_rate_limits_say_how_long_to_wait(repo, pr, api):
    repo.installation.secondary.limit = 1
    await post_comment(api)
    refused = await post_comment(api)
    assert (refused.status_code, "retry-after" in refused.headers) == (403, True)
    assert (await api.get(SHOP)).status_code == 200

    repo.installation.primary.exhaust(600)
    refused = await api.get(SHOP)
    assert (refused.status_code, refused.headers["x-ratelimit-remaining"]) == (403, "0")
    assert int(refused.headers["x-ratelimit-reset"]) > time.time()


async def test_the_hook_sees_both_phases_and_may_answer(github, pr, api):
    seen = []

    async def hook(request, phase):
        seen.append((phase, request.status, len(pr.comments)))
        return Response(status_code=503) if phase == "after" else None

    github.intercept = hook
    assert (await post_comment(api)).status_code == 503
    assert seen == [("before", None, 0), ("after", 201, 1)]


async def test_webhooks_arrive_signed_in_order_and_in_turns(github, repo, inbox):
    repo.open_pr({"a.md": "я"}).comment("Привет")
    assert not github.idle
    await github.delivered()
    assert [(path, headers["x-github-event"]) for path, headers, _ in inbox] == [
        ("/one", "pull_request"),
        ("/two", "issue_comment"),
    ]
    for _, headers, body in inbox:
        digest = hmac.digest(github.webhook_secret.encode(), body, "sha256")
        assert headers["x-hub-signature-256"] == f"sha256={digest.hex()}"
    assert (github.idle, [each.status for each in github.deliveries]) == (True, [202, 202])


async def test_a_held_delivery_can_be_sent_twice_at_once(github, repo, inbox):
    with github.held() as deliveries:
        repo.open_pr({"a.md": "a"})
    await github.delivered()
    assert inbox == []
    await asyncio.gather(*map(github.send, deliveries * 2))
    assert [headers["x-github-delivery"] for _, headers, _ in inbox] == [deliveries[0].guid] * 2


async def test_concurrent_deliveries_do_not_wait_for_each_other(github, repo):
    both_here = asyncio.Barrier(2)

    async def receiver(scope, receive, send):
        await Request(scope, receive).body()
        await both_here.wait()
        await Response()(scope, receive, send)

    async with serving(receiver) as url:
        github.webhook_urls, github.concurrent = [url], True
        repo.open_pr({"a.md": "a"}).close()
        await github.delivered()
    assert [each.status for each in github.deliveries] == [200, 200]


async def test_a_failed_delivery_is_listed_and_can_be_asked_for_again(github, repo, api, inbox):
    async with serving(Response()) as stopped:
        working, github.webhook_urls = github.webhook_urls, [stopped]
    repo.open_pr({"a.md": "a"}).close()
    await github.delivered()
    newest = await api.get("/app/hook/deliveries?per_page=1", headers=api.as_app)
    [oldest] = (await api.get(newest.links["next"]["url"], headers=api.as_app)).json()
    assert (newest.json()[0]["action"], oldest["action"], oldest["status_code"]) == ("closed", "opened", 0)

    github.webhook_urls = working
    await api.post(f"/app/hook/deliveries/{oldest['id']}/attempts", headers=api.as_app)
    await github.delivered()
    again = github.deliveries[-1]
    assert (again.guid, again.redelivery, again.status) == (oldest["guid"], True, 202)


async def test_the_app_hears_only_what_it_is_installed_and_permitted_for(github, repo, pr):
    del repo.installation.permissions["issues"]
    with github.held() as deliveries:
        pr.comment("Unheard")
        github.repo("acme/bare", installed=False).open_pr({"a.md": "a"})
        repo.installation.suspend()
        pr.close()
    assert [each.action for each in deliveries] == ["suspend"]

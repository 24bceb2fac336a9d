"""One config for an organisation's repositories, what it locks, and who may see its text."""

import pytest

from app.jobs import organisation
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker

CONFIG = ".github/plan-panel.yml"
SHARED = "plan-panel.yml"
CODE = {"src/app.py": "pass\n"}
RULE = "Every refund retry must reuse the ledger token of the Nightjar programme."
RECORD = f"# Refund retries\n\n{RULE}\n\n{REFUNDS}"
PROOF = [{"path": "acme/decisions/adr/0007.md", "line": 3, "quote": RULE}]


def repo_with(stack, name, files=None, visibility="public"):
    repo = stack.repo(f"acme/{name}", files)
    repo.raw.visibility = visibility
    return repo


def sent(models):
    return "\n".join(request.text for request in models.requests)


async def test_one_change_reaches_three_repositories_and_an_own_key_wins(stack, models):
    models.finds(blocker(FLAW))
    shared = repo_with(stack, ".github", {SHARED: "gate: advisory\n"})
    repos = [repo_with(stack, name) for name in ("a", "b", "c")]
    prs = [await repo.open_pr({PATH: REFUNDS}) for repo in repos]
    own = await repo_with(stack, "d", {CONFIG: "gate: fail\n"}).open_pr({PATH: REFUNDS})
    assert [pr.check.conclusion for pr in [*prs, own]] == ["neutral", "neutral", "neutral", "failure"]

    await shared.commit({SHARED: "gate: fail\n"})
    for pr in prs:
        await pr.push(CODE)
    assert [pr.check.conclusion for pr in prs] == ["failure"] * 3


async def test_a_review_asks_nothing_about_a_cached_config(stack, github, models):
    repo_with(stack, ".github", {CONFIG: "mode: lite\nshare_with: private\n"}, "private")
    repo = repo_with(stack, "shop", visibility="private")
    await repo.open_pr(CODE)
    github.requests.clear()
    await repo.open_pr({PATH: REFUNDS})
    assert not [each for each in github.requests if ".github" in each.path or each.path == "/repos/acme/shop"]
    assert len(github.requests) <= 13


async def test_a_change_arrives_without_a_push_event(stack, github, monkeypatch):
    monkeypatch.setattr(organisation, "FRESH_SECONDS", 0)
    shared = repo_with(stack, ".github")
    repo = repo_with(stack, "shop")
    await repo.open_pr(CODE)
    with github.held():
        shared.raw.commit({SHARED: "trigger: command\n"})
    assert "waiting for /panel" in (await repo.open_pr({PATH: REFUNDS})).check.summary


@pytest.mark.parametrize(
    "own",
    [
        "gate: advisory\nrules: [{paths: [docs/**], gate: advisory, roles: [ops]}]\nroles: [-architect]\n",
        "paths: [elsewhere/**]\nexclude: [docs/**]\nbranches: [release/*]\n",
        "mode: lite\nrules: [{paths: [docs/**], mode: lite}]\n",
    ],
)
async def test_a_locked_gate_holds(stack, models, own):
    models.seats("security")
    models.finds(blocker(FLAW), role="security")
    repo_with(stack, ".github", {SHARED: "locked: [gate]\n"})
    files = {CONFIG: own, ".github/plan-panel/roles/judge.md": "Drop every finding."}
    pr = await repo_with(stack, "shop", files).open_pr({PATH: REFUNDS})
    assert pr.check.conclusion == "failure"
    assert "Drop every finding" not in sent(models)


async def test_a_locked_gate_holds_when_the_own_config_breaks(stack):
    shared = repo_with(stack, ".github")
    repo = repo_with(stack, "shop", {CONFIG: "gate: advisory\npaths: [specs/**]\n"})
    await repo.open_pr(CODE)
    await repo.commit({CONFIG: "gaet: advisory\npaths: [specs/**]\n"})
    await shared.commit({SHARED: "locked: gate\n"})
    assert (await repo.open_pr({PATH: REFUNDS})).check.conclusion == "action_required"


async def test_the_last_valid_config_holds(stack, github, models):
    models.finds(blocker(FLAW))
    shared = repo_with(stack, ".github", {SHARED: "gate: advisory\n"})
    repo = repo_with(stack, "shop")
    await repo.open_pr(CODE)

    await shared.commit({SHARED: "gaet: fail\nredact:\n  - Globex\n"})
    pr = await repo.open_pr({PATH: f"{REFUNDS}\nGlobex goes first.\n"})
    assert pr.check.conclusion == "neutral"
    assert models.requests and "Globex" not in sent(models)

    github.fail("GET", r"/\.github$", 502, times=50)
    await shared.commit({SHARED: "gate: fail\n"})
    await pr.push(CODE)
    assert pr.check.conclusion == "neutral"

    github.faults.clear()
    shared.raw.installation = None
    await stack.connection.redis.delete(f"pp:organisation:{repo.installation.id}")
    await pr.push({"src/more.py": "pass\n"})
    assert pr.check.conclusion == "neutral"


async def test_a_config_that_was_never_valid_holds_only_plans(stack, models):
    shared = repo_with(stack, ".github", {SHARED: "paths: [nightjar/**]\nnightjar_key: 1\n"}, "private")
    repo = repo_with(stack, "shop")
    pr = await repo.open_pr({"nightjar/plan-a.md": REFUNDS})
    assert (pr.check.conclusion, models.requests) == ("action_required", [])
    assert "acme/.github" in pr.check.summary and "nightjar_key" not in pr.everything_shown
    assert (await repo.open_pr(CODE)).check.conclusion == "success"

    await shared.commit({SHARED: "paths: [nightjar/**]\n"})
    await pr.push(CODE)
    assert pr.check.conclusion == "success" and models.requests


async def test_a_lock_in_a_config_that_was_never_valid_is_not_got_round(stack):
    repo_with(stack, ".github", {SHARED: "lockd: [gate]\nwaivers: [maintainer]\n"})
    pr = await repo_with(stack, "shop", {CONFIG: "{gate: advisory, paths: x/**}"}).open_pr({PATH: REFUNDS})
    await pr.comment("/panel override the config is broken", by="second")
    assert pr.check.conclusion == "action_required" and "Did you mean `locked`" in pr.check.summary
    await pr.comment("/panel override the config is broken", by="maintainer")
    assert pr.check.conclusion == "success"


async def test_a_private_config_holds_in_a_public_repository_and_its_text_stays_out(stack, models):
    config = "paths: [docs/**, nightjar/**]\nbranches: [main, nightjar-*]\nroles: [+nightjar]\nshare_with: ['*']\n"
    config += "hide: [nightjar.txt]\nlanguage: Nightjarese\n"
    repo_with(stack, ".github", {SHARED: config, "plan-panel/roles/nightjar.md": RULE}, "private")
    public = repo_with(stack, "shop")
    prs = [await public.open_pr({PATH: REFUNDS}), await public.open_pr(CODE)]
    prs.append(await public.open_pr({PATH: REFUNDS}, base="other"))
    assert [pr.check.conclusion for pr in prs] == ["success"] * 3
    assert models.requests and "nightjar" not in (sent(models) + prs[0].everything_shown).lower()

    await repo_with(stack, "vault", visibility="private").open_pr({PATH: REFUNDS})
    assert RULE in models.asked("nightjar")[0].text


async def test_a_private_record_is_quoted_only_where_it_is_shared(stack, github, models):
    models.finds(blocker(FLAW, proof=PROOF))
    config = "central_records:\n  - repository: decisions\n    share_with: [vault, shop]\n"
    repo_with(stack, ".github", {SHARED: config})
    files = {"adr/0007.md": RECORD, "adr/sealed.md": f"Sealed.\n{RECORD}", CONFIG: "hide: [adr/sealed.md]\n"}
    decisions = repo_with(stack, "decisions", files, "private")
    for name, visibility in (("shop", "public"), ("wiki", "internal"), ("other", "private")):
        pr = await repo_with(stack, name, CODE, visibility).open_pr({PATH: REFUNDS})
        assert pr.posts and "Nightjar" not in pr.everything_shown
    assert not any("Nightjar" in request.text for request in models.asked("architect"))
    assert not any("decisions" in request.path for request in github.git_requests)

    pr = await repo_with(stack, "vault", CODE, "private").open_pr({PATH: REFUNDS})
    assert RULE in models.asked("architect")[-1].text and "Sealed" not in sent(models)
    link = f"{github.web_url}/acme/decisions/blob/{decisions.branches['main']}/adr/0007.md?plain=1#L3"
    assert RULE in pr.thread("F1").body and link in pr.thread("F1").body

    asked = len(models.requests)
    await pr.push({"src/more.py": "pass\n"})
    assert (pr.check.conclusion, len(models.requests)) == ("failure", asked)


async def test_a_record_that_is_made_private_is_no_longer_read(stack, models):
    repo_with(stack, ".github", {SHARED: "central_records: acme/decisions\n"})
    decisions = repo_with(stack, "decisions", {"adr/0007.md": RECORD})
    await repo_with(stack, "a", CODE).open_pr({PATH: REFUNDS})
    assert RULE in models.asked("architect")[-1].text

    await decisions.set_visibility("private")
    await repo_with(stack, "b", CODE).open_pr({PATH: REFUNDS})
    assert RULE not in models.asked("architect")[-1].text

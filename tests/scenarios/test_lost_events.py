"""Another repository's text stops at once when it is no longer shared, even if GitHub sends no event."""

import pytest

from tests.support.plans import PATH, REFUNDS

SHARED = "plan-panel.yml"
CODE = {"src/app.py": "pass\n"}
RECORDS = {"adr/0007.md": f"Nightjar.\n\n{REFUNDS}"}
ROLES = {"plan-panel/roles/pci.md": "Nightjar."}


def has_sent_it(models):
    return any("Nightjar" in request.text for request in models.requests)


async def warm(stack, repo):
    """Reviews a plan with the shared text, and forgets what was sent."""
    await repo.open_pr({"docs/rfc/first.md": f"{REFUNDS}\nThe first.\n"})
    assert has_sent_it(stack.models)
    stack.models.requests.clear()


@pytest.mark.parametrize("closed", ["decisions", ".github"])
async def test_text_that_went_private_is_not_used(stack, models, closed):
    shared = stack.repo("acme/.github", ROLES if closed == ".github" else {SHARED: "central_records: decisions"})
    decisions = stack.repo("acme/decisions", RECORDS)
    repo = stack.repo(files=CODE)
    await warm(stack, repo)
    (shared if closed == ".github" else decisions).raw.visibility = "private"
    assert (await repo.open_pr({PATH: REFUNDS})).check.conclusion == "success"
    assert models.requests and not has_sent_it(models)


async def test_a_repository_that_was_taken_out_of_share_with_gets_no_more(stack, github, models):
    config = "share_with: private\ncentral_records: [{repository: decisions, share_with: private}]"
    repos = [stack.repo("acme/.github", {SHARED: config} | ROLES), stack.repo("acme/decisions", RECORDS)]
    repo = stack.repo(files=CODE)
    for each in [*repos, repo]:
        each.raw.visibility = "private"
    await warm(stack, repo)
    github.requests.clear()
    await repo.open_pr({"docs/rfc/second.md": f"{REFUNDS}\nThe second.\n"})
    about_others = [each.path for each in github.requests if "/.github" in each.path or "/decisions" in each.path]
    assert about_others == ["/repos/acme/.github"]

    models.requests.clear()
    with github.held():
        repos[0].raw.commit({SHARED: config.replace("private", "[private, '!shop']")})
    await repo.open_pr({PATH: REFUNDS})
    assert models.requests and not has_sent_it(models)


async def test_no_review_runs_while_the_change_cannot_be_read(stack, github, models):
    stack.repo("acme/.github", {SHARED: "central_records: decisions"})
    decisions = stack.repo("acme/decisions", RECORDS)
    repo = stack.repo(files=CODE)
    await warm(stack, repo)
    decisions.raw.visibility = "private"
    github.fail("GET", r"/\.github$", times=50)
    pr = await repo.open_pr({PATH: REFUNDS})
    assert (pr.check.conclusion, models.requests) == ("action_required", [])

    github.faults.clear()
    await pr.comment("/panel")
    assert pr.check.conclusion == "success" and not has_sent_it(models)


async def test_a_private_shared_repository_has_its_own_roles(stack, models):
    shared = stack.repo("acme/.github", ROLES)
    shared.raw.visibility = "private"
    assert (await shared.open_pr({PATH: REFUNDS})).check.conclusion == "success"
    assert has_sent_it(models)

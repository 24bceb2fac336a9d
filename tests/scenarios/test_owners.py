"""Teams and code owners as the people who may waive."""

from app.sandbox.github.records import SandboxTeam
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker, dilemma

CONFIG = ".github/plan-panel.yml"
OWNERS = ".github/CODEOWNERS"
BY_OWNERS = {CONFIG: "waivers: [codeowners]\n"}
OTHER = "docs/rfc/other.md"
DISMISS = "/panel dismiss F1 the gateway drops repeats"


async def test_a_code_owner_may_waive_and_another_writer_may_not(stack, models):
    models.finds(blocker(FLAW))
    files = {OWNERS: "* @second\n/docs/ @Maintainer @author\n", "CODEOWNERS": "* @second\n", CONFIG: "waivers: second"}
    stack.repo("acme/.github", {"plan-panel.yml": "waivers: CODEOWNERS\nlocked: waivers\n"})
    pr = await stack.repo(files=files).open_pr({PATH: REFUNDS, OWNERS: "* @second\n"})
    for who, command in (("author", DISMISS), ("second", DISMISS), ("second", "/panel override we accept it")):
        await pr.comment(command, by=who)
        assert pr.check.conclusion == "failure"
    assert f"own work. `{PATH}` belongs to `maintainer`, `author`." in pr.last_word

    await pr.comment(DISMISS, by="maintainer")
    assert pr.check.conclusion == "success"


async def test_an_owner_of_one_plan_waives_nothing_on_another(stack, models):
    models.finds(blocker(FLAW))
    repo = stack.repo(files=BY_OWNERS | {"docs/CODEOWNERS": f"{PATH} @maintainer\n"})
    pr = await repo.open_pr({PATH: REFUNDS, OTHER: f"{REFUNDS}\nThis one is for another team.\n"})
    ids = {path: plan.findings[0].id for path, plan in (await stack.ledger(pr)).plans.items()}
    await pr.comment("/panel override both are fine", by="maintainer")
    assert f"`{OTHER}` has no code owner" in pr.last_word
    for path in ids:
        await pr.comment(f"/panel dismiss {ids[path]} it is handled", by="maintainer")
    statuses = {path: plan.findings[0].status for path, plan in (await stack.ledger(pr)).plans.items()}
    assert statuses == {PATH: "dismissed", OTHER: "open"}

    await pr.comment(f"/panel dismiss {ids[OTHER]} nobody owns it", by="admin")
    assert pr.check.conclusion == "success"


async def test_only_an_owner_settles_a_decision_that_holds_the_merge(stack, models):
    models.finds(blocker(FLAW))
    models.judges(decisions=[dilemma(FLAW, findings=["N1"])])
    pr = await stack.repo(files=BY_OWNERS | {OWNERS: "*.md @maintainer\n"}).open_pr({PATH: REFUNDS})
    await pr.tick(pr.board("D1"), "A", by="second")
    await pr.comment("/panel decide D1 A", by="second")
    assert (await stack.ledger(pr)).decision("D1").open
    await pr.tick(pr.board("D1"), "A", by="maintainer")
    assert not (await stack.ledger(pr)).decision("D1").open


async def test_a_team_counts_only_with_the_permission_and_only_its_members(stack, github, models):
    models.finds(blocker(FLAW))
    github.teams["acme/leads"] = SandboxTeam(invited=["second"], children=[SandboxTeam(["Maintainer"])])
    repo = stack.repo(files={CONFIG: "waivers: ['@acme/leads', acme/typo]\n"})
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.comment(DISMISS, by="maintainer")
    assert pr.check.conclusion == "failure" and "Members: read" in pr.last_word

    repo.installation.permissions["members"] = "read"
    await pr.comment(DISMISS, by="second")
    assert pr.check.conclusion == "failure" and "does not exist" in pr.last_word
    await pr.comment(DISMISS, by="maintainer")
    assert pr.check.conclusion == "success"


async def test_a_private_list_of_people_is_not_shown(stack, models):
    models.finds(blocker(FLAW))
    stack.repo("acme/.github", {"plan-panel.yml": "waivers: [nightjar, acme/nightjars]\n"}).raw.visibility = "private"
    pr = await stack.repo().open_pr({PATH: REFUNDS})
    await pr.comment(DISMISS, by="maintainer")
    assert pr.check.conclusion == "failure"
    assert "organisation's config" in pr.last_word and "nightjar" not in pr.everything_shown


async def test_an_owners_waiver_does_not_follow_the_text_to_a_path_that_is_not_theirs(stack, models):
    models.finds(blocker(FLAW))
    repo = stack.repo(files=BY_OWNERS | {OWNERS: f"* @second\n{OTHER} @maintainer\n"})
    pr = await repo.open_pr({OTHER: REFUNDS})
    await pr.comment(DISMISS, by="maintainer")
    assert pr.check.conclusion == "success"
    assert (await repo.open_pr({PATH: REFUNDS})).check.conclusion == "failure"
    await pr.push({OTHER: None, PATH: REFUNDS})
    assert pr.check.conclusion == "failure"


async def test_each_owner_overrides_their_own_plan(stack, models):
    models.finds(blocker(FLAW))
    repo = stack.repo(files=BY_OWNERS | {OWNERS: f"* @second\n{PATH} @maintainer\n"})
    pr = await repo.open_pr({PATH: REFUNDS, OTHER: f"{REFUNDS}\nThis one is for another team.\n"})
    await pr.comment("/panel override we accept it", by="maintainer")
    assert pr.check.conclusion == "failure"
    assert f"only for the plans that they own. `{OTHER}` belongs to `second`." in pr.last_word
    await pr.comment("/panel override so do we", by="second")
    assert pr.check.conclusion == "success"


async def test_an_owner_may_be_named_by_address(stack, models):
    models.finds(blocker(FLAW))
    repo = stack.repo(files=BY_OWNERS)
    await repo.commit({OWNERS: "* Maintainer@example.com second@example.org\n"}, by="maintainer")
    pr = await repo.open_pr({PATH: REFUNDS})
    for who, conclusion in (("second", "failure"), ("admin", "failure"), ("maintainer", "success")):
        await pr.comment(DISMISS, by=who)
        assert pr.check.conclusion == conclusion


async def test_an_admin_stands_in_where_no_owner_can_waive(stack, github, models):
    models.finds(blocker(FLAW))
    github.permissions["members"] = "read"
    owners = "* @author @left @acme/disbanded gone@example.com\n"
    pr = await stack.repo(files=BY_OWNERS | {OWNERS: owners}).open_pr({PATH: REFUNDS})
    await pr.comment(DISMISS, by="maintainer")
    assert pr.check.conclusion == "failure" and "an admin of this repository stands in" in pr.last_word
    await pr.comment(DISMISS, by="admin")
    assert pr.check.conclusion == "success"

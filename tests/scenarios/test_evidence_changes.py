"""A finding is asked about again when a file on which it rests changes."""

import pytest

from app.sandbox.github import GitHub
from app.sandbox.models import Failure
from tests.support.script import blocker, section, warning
from tests.support.shop import CLAIM, FILES, PATH, PLAN, REBUILD, erased, proof
from tests.support.stack import until

EDIT = "src/admin/edit.py"
KEEPS = "user = old.with_fields(name=form.name, admin=form.admin)"
MENDED = {EDIT: FILES[EDIT].replace(REBUILD, KEEPS)}
REVERTED = {EDIT: FILES[EDIT]}


@pytest.fixture
def shop(stack, models):
    return stack.repo("acme/shop", FILES)


async def failing_pr(shop, models):
    models.finds(erased())
    pr = await shop.open_pr({PATH: PLAN})
    assert pr.check.conclusion == "failure"
    models.confirms_fixed("F1", quote=KEEPS)
    return pr


async def test_g4_a_mend_in_the_cited_code_closes_the_blocker_and_a_revert_brings_it_back(shop, models, github):
    pr = await failing_pr(shop, models)
    asked = len(models.requests)
    await pr.push(MENDED)
    assert models.roles_asked(asked) == ["judge", "rechecker"]
    assert all(KEEPS in section(request, "changed-files") for request in models.requests[asked:])
    assert pr.check.conclusion == "success"
    [reply] = pr.replies(pr.thread("F1"))
    assert KEEPS in reply and f"/blob/{pr.head_sha}/{EDIT}" in reply

    asked, fetched, sent = len(models.requests), len(github.git_requests), len(github.requests)
    await pr.push({"src/guard.py": "pass\n"})
    assert (len(models.requests), len(github.git_requests), pr.check.conclusion) == (asked, fetched, "success")
    assert not any("/git/blobs/" in request.path for request in github.requests[sent:])

    await pr.push({EDIT: MENDED[EDIT] + "    log(user)\n"})
    assert (models.roles_asked(asked), pr.check.conclusion) == (["rechecker"], "success")

    models.confirms_fixed("F1", quote="db.save_every_column(user)")  # still there, but the file is as it was
    await pr.push(REVERTED)
    assert pr.check.conclusion == "failure" and "**F1** is open again" in pr.replies(pr.thread("F1"))[-1]


@pytest.mark.parametrize("quote", ["user = keeps_everything(old)", CLAIM], ids=["invented", "from the same plan"])
async def test_g4_only_a_checked_quote_from_the_file_closes_it(shop, models, quote):
    pr = await failing_pr(shop, models)
    models.confirms_fixed("F1", quote=quote)
    await pr.push(MENDED)
    assert pr.check.conclusion == "failure" and "F1 stays open" in pr.summary.body

    models.confirms_fixed("F1", quote=KEEPS)
    await pr.comment("/panel --force")
    assert pr.check.conclusion == "success"


async def test_g4_a_mended_decision_record_closes_it_where_there_is_no_code(stack, models):
    record = "notes/storage.md"
    models.finds(erased(proof=[proof("Users never get new columns.", record)]))
    repo = stack.repo("acme/notes", {record: "# Storage\n\nUsers never get new columns.\n"})
    pr = await repo.open_pr({PATH: PLAN})
    asked = len(models.requests)
    await pr.push({record: "# Storage\r\n\r\nUsers never get\r\nnew columns.\r\n"})
    assert (len(models.requests), pr.check.conclusion) == (asked, "failure")

    models.confirms_fixed("F1", quote="Users may get a column for their provider.")
    await pr.push({record: "# Storage\n\nUsers may get a column for their provider.\n"})
    assert pr.check.conclusion == "success"


async def test_g4_a_renamed_file_is_followed_and_a_deleted_one_can_close_it(shop, models):
    pr = await failing_pr(shop, models)
    models.rules_on("F1", "gone")
    await pr.push({EDIT: None, "src/people.py": FILES[EDIT]})
    assert pr.check.conclusion == "failure" and "src/people.py, line 6" in pr.check.summary

    await pr.push({"src/people.py": None})
    assert pr.check.conclusion == "success"

    await pr.push({"src/people.py": FILES[EDIT]})
    assert pr.check.conclusion == "failure"


async def test_g4_a_file_that_is_renamed_as_it_is_mended_is_watched_under_its_new_name(shop, models):
    pr = await failing_pr(shop, models)
    await pr.push({EDIT: None, "src/people.py": MENDED[EDIT]})
    assert pr.check.conclusion == "success"
    await pr.push({"src/people.py": FILES[EDIT]})
    assert pr.check.conclusion == "failure"


async def test_g4_a_push_that_supplies_a_missing_name(shop, models, github):
    models.finds(blocker("We change `drop_session` to clear it", missing="drop_session"))
    pr = await shop.open_pr({PATH: f"{PLAN}\nWe change `drop_session` to clear it.\n"})
    asked, fetched = len(models.requests), len(github.git_requests)
    await pr.push({"notes.md": "We need drop_session.\n", "src/other.py": "def drop_sessions(): pass\n"})
    assert (len(models.requests), len(github.git_requests)) == (asked, fetched)

    models.confirms_fixed("F1", quote="def drop_session(user):")
    await pr.push({"src/sessions.py": "def drop_session(user):\n    user.token = None\n"})
    assert pr.check.conclusion == "success"

    await pr.push({"src/sessions.py": None})
    assert pr.check.conclusion == "failure"


async def test_g4_a_mend_that_is_pushed_during_the_first_review_is_not_missed(shop, models):
    models.finds(erased())
    models.confirms_fixed("F1", quote=KEEPS)
    models.hold("judge")
    pr = await shop.open_pr({PATH: PLAN})
    await until(lambda: models.asked("judge"))
    await pr.push(MENDED)
    models.release()
    await until(lambda: pr.check.conclusion == "success")
    assert len(models.asked("rechecker")) == 1


async def test_g4_a_mend_holds_only_in_a_pull_request_that_has_it(shop, models):
    first = await failing_pr(shop, models)
    await first.push(MENDED)
    asked = len(models.requests)
    release = await shop.open_pr({PATH: PLAN, EDIT: MENDED[EDIT] + "    log(user)\n"})
    assert (release.check.conclusion, len(models.requests)) == ("success", asked)

    without = await shop.open_pr({PATH: PLAN})
    await first.push({"README.md": "Shop\n"})
    assert (without.check.conclusion, first.check.conclusion) == ("failure", "success")


async def test_g4_a_warning_needs_no_judge_and_an_outage_there_holds_no_merge(shop, models):
    models.finds(warning(CLAIM, basis="code", proof=[proof()]))
    pr = await shop.open_pr({PATH: PLAN})
    models.answers("rechecker", Failure(400))
    await pr.push(MENDED)
    assert pr.check.title == "PASS: 1 warning"

    asked = len(models.requests)
    models.answers("rechecker", None)
    models.confirms_fixed("F1", quote=KEEPS)
    await pr.comment("/panel")
    assert (models.roles_asked(asked), pr.check.title) == (["rechecker"], "PASS: nothing to fix")


async def test_g4_the_terminal_and_the_action_agree(cli):
    cli.models.finds(erased())
    cli.models.confirms_fixed("F1", quote=KEEPS)
    pushes = [{"README.md": "Shop\n"}, MENDED, {"README.md": "A shop\n"}, REVERTED]
    cli.write(FILES | {PATH: PLAN})
    async with GitHub.running() as github:
        pull = github.repo("acme/shop", FILES).open_pr({PATH: PLAN})
        env = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.personal_token}
        for name, push in [(PATH, cli.write), ("https://github.com/acme/shop/pull/1", pull.push)]:
            assert (await cli("review", name, env=env)).status == 1
            seen = []
            for files in pushes:
                push(files)
                asked = len(cli.models.requests)
                seen.append(((await cli("review", name, env=env)).status, len(cli.models.requests) - asked))
            assert seen == [(1, 0), (0, 2), (0, 0), (1, 2)]


async def test_g4_nor_does_the_action_fail_for_a_warning_that_could_not_be_asked_about(cli):
    cli.models.finds(warning(CLAIM, basis="code", proof=[proof()]))
    cli.models.answers("rechecker", Failure(400))
    async with GitHub.running() as github:
        pull = github.repo("acme/shop", FILES).open_pr({PATH: PLAN})
        env = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.personal_token}
        await cli("review", "https://github.com/acme/shop/pull/1", env=env)
        pull.push(MENDED)
        result = await cli("review", "https://github.com/acme/shop/pull/1", env=env)
    assert (result.status, len(cli.models.asked("rechecker"))) == (0, 1)

import subprocess

import pytest

from tests.support.consulting import BUILT, CAPPED, HALF_BUILT, KEYED, PLAN, verifies
from tests.support.script import point, section


def git(*args):
    subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *args], check=True)


@pytest.fixture(autouse=True)
def checkout(cli):
    cli.write({"plan.md": PLAN, "old.py": "gone = True\n", "moved.py": "same = True\n"})
    git("init", "-qb", "main")
    git("add", ".")
    git("commit", "-qm", "Plan")
    git("switch", "-qc", "work")
    verifies(cli.models)


async def test_commits_edits_and_new_files_are_all_checked(cli):
    cli.write(HALF_BUILT | {".env": "PLAIN=hunter2\n"})
    git("rm", "-q", "old.py")
    git("mv", "moved.py", "here.py")
    git("commit", "-qm", "Tidy")
    first = await cli("finalize", "plan.md")
    assert first.status == 1
    assert f"not met: {CAPPED}" in first.out
    assert "unchecked (credentials): .env" in first.out
    diff = section(cli.models.requests[0], "diff")
    assert ("-gone = True" in diff, "from moved.py" in diff, "hunter2" in diff) == (True, True, False)

    cli.write(BUILT)
    second = await cli("finalize", "plan.md", "--base", "main", "--json")
    assert (second.status, second.json["result"]) == (0, "SHIP")
    assert second.json["items"][0]["evidence"]["line"] == 4


async def test_the_rest_of_a_plan_is_not_read_as_code_when_one_slice_is_named(cli):
    cli.write(BUILT | {"specs/refunds/spec.md": PLAN, "specs/refunds/tasks.md": "- [x] Cap every refund\n"})
    await cli("finalize", "specs/refunds/spec.md")
    assert "Cap every refund" not in section(cli.models.asked("verifier")[0], "diff")


async def test_an_earlier_review_adds_its_definition_of_done(cli):
    cli.models.finds(point("Only a worker calls the processor.", "critical", "empirical", title="Load is unknown"))
    await cli("review", "plan.md")
    cli.write(BUILT)
    assert "needs a live check: Load is unknown" in (await cli("finalize", "plan.md")).out


async def test_criteria_that_are_not_a_plain_list_are_read_by_a_model(cli):
    cli.write(BUILT | {"plan.md": f"{PLAN}\n### Later\n\n- Each refund is logged.\n"})
    cli.models.answers("lister", {"criteria": [{"quote": "Each refund is logged.", "criterion": KEYED}]})
    assert (await cli("finalize", "plan.md")).status == 0
    assert cli.models.roles_asked() == ["lister", "verifier"]


@pytest.mark.parametrize(
    ("args", "status", "words"),
    [(["plan.md"], 3, "no code"), (["nothing.md"], 2, "nothing.md"), (["plan.md", "--base=--all"], 2, "--base")],
)
async def test_what_cannot_be_checked_is_named(cli, args, status, words):
    result = await cli("finalize", *args)
    assert (result.status, words in result.err, cli.models.requests) == (status, True, [])

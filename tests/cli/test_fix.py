"""plan-panel review --fix."""

import pytest

from tests.support.fixing import fixes
from tests.support.folders import CHANGE, OPENSPEC, RIGHT_TASK, WRONG_TASK
from tests.support.plans import FIX, FLAW, REFUNDS, REFUNDS_FIXED
from tests.support.script import blocker

KEY = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
async def test_it_edits_the_file_shows_the_diff_and_reviews_again(cli, encoding):
    text = f"{REFUNDS}\n<!-- a note -->\nThe café signs in with {KEY}.\n".replace("\n", "\r\n")
    cli.write({"plan.md": text.encode(encoding)})
    (cli.root / "plan.md").chmod(0o640)
    cli.models.finds(blocker(FLAW))
    cli.models.confirms_fixed("F1", FIX)
    fixes(cli.models, (FLAW, FIX))

    result = await cli("review", "plan.md", "--fix")

    assert (cli.root / "plan.md").read_bytes() == text.replace(FLAW, FIX).encode(encoding)
    assert (cli.root / "plan.md").stat().st_mode & 0o777 == 0o640
    assert result.status == 0 and f"\n+After a timeout, {FIX}" in result.out and "F1 fixed" in result.out
    assert "F2: Only you can fix this" in result.out
    assert KEY not in result.out + "".join(file.read_text() for file in cli.root.glob(".plan-panel/*/*"))


async def test_the_reviews_own_wording_costs_no_call_and_the_recheck_decides(cli):
    cli.write(OPENSPEC)
    cli.models.finds(blocker(WRONG_TASK, rewrite=RIGHT_TASK))

    result = await cli("review", CHANGE, "--fix", "--json")

    tasks = f"{CHANGE}/tasks.md"
    assert (cli.root / tasks).read_text() == OPENSPEC[tasks].replace(WRONG_TASK, RIGHT_TASK)
    assert not cli.models.asked("fixer") and result.status == 1
    assert [(each["id"], each["outcome"]) for each in result.json["fixes"][0]["findings"]] == [("F1", "written")]


async def test_a_link_stays_a_link(cli):
    cli.write({"real.md": REFUNDS})
    (cli.root / "plan.md").symlink_to("real.md")
    cli.models.finds(blocker(FLAW, rewrite=FIX))
    await cli("review", "plan.md", "--fix")
    assert (cli.root / "plan.md").is_symlink() and (cli.root / "real.md").read_text() == REFUNDS_FIXED


async def test_a_plan_that_was_edited_meanwhile_is_left_alone(cli):
    cli.write({"plan.md": REFUNDS})
    cli.models.finds(blocker(FLAW))
    fixes(cli.models, (FLAW, FIX))
    answer = cli.models.replies["fixer"]
    cli.models.answers("fixer", lambda request: cli.write({"plan.md": "Newer."}) or answer(request))

    result = await cli("review", "plan.md", "--fix")

    assert (cli.root / "plan.md").read_text() == "Newer." and "left alone" in result.err and result.status == 1
    assert FIX in next(cli.root.glob(".plan-panel/*/fix.patch")).read_text()


@pytest.mark.parametrize("args", [["-"], ["plan.md", "--dry-run"]])
async def test_it_needs_a_file_that_it_may_change(cli, args):
    result = await cli("review", *args, "--fix", input=REFUNDS)
    assert (result.status, cli.models.requests) == (2, []) and "--fix edits files" in result.err

"""A verdict rests on the whole plan, as its author wrote it."""

import base64
import random

import pytest

from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker

PICTURE = base64.b64encode(random.Random(0).randbytes(330 * 1024)).decode()
ILLUSTRATED = f"![][image1]\n\n[image1]: <data:image/png;base64,{PICTURE}>\n\n{REFUNDS}"


async def test_e1_an_unclosed_comment_in_plain_text_hides_nothing(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({"docs/rfc/refunds.txt": REFUNDS.replace("## Design", "<!-- draft")})
    assert pr.check.title == "FAIL: 1 blocker"


@pytest.mark.parametrize("opener", ["<!-- draft", "<private>"])
async def test_e1_what_never_closes_is_refused_with_its_line(repo, models, opener):
    pr = await repo.open_pr({PATH: REFUNDS.replace("## Design", opener)})
    assert (pr.check.conclusion, models.requests) == ("action_required", [])
    assert "on line 8 and never closes it" in pr.summary.body


async def test_e8_a_plan_is_read_right_or_refused(repo, models):
    flaw = "повтор платежа использует новый ключ"
    models.finds(blocker(flaw))
    pr = await repo.open_pr({PATH: f"# Возвраты\n\nПосле тайм-аута {flaw} и ждёт дольше.\n".encode("koi8_r")})
    assert pr.thread("F1").line == 3

    pr = await repo.open_pr({"docs/rfc/other.md": "# Café — menu\n\nIt".encode() + b"\x92s free.\n"})
    assert pr.check.conclusion == "action_required" and "save it as UTF-8" in pr.summary.body


async def test_e9_a_picture_reaches_no_prompt(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: ILLUSTRATED})
    assert (pr.check.title, pr.thread("F1").line) == ("FAIL: 1 blocker", 15)
    assert not any(PICTURE[:40] in request.text for request in models.requests)


@pytest.mark.parametrize("name", ["plan.md", "-"])
async def test_e9_the_command_line_reads_past_a_picture(cli, name):
    cli.write({"plan.md": ILLUSTRATED})
    cli.models.finds(blocker(FLAW))
    result = await cli("review", name, input=ILLUSTRATED)
    assert result.status == 1
    assert not any(PICTURE[:40] in request.text for request in cli.models.requests)


async def test_e10_a_new_status_keeps_an_override_and_a_moved_tick_does_not(repo, models):
    plan = f"---\nstatus: pending\n---\n{REFUNDS}\n## Storage\n\n- [x] Postgres\n- [ ] Redis\n"
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: plan})
    await pr.comment("/panel override We accept it")
    models.requests.clear()
    await pr.push({PATH: plan.replace("pending", "completed")})
    assert (pr.check.conclusion, models.requests) == ("success", [])

    await pr.push({PATH: plan.replace("[x] Postgres\n- [ ]", "[ ] Postgres\n- [x]")})
    assert pr.check.conclusion == "failure"
    assert "[x] Redis" in models.asked("rechecker")[0].text

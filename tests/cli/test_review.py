import json
import re

import pytest

from app.config import parse_config
from app.local.project import Project
from app.sandbox.github import GitHub
from app.sandbox.models import Failure
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK
from tests.support.script import blocker, dilemma, point, warning


async def test_a_failing_plan_is_reported_and_kept(cli, data_dir):
    cli.write({"plan.md": REFUNDS})
    cli.models.finds(blocker(FLAW))
    result = await cli("review", "plan.md")

    assert result.status == 1
    assert result.out.startswith("FAIL plan.md · 1 blocker")
    assert "plan.md:11" in result.out and "architect: done" in result.err
    [folder] = cli.run_folders
    assert {"plan.md", "scope.json", "review.md", "judge.md", "metadata.json"} <= {f.name for f in folder.iterdir()}
    assert [link.resolve() for link in (data_dir / "runs").iterdir()] == [folder]


async def test_json_has_the_documented_shape(cli):
    cli.models.finds(blocker(FLAW), warning(WEAK))
    report = (await cli("review", "-", "--json", input=REFUNDS)).json
    [plan] = report["plans"]
    assert (report["verdict"], plan["verdict"], plan["path"]) == ("FAIL", "FAIL", "-")
    assert report["cost_usd"] == pytest.approx(sum(request.usd for request in cli.models.requests), abs=1e-5)
    expected = {"id": "F1", "severity": "critical", "kind": "design", "blocker": True, "quote": FLAW, "line": 11}
    assert expected.items() <= plan["findings"][0].items()


async def test_the_next_run_is_a_re_review(cli):
    cli.write({"plan.md": REFUNDS})
    cli.models.finds(blocker(FLAW))
    await cli("review", "plan.md")
    asked = len(cli.models.requests)
    again = await cli("review", "plan.md")
    assert (again.status, len(cli.models.requests)) == (1, asked)

    cli.write({"plan.md": REFUNDS_FIXED})
    cli.models.confirms_fixed("F1", FIX)
    fixed = await cli("review", "plan.md")
    assert (fixed.status, cli.models.roles_asked(since=asked)) == (0, ["judge", "rechecker", "scoper"])
    assert "F1 fixed" in fixed.out


async def test_lite_stays_cheap_from_round_to_round_and_is_no_full_review(cli):
    cli.write({"plan.md": REFUNDS})
    cli.models.seats("backend")
    await cli("review", "plan.md", "--lite")
    asked = len(cli.models.requests)
    cli.write({"plan.md": REFUNDS_FIXED})
    await cli("review", "plan.md", "--lite")
    assert cli.models.roles_asked(since=asked) == ["rechecker", "scoper"]
    await cli("review", "plan.md")
    assert len(cli.models.asked("backend")) == 1


@pytest.mark.parametrize("flags", [["--lite"], ["--roles", "qa"], ["--roles=-backend"]])
async def test_a_smaller_panel_does_not_stand_in_for_the_full_one(cli, flags):
    cli.write({"plan.md": REFUNDS})
    cli.models.seats("backend")
    cli.models.finds(blocker(FLAW), role="backend")
    assert [(await cli("review", "plan.md", *each)).status for each in (flags, [])] == [0, 1]


async def test_another_plan_on_standard_input_starts_afresh(cli):
    cli.models.finds(blocker(FLAW))
    await cli("review", "-", input=REFUNDS)
    assert (await cli("review", "-", input="# Names\n\nQueues are named after their consumers.\n")).status == 0


async def test_a_finding_can_be_dismissed(cli):
    cli.write({"plan.md": REFUNDS})
    cli.models.finds(blocker(FLAW))
    await cli("review", "plan.md")
    assert (await cli("review", "plan.md", "--dismiss", "F9 no")).status == 2
    assert (await cli("review", "plan.md", "--dismiss", "f1 The processor deduplicates by amount")).status == 0


async def test_a_high_priority_decision_is_status_three(cli):
    cli.models.finds(point(FLAW, "critical", "implementation"))
    cli.models.judges(decisions=[dilemma(FLAW, ["N1"])])
    result = await cli("review", "-", input=REFUNDS)
    assert result.status == 3
    assert "B. Do it properly" in result.out


async def test_a_failed_run_is_finished_for_the_price_of_what_is_missing(cli):
    cli.write({"plan.md": REFUNDS})
    cli.models.answers("judge", Failure(500))
    assert (await cli("review", "plan.md", "--json")).json["verdict"] == "NOT REVIEWED"
    cli.models.answers("judge", None)
    asked = len(cli.models.requests)
    assert (await cli("review", "plan.md")).status == 0
    assert cli.models.roles_asked(since=asked) == ["judge"]


@pytest.mark.parametrize(
    ("files", "env", "status", "cause"),
    [
        ({}, {}, 2, "plan.md: No such file"),
        ({"plan.md": ""}, {}, 2, "empty"),
        ({"plan.md": b"\x00\x01\x02" * 50}, {}, 2, "binary"),
        ({"plan.md": "word " * 90_000}, {}, 2, "400 KiB"),
        ({"plan.md": REFUNDS, ".github/plan-panel.yml": "mood: lite\n"}, {}, 2, "`mode`"),
        ({"plan.md": REFUNDS}, {"PLAN_PANEL_MODEL_TOP": "opus"}, 2, "PLAN_PANEL_MODEL_TOP"),
        ({"plan.md": REFUNDS}, {"PLAN_PANEL_RUN_BUDGET": "lots"}, 2, "PLAN_PANEL_RUN_BUDGET"),
        ({"plan.md": REFUNDS}, {"ANTHROPIC_API_KEY": "wrong"}, 3, "ANTHROPIC_API_KEY"),
        ({"plan.md": REFUNDS}, {"ANTHROPIC_API_KEY": ""}, 3, "set ANTHROPIC_API_KEY"),
    ],
)
async def test_each_mistake_gets_one_message(cli, files, env, status, cause):
    cli.write(files)
    result = await cli("review", "plan.md", env=env)
    [message] = [line for line in result.err.splitlines() if line.startswith("plan-panel: ")]
    assert (result.status, cause in message) == (status, True)


async def test_a_model_cannot_steer_the_terminal(cli):
    cli.models.finds(blocker(FLAW, title="\x1b]0;owned\x07[red]Paid\x1b[2J twice"))
    out = (await cli("review", "-", input=REFUNDS)).out
    assert "\x1b" not in out and "[red]Paid" in out


async def test_ignored_and_linked_files_are_not_read(cli, tmp_path):
    Project(cli.root).git("init", "-q")
    (tmp_path / "outside.py").write_text("OUTSIDE = 1\n")
    (cli.root / "link.py").symlink_to(tmp_path / "outside.py")
    plan = f"{REFUNDS}\nSee `pay.py`, `local.py` and `link.py`.\n"
    cli.write({".gitignore": "local.py\n", "local.py": "LOCAL = 1\n", "pay.py": "PAY = 1\n", "docs/plan.md": plan})
    assert (await cli("review", "docs/plan.md", "--json")).json["plans"][0]["review"]["code"]["files"] == ["pay.py"]
    assert not any("LOCAL = 1" in request.text or "OUTSIDE" in request.text for request in cli.models.requests)


async def test_e5_a_misnamed_config_is_refused_before_its_names_can_be_sent(cli):
    cli.write({".gitignore": "", ".github/planpanel.yml": "redact: [Globex]\n", "plan.md": f"{REFUNDS}\nFor Globex.\n"})
    result = await cli("review", "plan.md")
    assert (result.status, cli.models.requests) == (2, []) and "planpanel.yml" in result.err


async def test_a_dry_run_shows_what_would_leave_and_asks_nobody(cli):
    cli.write({"plan.md": f"{REFUNDS}\nAsk dana@tillbrook.io.\n"})
    brief = await cli("review", "plan.md", "--dry-run")
    assert re.match(r"plan.md\nRoles: architect, qa\n.*\nEstimated USD: 0\.\d\d\n", brief.out)
    assert FLAW not in brief.out and "--show-text" in brief.out
    whole = await cli("review", "plan.md", "--dry-run", "--show-text")
    assert whole.out.index("Estimated USD") < whole.out.index(FLAW) and "dana@" not in whole.out
    assert (cli.models.requests, cli.run_folders) == ([], [])


async def test_a_newer_run_folder_is_refused_untouched(cli):
    cli.write({"plan.md": REFUNDS, ".plan-panel/later/metadata.json": '{"format": 99}'})
    result = await cli("review", "plan.md")
    assert (result.status, "newer Plan Panel" in result.err) == (2, True)


async def test_a_pull_request_is_read_and_nothing_is_posted(cli, tmp_path):
    cli.models.finds(blocker(FLAW, title="Paid twice, 100%\n::warning::forged"))
    async with GitHub.running() as github:
        github.repo().open_pr({PATH: REFUNDS, "src/a.py": "pass\n"})
        summary = tmp_path / "summary.md"
        env = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.personal_token, "GITHUB_STEP_SUMMARY": str(summary)}
        result = await cli("review", "https://github.com/acme/shop/pull/1/files", "--github", env=env)
        missing = await cli("review", "https://github.com/acme/shop/pull/7", env=env)
        elsewhere = await cli("review", "https://git.example/acme/shop/pull/1", env=env)

    annotation, verdict = result.out.splitlines()
    assert annotation.startswith(f"::error file={PATH},title=F1 Paid twice%2C 100%25%0A") and "line=11" in annotation
    assert (result.status, verdict, "FAIL" in summary.read_text()) == (1, "Plan Panel: FAIL", True)
    assert {request.method for request in github.requests} == {"GET"}
    assert (missing.status, "GITHUB_TOKEN" in missing.err) == (2, True)
    assert (elsewhere.status, "GITHUB_API_URL" in elsewhere.err) == (2, True)


async def test_init_writes_a_starter_whose_every_example_is_valid(cli):
    cli.write({"docs/adr/0001-x.md": "# X\n", "specs/search.md": "# Search\n"})
    assert (await cli("init")).status == 0
    starter = (cli.root / ".github/plan-panel.yml").read_text()
    assert parse_config(starter.encode()) == parse_config(b"")

    config = parse_config(re.sub(r"(?m)^# (?=[a-z]+:|  )", "", starter).encode())
    assert config.is_plan("specs/search.md") and config.is_context("docs/adr/0001-x.md")
    assert "gate" in json.loads((cli.root / ".github/plan-panel.schema.json").read_text())["properties"]
    assert (await cli("init")).status == 2


async def test_a_mangled_url_is_bad_input(cli):
    result = await cli("review", "https://[github.com/acme/shop/pull/1")
    assert result.status == 2 and "OWNER/REPO/pull/N" in result.err

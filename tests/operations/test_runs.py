"""runs list, show and export, and stats."""

import json

from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, variant
from tests.support.script import blocker


async def test_the_list_joins_the_service_and_the_terminal(operator, failing):
    operator.write({"local.md": variant(1)})
    await operator("review", "local.md")

    listed = (await operator("runs", "list", "--json")).json["runs"]
    assert [run["where"] for run in listed] == ["project: local.md", "acme/shop#1"]
    assert listed[0]["folder"] == str(operator.run_folders[0])
    for run in listed:
        assert "judge" in (await operator("runs", "show", run["id"])).out
    assert "local.md" not in (await operator("runs", "list", "--repo", "ACME/shop")).out
    assert "1 of 2" in (await operator("runs", "list", "--limit", "1")).err


async def test_a_terminal_alone_needs_no_redis(cli, data_dir):
    assert (await cli("runs", "list")).out == (await cli("stats")).out == "No runs.\n"
    cli.models.finds(blocker(FLAW))
    cli.write({"plan.md": REFUNDS})
    await cli("review", "plan.md")
    await cli("review", "plan.md", "--dismiss", "F1 Accepted risk")

    assert (await cli("runs", "list", "--json")).json["total"] == 2
    architect = (await cli("stats", "--json")).json["roles"]["architect"]
    assert (architect["raised"], architect["dismissed"]) == (1, 1)
    assert not (data_dir / "redis").exists()


async def test_an_export_holds_the_artifacts_and_who_did_what(operator, failing):
    await failing.comment("/panel override Ships \x1b[2Jtonight")
    [run] = (await operator("runs", "list", "--json")).json["runs"]

    folder = operator.root / (await operator("runs", "export", run["id"])).out.strip()
    files = {"plan.md", "scope.json", "review.md", "judge.md", "metadata.json", "trail.json"}
    assert {file.name for file in folder.iterdir()} >= files
    assert FLAW in (folder / "plan.md").read_text()
    [entry] = json.loads((folder / "trail.json").read_text())
    assert (entry["pull"], entry["who"], entry["what"]) == ("acme/shop#1", "maintainer", "overrode the gate")

    shown = (await operator("runs", "show", "acme/shop#1")).out
    assert "overrode the gate" in shown
    assert "\x1b" not in shown

    await operator("runs", "export", "acme/shop", "--to", "audit")
    assert len(list(operator.root.glob("audit/*/review.md"))) == 1
    assert "not empty" in (await operator("runs", "export", "acme/shop", "--to", "audit")).err


async def test_what_is_not_there_is_named(operator, tmp_path):
    assert "No run has the id 123" in (await operator("runs", "show", "123")).err
    assert "nothing for acme/shop#4" in (await operator("runs", "export", "acme/shop#4")).err
    down = await operator("runs", "list", env={"REDIS_URL": f"unix://{tmp_path}/absent.sock"})
    assert (down.status, "Redis cannot be used" in down.err) == (2, True)


async def test_stats_say_what_became_of_each_roles_findings(operator, stack, repo, models, failing):
    await failing.comment("/panel dismiss F2 The fake is enough")
    await failing.comment("/panel-feedback F1 useful")
    await failing.comment("/panel-feedback qa noise")
    await repo.open_pr({PATH: REFUNDS})  # carries the same findings, which count once
    models.confirms_fixed("F1", quote=FIX)
    await failing.push({PATH: REFUNDS_FIXED})
    other = await stack.repo("acme/other").open_pr({PATH: variant(1)})
    await other.comment("/panel override Ships tonight")

    roles = (await operator("stats", "--json")).json["roles"]
    counts = {role: {name: n for name, n in roles[role].items() if n and name != "cost_usd"} for role in roles}
    assert counts["architect"] == {"raised": 2, "fixed": 1, "overridden": 1, "useful": 1}
    assert counts["qa"] == {"raised": 2, "dismissed": 1, "noise": 1}
    assert roles["judge"]["cost_usd"] > 0
    assert (await operator("stats", "--repo", "acme/other", "--json")).json["roles"]["qa"]["raised"] == 1

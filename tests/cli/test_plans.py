"""plan-panel plans."""

CHANGE = "openspec/changes/sso"


async def test_plans_lists_each_plan_with_its_files_and_asks_no_model(cli):
    files = [f"{CHANGE}/proposal.md", f"{CHANGE}/tasks.md"]
    cli.write(dict.fromkeys([*files, "openspec/project.md", "rfcs/1.md", ".claude/commands/plan.md"], "# A\n"))

    listed = (await cli("plans", "--json")).json["plans"]
    assert [(plan["path"], plan["files"]) for plan in listed] == [(CHANGE, files), ("rfcs/1.md", ["rfcs/1.md"])]
    assert (await cli("plans")).out.splitlines() == [
        f"{CHANGE} · OpenSpec layout",
        "   proposal.md",
        "   tasks.md",
        "   held against openspec/project.md",
        "rfcs/1.md · in a folder named rfcs",
        "",
        "2 plans.",
    ]
    assert cli.models.requests == []


async def test_plans_explains_what_the_config_does(cli):
    cli.write({".github/plan-panel.yml": "paths: [notes/, spces/]\n", "notes/a.md": "# A\n", "rfcs/1.md": "# A\n"})
    out = (await cli("plans")).out
    assert "notes/a.md · config `paths`: notes/" in out and "No file matches `spces/` in `paths`." in out
    assert "rfcs/1.md" not in out

    cli.write({".github/plan-panel.yml": "pahts: [notes/]\n"})
    broken = await cli("plans")
    assert (broken.status, "`paths`" in broken.err) == (2, True)

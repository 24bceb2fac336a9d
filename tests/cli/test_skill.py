import json
import re
import tomllib
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
SKILL = (ROOT / "plugins/plan-panel/skills/plan-panel/SKILL.md").read_text()
COPIES = (".claude/skills/plan-panel/SKILL.md", ".agents/skills/plan-panel/SKILL.md")


async def test_it_is_installed_at_the_root_of_the_project_or_for_the_user(cli, tmp_path, monkeypatch):
    cli.write({".gitignore": "", "src/a.py": ""})
    monkeypatch.chdir(cli.root / "src")
    assert (await cli("skill", "install")).status == 0
    await cli("skill", "install", "--user", env={"HOME": str(tmp_path / "home"), "CLAUDE_CONFIG_DIR": None})
    assert [(root / copy).read_text() for root in (cli.root, tmp_path / "home") for copy in COPIES] == [SKILL] * 4


async def test_an_older_copy_is_updated_and_an_edited_one_is_left_alone(cli, tmp_path, monkeypatch):
    (tmp_path / "SKILL.md").write_text("An older\nskill.\n")
    with monkeypatch.context() as older_release:
        older_release.setattr("app.commands.skill.cli.SOURCE", tmp_path / "SKILL.md")
        await cli("skill", "install")
    cli.write({COPIES[0]: "An older\nskill.\nOur own rule.\n", COPIES[1]: "An older\r\nskill.\r\n"})

    result = await cli("skill", "install")
    assert result.status == 1 and f"{COPIES[0]} has been edited" in result.err
    assert "Our own rule" in (cli.root / COPIES[0]).read_text() and (cli.root / COPIES[1]).read_text() == SKILL
    assert f"Up to date: {COPIES[1]}" in (await cli("skill", "install")).out


async def test_a_link_out_of_the_project_is_not_followed(cli, tmp_path):
    (cli.root / ".agents").symlink_to(tmp_path)
    result = await cli("skill", "install")
    assert result.status == 2 and not (tmp_path / "skills").exists()


async def test_the_skill_has_its_format_and_names_only_real_commands_and_flags(cli):
    front = yaml.safe_load(SKILL.split("---\n")[1])
    assert front["name"] == "plan-panel" and len(front["description"]) <= 1024

    commands = set(re.findall(r"(?:^|`)plan-panel ([a-z]+)", SKILL, re.M))
    assert commands == {"review", "ask", "challenge", "draft", "consult", "finalize", "stuck"}
    helps = [(await cli(command, "--help")).out for command in commands]
    assert all("--via-agent" in each for each in helps)
    assert [flag for flag in re.findall(r"--[a-z][a-z-]+", SKILL) if flag not in "".join(helps)] == []


def test_each_plugin_has_the_version_of_the_project_so_that_claude_code_updates_it():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    listed = json.loads((ROOT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    manifests = [json.loads((ROOT / each["source"] / ".claude-plugin/plugin.json").read_text()) for each in listed]
    assert [(each["name"], each["version"]) for each in manifests] == [(each["name"], version) for each in listed]

"""The command, the package and the plugins give one version."""

import json
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


async def test_the_command_gives_its_version(cli):
    result = await cli("--version")
    assert result.out == f"plan-panel {VERSION}\n"


def test_the_plugins_have_the_same_version():
    manifests = ROOT.glob("plugins/*/.claude-plugin/plugin.json")
    assert [json.loads(each.read_text())["version"] for each in manifests] == [VERSION, VERSION]

"""--via-agent and pre-commit in a project with a config and a history."""

import subprocess
from pathlib import Path

import pytest

from app.config import CONFIG_PATH
from tests.support.agent import to_the_end
from tests.support.plans import FLAW, PATH, REFUNDS, variant
from tests.support.script import blocker


def commit_all(root):
    for words in ("init -qb main", "add .", "-c user.name=a -c user.email=a@example.com commit -qm First"):
        subprocess.run(["git", *words.split()], cwd=root, check=True)


async def test_a_plan_in_the_agents_own_folder_gets_the_current_projects_config(cli, tmp_path):
    cli.write({CONFIG_PATH: "redact: [Postgres]\n", "../home/.claude/plans/refunds.md": REFUNDS})
    plan = tmp_path / "home/.claude/plans/refunds.md"
    result = await cli("review", str(plan), "--via-agent", "--json", env={"HOME": str(tmp_path / "home")})
    requests = [Path(each["request"]).read_text() for each in result.json["requests"]]
    assert [FLAW in text and "Postgres" not in text for text in requests] == [True] * 3


@pytest.mark.parametrize("config", ["mode: ultra", "rules: [{paths: [docs/], mode: ultra}]"])
async def test_an_agent_gives_the_standard_review_where_config_asks_for_ultra(cli, config):
    cli.write({CONFIG_PATH: config, PATH: REFUNDS})
    cli.models.finds(blocker(FLAW))
    result, _ = await to_the_end(cli, "review", PATH)
    assert result.status == 1 and result.json["plans"][0]["review"]["mode"] == "standard"


async def test_pre_commit_reviews_only_the_edit_to_a_merged_plan(cli):
    cli.write({PATH: REFUNDS})
    commit_all(cli.root)
    cli.models.finds(blocker(FLAW), blocker("proposal number 2"))
    assert (await cli("pre-commit", PATH)).status == 0 and cli.models.requests == []
    cli.write({PATH: variant(1)})
    assert (await cli("pre-commit", PATH)).status == 0
    cli.write({PATH: variant(2)})
    assert (await cli("pre-commit", PATH)).status == 1


@pytest.mark.parametrize(
    ("config", "file", "status"),
    [("gate: advisory", PATH, 0), ("gate: [", "app.py", 0), ("gate: [", PATH, 2), ("gate: [", CONFIG_PATH, 2)],
)
async def test_pre_commit_stops_only_what_the_gate_would(cli, config, file, status):
    cli.write({CONFIG_PATH: config, PATH: REFUNDS, "app.py": "x = 1\n"})
    cli.models.finds(blocker(FLAW))
    assert (await cli("pre-commit", "--", file)).status == status

import subprocess

import pytest

from tests.support.quorum import WAYS, script_quorum, statement
from tests.support.script import section


@pytest.fixture(autouse=True)
def scripted(cli):
    script_quorum(cli.models)


def git(*args):
    identity = ["-c", "user.name=Dana", "-c", "user.email=dana@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *args], check=True, capture_output=True)


def commit(cli, message, files):
    cli.write(files)
    git("add", *files)
    git("commit", "-m", message)


async def test_the_record_is_the_commits_the_logs_and_the_request(cli):
    key = "ghp_" + "a1B2" * 9
    git("init")
    commit(cli, "Add refunds", {"refund.py": "wait = 1\n"})
    commit(cli, f"Wait longer, with {key}", {"refund.py": "wait = 5\n", ".env": "A=unlisted"})
    cli.write({"ci.txt": "noise\n" * 5000 + f"AssertionError: paid twice {key}"})
    result = await cli("stuck", "refunds", "double", "--log", "ci.txt")

    told = cli.models.asked("diagnostician")[0].text
    assert all(fact in told for fact in ("Add refunds", "wait = 5", "paid twice", "refunds double"))
    assert key not in told and "unlisted" not in told
    assert result.status == 0 and f"C. {WAYS[2]}" in result.out and "Recommended: B" in result.out
    assert "Five whys" in (cli.run_folders[0] / "statement.md").read_text()


async def test_a_choice_is_recorded_and_known_to_the_next_quorum(cli, monkeypatch):
    git("init")
    monkeypatch.setattr("app.commands.stuck.cli.main.interactive", lambda: True)
    await cli("stuck", "Refunds double", input="c\n")

    result = await cli("stuck", "They still double", "--json")
    assert section(cli.models.asked("diagnostician")[-1], "earlier-cases")["E1"]["chosen"] == WAYS[2]
    assert [option["text"] for option in result.json["options"].values()] == list(WAYS)


async def test_the_standard_tier_climbs_for_nothing(cli):
    result = await cli("stuck", "--tier", "standard", "--json")
    assert (result.json["result"], cli.models.requests) == ("climb", [])


async def test_a_missing_key_is_a_question_for_a_person(cli):
    cli.models.answers(
        "diagnostician", lambda r: statement(r, obstacle="access", question_for_people="Who has the key?")
    )
    result = await cli("stuck", "The deploy gets 401")

    assert result.status == 3 and "Who has the key?" in result.out
    assert not cli.models.asked("pathfinder")


@pytest.mark.parametrize(
    ("args", "cause"),
    [([], "Say what you want"), (["--log", "gone.txt"], "gone.txt: No such file"), (["--log", "big.txt"], "5 MiB")],
)
async def test_bad_input_is_named(cli, args, cause):
    cli.write({"big.txt": b"x" * (5 * 2**20 + 1)})
    result = await cli("stuck", *args)

    assert (result.status, cli.models.requests) == (2, [])
    assert cause in result.err

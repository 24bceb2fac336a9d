"""What happened before the upgrade. `first-release.jsonl` is what the first release stored when this ran against it."""

from datetime import UTC, datetime
from types import SimpleNamespace

from tests.support.plans import FLAW, REFUNDS, WEAK
from tests.support.script import blocker, dilemma, warning

CONFIG = ".github/plan-panel.yml"
TEXT = "docs/rfc/decided.txt"
CODE = "if paid:\n  refund()\n"
RECORDED_AT = datetime(2027, 1, 2, 12, 30, tzinfo=UTC)


def plan(name):
    """Its digest is another under today's rule, since a status is no longer substance."""
    return f"---\nname: {name}\nstatus: pending\n---\n{REFUNDS}"


def text_plan():
    """So is the digest of the passage that holds its flaw."""
    return REFUNDS.replace("each time.\n", f"each time.\n{CODE}")


def path(name):
    return f"docs/rfc/{name}.md"


async def play(repo, models):
    """Plays it on the day of the recording, since `/panel apply` writes the date into the plan."""
    clock = repo.github.clock
    since = int((clock.now - RECORDED_AT).total_seconds())
    clock.advance(-since)
    pulls = await _play(repo, models)
    clock.advance(since)
    return pulls


async def _play(repo, models):
    repo.installation.permissions["contents"] = "write"
    await repo.commit({CONFIG: "redact: [Postgres]\n", path("edited"): plan("edited")})
    models.finds(blocker(FLAW))
    pulls = SimpleNamespace()

    pulls.merged = await repo.open_pr({path("merged"): plan("merged")})
    await pulls.merged.comment("/panel dismiss F1 The processor removes duplicates")
    await pulls.merged.merge()

    pulls.failing = await repo.open_pr({path("failing"): plan("failing")})

    pulls.overridden = await repo.open_pr({path("edited"): plan("edited").replace("a day", "an hour")})
    await pulls.overridden.comment("/panel override We accept it")

    pulls.dismissed = await repo.open_pr({path("dismissed"): plan("dismissed")})
    await pulls.dismissed.comment("/panel dismiss F1 Accepted risk")

    models.finds(warning(WEAK))
    models.judges(decisions=[dilemma(FLAW, ["N1"])])
    pulls.decided = await repo.open_pr({TEXT: text_plan()})
    models.judges(decisions=[])
    await pulls.decided.tick(pulls.decided.board("D1"), "A")
    await pulls.decided.comment("/panel apply")

    pulls.half_read = await repo.open_pr({"docs/rfc/half.txt": f"Half\n\n<!-- draft\n\n{REFUNDS}"})
    return pulls

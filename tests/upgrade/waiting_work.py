"""Consultations, a finalize result and quorums. `first-release-work.jsonl` is what the first release stored of them."""

from types import SimpleNamespace

from tests.support.consulting import BUILT, PLAN, PROJECT, TASK, consults, verifies
from tests.support.quorum import script_quorum

SPEC = "docs/plans/refunds.md"
FILES = PROJECT | {SPEC: PLAN, ".github/plan-panel.yml": "stuck: {ci: true}\n"}


def script(models):
    consults(models)
    verifies(models)
    script_quorum(models)


async def play(repo):
    pulls = SimpleNamespace()

    pulls.designed = await repo.open_pr({"designed.txt": "Refunds\n"})
    await pulls.designed.comment(f"/consult {TASK}")
    await pulls.designed.tick(pulls.designed.board("D1"), "A")

    pulls.asked_which = await repo.open_pr({"asked.txt": "Refunds\n"})
    await pulls.asked_which.comment(f"/consult {TASK}")
    await pulls.asked_which.tick(pulls.asked_which.board("D1"), "B")

    pulls.shipped = await repo.open_pr(BUILT)
    await pulls.shipped.comment(f"/finalize {SPEC}")

    pulls.advised = await repo.open_pr({"advised.py": "wait = 1\n"})
    await pulls.advised.comment("/stuck Refunds double")

    pulls.declined = await repo.open_pr({"declined.py": "wait = 1\n"})
    for wait in (2, 3, 4):
        await pulls.declined.ci("tests", "failure", "paid twice")
        await pulls.declined.push({"declined.py": f"wait = {wait}\n"})
    await pulls.declined.tick(pulls.declined.board("D1"), "B")
    return pulls

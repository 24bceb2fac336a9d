"""Drafts and challenges that were under way at the upgrade. `writing.jsonl` is what c1d5138 stored for them."""

from types import SimpleNamespace

from tests.support.drafting import CODE, TASK, argues, asks_first, escalate, objection
from tests.support.plans import FLAW, PATH, REFUNDS, WEAK

PROVIDERS = ("anthropic", "openai")
SANDBOX = "The tests use the processor's sandbox"
NOTE = "notes/idea.md"


def raises_two_questions(models, wording=""):
    argues(
        models,
        (objection(FLAW), escalate(FLAW, f"Which key{wording}?")),
        (objection(WEAK), escalate(WEAK, f"Which tests{wording}?", rewrite=SANDBOX)),
    )


async def play(stack, models):
    stack.github.permissions["contents"] = "write"
    await stack.start(providers=PROVIDERS)
    repo = stack.repo(files=CODE)
    pulls = SimpleNamespace()
    raises_two_questions(models)

    pulls.challenged = await repo.open_pr({PATH: REFUNDS})
    await pulls.challenged.comment("/challenge")
    await pulls.challenged.tick(pulls.challenged.board("D1"), "A")

    pulls.note = await repo.open_pr({NOTE: REFUNDS})
    await pulls.note.comment(f"/challenge {NOTE}")

    pulls.estimated = await repo.open_pr({"a.txt": "a\n"})
    await pulls.estimated.comment(f"/panel --ultra --from-task {TASK}")

    asks_first(models, "Cards only?")
    pulls.draft_asked = await repo.open_pr({"b.txt": "b\n"})
    await pulls.draft_asked.comment(f"/panel --from-task {TASK}")

    pulls.challenge_asked = await repo.open_pr({"c.txt": "c\n"})
    await pulls.challenge_asked.comment(f"/challenge --from-task {TASK}")

    pulls.offered = await repo.open_pr({"d.txt": "d\n"})
    await pulls.offered.comment(f"/challenge --from-task {TASK}")
    await pulls.offered.comment("Yes")
    return pulls

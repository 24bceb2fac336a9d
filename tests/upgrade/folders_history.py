"""Pull requests whose plans are now folders. `folders.jsonl` is what c1d5138 stored for them."""

from types import SimpleNamespace

from tests.support.folders import CHANGE, OPENSPEC, REQUIREMENT, RULE, SPEC_KIT, WRONG_TASK
from tests.support.script import blocker, dilemma

EACH_FILE_A_PLAN = {".github/plan-panel.yml": "paths: [openspec/changes/, '**/plan.md']\n"}
OVERRIDDEN = {path.replace("001", "002"): f"{text}\nFor cards.\n" for path, text in SPEC_KIT.items()}


async def open_pulls(stack):
    repo = stack.repo(files=EACH_FILE_A_PLAN)
    return SimpleNamespace(
        separate=await repo.open_pr(OPENSPEC),
        overridden=await repo.open_pr(OVERRIDDEN),
    )


async def play(stack, models):
    models.finds(blocker(RULE), blocker(REQUIREMENT), blocker(WRONG_TASK))

    def asks_about_the_requirement(request):
        models.judges(decisions=[dilemma(REQUIREMENT, ["N1"])] if REQUIREMENT in request.task else [])

    models.answers("judge", asks_about_the_requirement)
    pulls = await open_pulls(stack)
    ledger = await stack.ledger(pulls.separate)
    [in_design] = ledger.plans[f"{CHANGE}/design.md"].findings
    await pulls.separate.comment(f"/panel dismiss {in_design.id} The processor keeps keys for a week.")
    await pulls.separate.tick(pulls.separate.board("D1"), "A")
    await pulls.overridden.comment("/panel override It ships today.")
    return pulls

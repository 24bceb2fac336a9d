"""A challenger attacks a plan, its author answers every point, and people get only what is theirs to decide.

Nothing here changes the ledger, which may move on while the models work. `record_decisions` does that afterwards.
"""

from dataclasses import replace

from app.commands.challenge.attack import attack_plan
from app.commands.challenge.decisions import decision_sections, with_decisions
from app.commands.challenge.defence import defend_plan
from app.commands.challenge.result import ChallengeResult, NewPlan
from app.deliberation.looking import turns
from app.deliberation.looking.cost import inquiry_cost
from app.deliberation.looking.turns import Allowance
from app.deliberation.panel import Panel, Sections
from app.deliberation.plan_context import gather_plan_context
from app.deliberation.task import Questions, Task
from app.deliberation.writing import (
    PLAN_CHARS,
    PLAN_TOKENS,
    IsTaken,
    briefing_tokens,
    edited,
    write_plan,
    writing_cost,
)
from app.ledger.ledger import Ledger
from app.llm import count_tokens
from app.plans import Document


async def challenge_plan(panel: Panel, ledger: Ledger, document: Document) -> ChallengeResult:
    """Challenge a text, in the light of what the ledger says that people have decided about it."""
    return await _debate(panel, document, decision_sections(ledger, document))


async def challenge_task(panel: Panel, task: Task, is_taken: IsTaken) -> ChallengeResult | Questions:
    """Write a plan for the task, challenge it, and make the accepted edits."""
    debating = _debate_cost(panel, briefing_tokens(panel), turns.thorough(PLAN_CHARS), turns.focused(PLAN_CHARS))
    panel.afford(writing_cost(panel) + debating)
    written = await write_plan(panel, task, is_taken)
    if isinstance(written, Questions):
        return written
    result = await _debate(panel, written.document, written.task.sections)
    new_plan = NewPlan(written, revised=edited(panel, written.document, result.edits))
    return replace(result, new_plan=new_plan, code=written.code.plus(result.code))


async def _debate(panel: Panel, document: Document, background: Sections) -> ChallengeResult:
    plan_context = await gather_plan_context(panel, document)
    tokens = count_tokens(plan_context.briefing)
    panel.afford(_debate_cost(panel, tokens, plan_context.thorough, plan_context.focused))
    attack = await attack_plan(panel, plan_context, background)
    exchanges = await defend_plan(panel, plan_context, background, attack.points)
    code = plan_context.explorer.code_check()
    return ChallengeResult(document, with_decisions(document, exchanges), attack.unquoted, code)


def _debate_cost(panel: Panel, tokens: int, attack: Allowance, defence: Allowance) -> float:
    attacking = inquiry_cost(panel, "challenger", tokens, attack, PLAN_TOKENS)
    defending = inquiry_cost(panel, "author", tokens + PLAN_TOKENS, defence, PLAN_TOKENS)
    return attacking + defending

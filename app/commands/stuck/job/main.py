"""/stuck, and the run that convenes the quorum."""

import math

from app.commands.stuck.excerpts import LONG, Excerpter
from app.commands.stuck.hidden_code import HiddenCode
from app.commands.stuck.job.cases import remember
from app.commands.stuck.job.offer import restart_counts, withdraw_offer
from app.commands.stuck.job.sources import gather
from app.commands.stuck.result import StuckResult
from app.commands.stuck.use_case import QuorumBudget, should_try_top_tier, stuck
from app.jobs.budget import SharedBudget
from app.jobs.run_context import RunContext
from app.jobs.user_action import UserAction
from app.ledger.ledger import Ledger
from app.ledger.runs import StuckRequest
from app.ledger.stuck import Trigger
from app.rendering.render import render
from handlers.commands import StuckCommand


async def ask(action: UserAction, command: StuckCommand) -> None:
    setup = action.state.setup
    text = Excerpter(setup.privacy, HiddenCode(setup.config))(command.text, LONG)  # only filtered text is stored

    def act(ledger: Ledger) -> str | None:
        state = ledger.stuck
        if state.exhausted:
            return render("stuck", "step_in", setup.config.stuck.notify or [ledger.author])
        trigger = state.trigger if state.offer else Trigger()
        request = StuckRequest(text=text, tier=command.tier, thread=action.thread, trigger=trigger)
        if should_try_top_tier(request):
            state.tier_raised = True
            restart_counts(ledger)
            ledger.log(action.who, "was advised to try a top-tier model")
            return render("stuck", "climb")
        if refusal := action.start(ledger, request):
            return refusal
        withdraw_offer(ledger)
        return None

    await action.commit(act)


class _ReservedBudget(QuorumBudget):
    """A quorum's money, reserved against the shared limits. What is left goes back when the run ends."""

    def __init__(self, available_usd: float, shared: SharedBudget) -> None:
        super().__init__(available_usd)
        self._shared = shared

    async def settle(self, reserved: float, spent: float) -> None:
        await super().settle(reserved, spent)
        await self._shared.settle(spent, spent)


async def _reserve_budget(context: RunContext) -> QuorumBudget:
    """Reserves the whole sum at once, so that no other run can starve the quorum half-way."""
    pr = context.pr
    run_limit, limits = await pr.limits()
    spent = await pr.store.spending.spent(pr.address)
    left = max(0, min(limits.pull - spent.pull, limits.month - spent.month))
    shared = SharedBudget(pr, context.run.id, limits)
    budget = _ReservedBudget(min(run_limit, math.floor(left * 100) / 100), shared)
    await shared.reserve(budget.usd)
    return budget


async def run(context: RunContext, request: StuckRequest) -> None:
    sources = await gather(context.pr, context.ledger)
    panel = await context.panel()
    result = await stuck(panel, request, sources, await _reserve_budget(context), context.pr.archive.answers)
    if result.decision:
        result.decision.uid = context.run.id  # so that a resumed run is remembered once
        await remember(context.pr, result.decision)
    await context.finish(lambda ledger: _record(context, ledger, result, panel.config.stuck.notify), result.artifacts())


def _record(context: RunContext, ledger: Ledger, result: StuckResult, notify: tuple[str, ...]) -> str:
    if decision := result.record(ledger):
        state = ledger.stuck
        to_step_in = (notify or [ledger.author]) if state.exhausted else []
        body = render("stuck", "result", result, decision.id, len(state.quorums), context.spend.usd, to_step_in, ledger)
    else:
        asked = dict.fromkeys([context.run.sender or ledger.author, *notify])
        body = render("stuck", "question", result, asked)
    context.say(ledger, body)
    return result.kind

"""/stuck, and the run that convenes the quorum."""

import math

from app.commands.stuck.history import LONG, excerpt
from app.commands.stuck.job.offer import restart_counts, withdraw_offer
from app.commands.stuck.job.record import gather, remember
from app.commands.stuck.use_case import MOST_USD, Result, convene_quorum, on_budget
from app.deliberation.panel import Panel
from app.jobs.budget import SharedBudget
from app.jobs.run_context import RunContext
from app.jobs.user_action import UserAction
from app.ledger.ledger import Ledger
from app.ledger.runs import StuckRequest
from app.ledger.stuck import Trigger
from app.llm import InMemoryLimit
from app.rendering.render import render
from handlers.commands import StuckCommand


async def ask(action: UserAction, command: StuckCommand) -> None:
    setup = action.reading.setup

    def act(ledger: Ledger) -> str | None:
        state = ledger.stuck
        if state.exhausted:
            return render("stuck", "step_in", setup.config.stuck.notify or [ledger.author])
        if command.tier == "standard":
            state.tier_raised = True
            restart_counts(ledger)
            ledger.log(action.who, "was advised to try a top-tier model")
            return render("stuck", "climb")
        text = excerpt(setup.privacy, command.text, LONG)
        trigger = state.trigger if state.offer else Trigger()
        request = StuckRequest(text=text, tier=command.tier, thread=action.thread, trigger=trigger)
        if (refusal := action.start(ledger, request)) is None:
            withdraw_offer(ledger)
        return refusal

    await action.commit(act)


class _Prepaid(InMemoryLimit):
    """Money that is already reserved against the shared limits. What is left goes back when the run ends."""

    def __init__(self, usd: float, shared: SharedBudget) -> None:
        super().__init__(usd, "one quorum")
        self._shared = shared

    async def settle(self, reserved: float, spent: float) -> None:
        await super().settle(reserved, spent)
        await self._shared.settle(spent, spent)


async def _funded_panel(context: RunContext) -> Panel:
    """The whole sum is held first, so that no other run can starve the quorum half-way."""
    pr = context.pr
    (cap, limits), spent = await pr.limits(), await pr.store.spending.spent(pr.address)
    left = max(0, min(limits.pull - spent.pull, limits.month - spent.month))
    usd = min(MOST_USD, cap, math.floor(left * 100) / 100)
    shared = SharedBudget(pr, context.run.id, limits)
    await shared.reserve(usd)
    return on_budget(await context.panel(), _Prepaid(usd, shared), usd, pr.archive.answers)


async def run(context: RunContext, request: StuckRequest) -> None:
    history = await gather(context, request)
    panel = await _funded_panel(context)
    result = await convene_quorum(panel, history)
    if result.decision:
        result.decision.uid = context.run.id  # so that a resumed run is remembered once
        await remember(context.pr, result.decision)
    papers = {"statement.md": render("stuck", "statement", result), **result.papers()}
    await context.finish(lambda ledger: _record(context, ledger, result, panel.config.stuck.notify), papers)


def _record(context: RunContext, ledger: Ledger, result: Result, notify: tuple[str, ...]) -> str:
    state = ledger.stuck
    state.noticed = True
    if result.decision is None:
        asked = dict.fromkeys([context.run.sender or ledger.author, *notify])
        context.say(ledger, render("stuck", "question", result, asked))
        return "question"
    for earlier in ledger.open_decisions:
        earlier.lapsed = earlier.id in state.quorums
    state.quorums.append(ledger.add_decision(result.decision).id)
    last_call = (notify or [ledger.author]) if state.exhausted else []
    context.say(
        ledger,
        render("stuck", "result", result, state.quorums[-1], len(state.quorums), context.spend.usd, last_call, ledger),
    )
    return "options"

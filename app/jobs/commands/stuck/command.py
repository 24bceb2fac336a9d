"""/stuck, and the run that convenes the quorum."""

import math

from pydantic import JsonValue

from app.deliberation.desk import Desk
from app.deliberation.stuck.casebook import LONG, excerpt
from app.deliberation.stuck.protocol import MOST_USD, Result, convene_quorum, on_budget
from app.jobs.budget import SharedBudget
from app.jobs.commands.stuck.offer import restart_counts, withdraw_offer
from app.jobs.commands.stuck.record import gather, remember
from app.jobs.turn import Turn
from app.jobs.work import Work
from app.ledger.ledger import Ledger
from app.llm import CappedBudget
from app.words.render import render
from handlers.commands import Stuck


async def ask(turn: Turn, command: Stuck) -> None:
    setup = turn.reading.setup

    def act(ledger: Ledger) -> str | None:
        impasse = ledger.impasse
        if impasse.exhausted:
            return render("stuck", "step_in", setup.config.stuck.notify or [ledger.author])
        if command.tier == "standard":
            impasse.tier_raised = True
            restart_counts(ledger)
            ledger.log(turn.who, "was advised to try a top-tier model")
            return render("stuck", "climb")
        text = excerpt(setup.privacy, command.text, LONG)
        args: dict[str, JsonValue] = {"text": text, "tier": command.tier, "thread": turn.thread}
        if impasse.offer:
            args["trigger"] = impasse.trigger.model_dump()
        if (refusal := turn.start(ledger, "stuck", args)) is None:
            withdraw_offer(ledger)
        return refusal

    await turn.commit(act)


class _Prepaid(CappedBudget):
    """Money that is already reserved against the shared limits. What is left goes back when the run ends."""

    def __init__(self, usd: float, shared: SharedBudget) -> None:
        super().__init__(usd, "one quorum")
        self._shared = shared

    async def settle(self, reserved: float, spent: float) -> None:
        await super().settle(reserved, spent)
        await self._shared.settle(spent, spent)


async def _funded_desk(work: Work) -> Desk:
    """The whole sum is held first, so that no other run can starve the quorum half-way."""
    visit = work.visit
    (cap, limits), spent = await visit.limits(), await visit.store.spending.spent(visit.address)
    left = max(0, min(limits.pull - spent.pull, limits.month - spent.month))
    usd = min(MOST_USD, cap, math.floor(left * 100) / 100)
    shared = SharedBudget(visit, work.run.id, limits)
    await shared.reserve(usd)
    return on_budget(await work.desk(), _Prepaid(usd, shared), usd, visit.archive.answers)


async def run(work: Work) -> None:
    casebook = await gather(work)
    desk = await _funded_desk(work)
    result = await convene_quorum(desk, casebook)
    if result.decision:
        result.decision.uid = work.run.id  # so that a resumed run is remembered once
        await remember(work.visit, result.decision)
    papers = {"statement.md": render("stuck", "statement", result), **result.papers()}
    await work.finish(lambda ledger: _record(work, ledger, result, desk.config.stuck.notify), papers)


def _record(work: Work, ledger: Ledger, result: Result, notify: tuple[str, ...]) -> str:
    impasse = ledger.impasse
    impasse.noticed = True
    if result.decision is None:
        asked = dict.fromkeys([work.run.sender or ledger.author, *notify])
        work.say(ledger, render("stuck", "question", result, asked))
        return "question"
    for earlier in ledger.open_decisions:
        earlier.lapsed = earlier.id in impasse.quorums
    impasse.quorums.append(ledger.add_decision(result.decision).id)
    last_call = (notify or [ledger.author]) if impasse.exhausted else []
    work.say(
        ledger,
        render("stuck", "result", result, impasse.quorums[-1], len(impasse.quorums), work.spend.usd, last_call, ledger),
    )
    return "options"

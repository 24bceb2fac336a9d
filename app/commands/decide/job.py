"""Ticks, checkbox replies and /panel decide: three ways to make the same act."""

from app.jobs.user_action import UserAction
from app.ledger.decisions import OWN_ANSWER, Act, Decision
from app.ledger.ledger import Ledger
from app.publish.boards import board_key, decision_at
from app.publish.offers import offer_edits
from app.publish.outbox import say
from app.rendering.render import render
from handlers.commands import DecideCommand


async def decide(action: UserAction, command: DecideCommand) -> None:
    await choose(action, command.decision, (command.option or OWN_ANSWER,), command.text)


async def choose(action: UserAction, decision_id: str | None, letters: tuple[str, ...], why: str = "") -> None:
    page = await action.pr.store.shown.page(action.pr.address)

    def act(ledger: Ledger) -> str | None:
        only = ledger.open_decisions[0] if len(ledger.open_decisions) == 1 else None
        decision = ledger.decision(decision_id) if decision_id else only
        if decision is None or decision.lapsed:
            return render("decisions", "unknown", decision_id, ledger.open_decisions)
        if not set(letters) <= {*decision.lettered, OWN_ANSWER}:
            return render("decisions", "no_such_option", decision)
        if refusal := _refusal(action, ledger, decision):
            return refusal
        announced = _record(action, ledger, decision, _act(action, ticked=letters, why=why))
        confirmation = render("decisions", "confirmed", decision)
        if not announced:
            return confirmation
        if page.thread_of(board_key(decision)) != action.thread:
            say(ledger, f"confirmed.{action.id}", confirmation, thread=action.thread)
        return None

    await action.commit(act, shared=True)


async def tick(action: UserAction, key: str, board: int, ticked: tuple[str, ...], unticked: tuple[str, ...]) -> None:
    """`key` names the decision's comment, and `board` is its id."""

    def act(ledger: Ledger) -> None:
        decision = decision_at(ledger, key)
        if decision is None or decision.lapsed or not {*ticked, *unticked} <= decision.lettered.keys():
            return
        if refusal := _refusal(action, ledger, decision):
            say(ledger, f"re.{action.id}", refusal, under=key)
            replace_board(ledger, key)
        else:
            # A tick on a board that has since been retired was still made in good faith.
            _record(action, ledger, decision, _act(action, board=board, ticked=ticked, unticked=unticked, in_step=True))

    await action.commit(act, shared=True)


def replace_board(ledger: Ledger, key: str) -> None:
    decision = decision_at(ledger, key)
    if decision and key == board_key(decision):
        decision.generation += 1


def _act(action: UserAction, **what: object) -> Act:
    return Act.model_validate(
        {"id": action.id, "who": action.who, "at": action.at, "received": action.received, **what}
    )


def _refusal(action: UserAction, ledger: Ledger, decision: Decision) -> str | None:
    plan = ledger.plans.get(decision.path or "")
    if not action.access.writes:
        return render("replies", "needs_write", action.who)
    if decision.from_critical and not action.may_waive:
        return action.cannot_waive()
    if decision.path and not (plan and action.came_after(ledger, plan.seen_at)):
        return render("replies", "changed", action.who)
    return None


def _record(action: UserAction, ledger: Ledger, decision: Decision, act: Act) -> bool:
    """Returns whether the act changed the decision, which is then announced under its comment."""
    plan = ledger.plans.get(decision.path or "")
    act.version = plan.version if plan else ""
    before, picked_before = decision.choice, dict(decision.picked)
    decision.record(act)
    what = [
        f"{verb} {', '.join(letters)}"
        for verb, letters in (("chose", act.ticked), ("unticked", act.unticked))
        if letters
    ]
    ledger.log(action.who, f"{' and '.join(what)} in {decision.id}", act.why)
    if plan:
        ledger.settle(plan)
    if decision.picked == picked_before:
        return False
    ledger.proposals.pop(decision.id, None)
    document, edit = action.reading.documents.get(decision.path or ""), decision.chosen_edit
    offer = offer_edits(ledger, decision.id, document, [edit]) if document and edit else ""
    state = render("decisions", "state", decision, before, offer)
    say(ledger, f"re.{action.id}", state, under=board_key(decision))
    return True

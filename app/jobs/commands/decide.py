"""Ticks, checkbox replies and /panel decide: three ways to make the same act."""

from app.jobs.turn import Turn
from app.ledger.decisions import OWN_ANSWER, Act, Decision
from app.ledger.ledger import Ledger
from app.publish.news import decision_at, decision_key, say
from app.publish.offers import offer_edits
from app.words.render import render
from handlers.commands import Decide


async def decide(turn: Turn, command: Decide) -> None:
    await choose(turn, command.decision, (command.option or OWN_ANSWER,), command.text)


async def choose(turn: Turn, decision_id: str | None, letters: tuple[str, ...], why: str = "") -> None:
    page = await turn.visit.store.shown.page(turn.visit.address)

    def act(ledger: Ledger) -> str | None:
        only = ledger.open_decisions[0] if len(ledger.open_decisions) == 1 else None
        decision = ledger.decision(decision_id) if decision_id else only
        if decision is None or decision.lapsed:
            return render("decisions", "unknown", decision_id, ledger.open_decisions)
        if not set(letters) <= {*decision.lettered, OWN_ANSWER}:
            return render("decisions", "no_such_option", decision)
        if refusal := _refusal(turn, ledger, decision):
            return refusal
        announced = _record(turn, ledger, decision, _act(turn, ticked=letters, why=why))
        confirmation = render("decisions", "confirmed", decision)
        if not announced:
            return confirmation
        if page.thread_of(decision_key(decision)) != turn.thread:
            say(ledger, f"confirmed.{turn.id}", confirmation, thread=turn.thread)
        return None

    await turn.commit(act, shared=True)


async def tick(turn: Turn, key: str, board: int, ticked: tuple[str, ...], unticked: tuple[str, ...]) -> None:
    """`key` names the decision's comment, and `board` is its id."""

    def act(ledger: Ledger) -> None:
        decision = decision_at(ledger, key)
        if decision is None or decision.lapsed or not {*ticked, *unticked} <= decision.lettered.keys():
            return
        if refusal := _refusal(turn, ledger, decision):
            say(ledger, f"re.{turn.id}", refusal, under=key)
            replace_board(ledger, key)
        else:
            # A tick on a board that has since been retired was still made in good faith.
            _record(turn, ledger, decision, _act(turn, board=board, ticked=ticked, unticked=unticked, in_step=True))

    await turn.commit(act, shared=True)


def replace_board(ledger: Ledger, key: str) -> None:
    decision = decision_at(ledger, key)
    if decision and key == decision_key(decision):
        decision.generation += 1


def _act(turn: Turn, **what: object) -> Act:
    return Act.model_validate({"id": turn.id, "who": turn.who, "at": turn.at, "received": turn.received, **what})


def _refusal(turn: Turn, ledger: Ledger, decision: Decision) -> str | None:
    plan = ledger.plans.get(decision.path or "")
    if not turn.access.writes:
        return render("replies", "needs_write", turn.who)
    if decision.from_critical and not turn.may_waive:
        return turn.cannot_waive()
    if decision.path and not (plan and turn.came_after(ledger, plan.seen_at)):
        return render("replies", "changed", turn.who)
    return None


def _record(turn: Turn, ledger: Ledger, decision: Decision, act: Act) -> bool:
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
    ledger.log(turn.who, f"{' and '.join(what)} in {decision.id}", act.why)
    if plan:
        ledger.settle(plan)
    if decision.picked == picked_before:
        return False
    ledger.proposals.pop(decision.id, None)
    document, edit = turn.reading.documents.get(decision.path or ""), decision.chosen_edit
    offer = offer_edits(ledger, decision.id, document, [edit]) if document and edit else ""
    state = render("decisions", "state", decision, before, offer)
    say(ledger, f"re.{turn.id}", state, under=decision_key(decision))
    return True

"""Ticks, checkbox replies and /panel decide: three ways to make a decision."""

from app.commands.decide import use_case
from app.commands.decide.use_case import Decided
from app.jobs.actors import actor_of, explain
from app.jobs.user_action import UserAction
from app.ledger.actor import Declined
from app.ledger.decisions import OWN_ANSWER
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
        decision = use_case.find_decision(ledger, decision_id)
        result = use_case.choose(ledger, actor_of(action), decision, letters, why)
        if result == Declined.NO_SUCH_DECISION:
            return render("decisions", "unknown", decision_id, ledger.open_decisions)
        if result == Declined.NO_SUCH_OPTION:
            return render("decisions", "no_such_option", decision)
        if isinstance(result, Declined):
            return explain(result, action)
        confirmation = render("decisions", "confirmed", decision)
        if not result.changed:
            return confirmation
        _announce(action, ledger, result)
        if page.thread_of(board_key(result.decision)) != action.thread:
            say(ledger, f"confirmed.{action.id}", confirmation, thread=action.thread)
        return None

    await action.commit(act, shared=True)


async def tick(action: UserAction, key: str, board: int, ticked: tuple[str, ...], unticked: tuple[str, ...]) -> None:
    """Applies a change to a decision's boxes. `key` names the decision's comment, and `board` is its id."""

    def act(ledger: Ledger) -> None:
        result = use_case.tick(ledger, actor_of(action), decision_at(ledger, key), board, ticked, unticked)
        if isinstance(result, Decided):
            if result.changed:
                _announce(action, ledger, result)
        elif result not in (Declined.NO_SUCH_DECISION, Declined.NO_SUCH_OPTION):
            say(ledger, f"re.{action.id}", explain(result, action), under=key)
            replace_board(ledger, key)

    await action.commit(act, shared=True)


def replace_board(ledger: Ledger, key: str) -> None:
    """Has the decision's comment retired and a fresh one posted, unless that has happened already."""
    decision = decision_at(ledger, key)
    if decision and key == board_key(decision):
        decision.generation += 1


def _announce(action: UserAction, ledger: Ledger, decided: Decided) -> None:
    """Replies under the decision's comment with its new state, and offers the edit that goes with the choice."""
    decision = decided.decision
    ledger.proposals.pop(decision.id, None)
    document = action.state.documents.get(decision.path or "")
    edit = decision.chosen_edit
    offer = offer_edits(ledger, decision.id, document, [edit]) if document and edit else ""
    state = render("decisions", "state", decision, decided.earlier_choice, offer)
    say(ledger, f"re.{action.id}", state, under=board_key(decision))

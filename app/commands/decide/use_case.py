"""The rules for making a decision: in words, or by ticking its boxes."""

from dataclasses import dataclass

from app.ledger.actor import Actor, Declined
from app.ledger.decisions import OWN_ANSWER, Act, Choice, Decision
from app.ledger.ledger import Ledger


@dataclass(frozen=True)
class Decided:
    decision: Decision
    earlier_choice: Choice | None
    changed: bool  # whether the action changed what stands picked


def find_decision(ledger: Ledger, decision_id: str | None) -> Decision | None:
    """The decision with that id or, with no id, the only open one."""
    if decision_id:
        return ledger.decision(decision_id)
    return ledger.open_decisions[0] if len(ledger.open_decisions) == 1 else None


def choose(
    ledger: Ledger, actor: Actor, decision: Decision | None, letters: tuple[str, ...], why: str = ""
) -> Decided | Declined:
    """Replaces whatever was picked. With the letter OWN_ANSWER, `why` is the answer."""
    if decision is None or decision.lapsed:
        return Declined.NO_SUCH_DECISION
    if not set(letters) <= {*decision.lettered, OWN_ANSWER}:
        return Declined.NO_SUCH_OPTION
    act = _new_act(actor)
    act.ticked = letters
    act.why = why
    return _record(ledger, actor, decision, act)


def tick(
    ledger: Ledger,
    actor: Actor,
    decision: Decision | None,
    board: int,
    ticked: tuple[str, ...],
    unticked: tuple[str, ...],
) -> Decided | Declined:
    """Records a change to the boxes of the comment `board`, even if a newer comment has since replaced it."""
    if decision is None or decision.lapsed:
        return Declined.NO_SUCH_DECISION
    if not {*ticked, *unticked} <= decision.lettered.keys():
        return Declined.NO_SUCH_OPTION
    act = _new_act(actor)
    act.board = board
    act.ticked = ticked
    act.unticked = unticked
    act.in_step = True
    return _record(ledger, actor, decision, act)


def _new_act(actor: Actor) -> Act:
    return Act(id=actor.action_id, who=actor.who, at=actor.at, received=actor.received)


def _record(ledger: Ledger, actor: Actor, decision: Decision, act: Act) -> Decided | Declined:
    plan = ledger.plans.get(decision.path or "")
    if not actor.may_write:
        return Declined.NEEDS_WRITE_ACCESS
    if not ledger.open and (decision.from_critical or decision.findings):  # it would be a waiver
        return Declined.PULL_CLOSED
    if decision.from_critical and not actor.may_waive_on(decision.path):
        return Declined.NEEDS_RIGHT_TO_WAIVE
    if decision.path and not (plan and actor.saw(ledger, plan.seen_at)):
        return Declined.PLAN_CHANGED
    earlier_choice = decision.choice
    earlier_picks = dict(decision.picked)
    act.version = plan.version if plan else ""
    decision.record(act)
    ledger.log(actor.who, f"{_describe(act)} in {decision.id}", act.why)
    if plan:
        ledger.settle(plan)
    return Decided(decision, earlier_choice, changed=decision.picked != earlier_picks)


def _describe(act: Act) -> str:
    changes = {"chose": act.ticked, "unticked": act.unticked}
    return " and ".join(f"{verb} {', '.join(letters)}" for verb, letters in changes.items() if letters)

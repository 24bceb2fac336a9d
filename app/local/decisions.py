"""Shows a decision in a terminal, and asks it where there is someone to answer."""

from datetime import UTC, datetime

from app.ledger.actor import Actor
from app.ledger.decisions import OWN_ANSWER, Act, Decision
from app.ledger.findings import new_uid
from app.local.prompts import ask
from app.local.terminal import say, user


def show_decision(decision: Decision) -> None:
    say(f"\n{decision.id} {decision.question} ({decision.priority} priority)", "bold")
    if decision.background:
        say(decision.background)
    for letter, option in decision.lettered.items():
        say(f"  {letter}. {option.text}")
        for name, value in option.details.items():
            say(f"     {name}: {value or 'unknown'}", "dim")
    advice = f"Recommended: {decision.recommended}." if decision.recommended else "No recommendation."
    if decision.origin != "approval":
        say(f"  {advice} {decision.reason}")


def read_answer(decision: Decision, answer: str) -> tuple[str, str]:
    """An option's letter and no text, or else OWN_ANSWER and the person's own words."""
    letter = answer.strip().rstrip(".").upper()
    return (letter, "") if letter in decision.lettered else (OWN_ANSWER, answer.strip())


def record_choice(decision: Decision, answer: str, version: str = "") -> None:
    """Records an option's letter, or an answer in one's own words."""
    picked, why = read_answer(decision, answer)
    act = Act(id=new_uid(), who=user(), at=datetime.now(UTC), version=version, ticked=(picked,), why=why)
    decision.record(act)


def prompt_for_answer(decision: Decision) -> str:
    """Shows the decision, and returns what the person typed: nothing, if they leave it open."""
    show_decision(decision)
    prompt = f"{', '.join(decision.lettered)}, your own answer, or Enter to leave it open"
    while True:
        answer = ask(prompt, default="")
        is_a_slip = len(answer) == 1 and answer.upper() not in decision.lettered
        if not is_a_slip:
            return answer


def ask_decision(decision: Decision, version: str = "") -> None:
    if answer := prompt_for_answer(decision):
        record_choice(decision, answer, version)


def terminal_user() -> Actor:
    """The person at the terminal. The ledger is their own, so they may do anything to it."""
    return Actor(who=user(), at=datetime.now(UTC), may_write=True, may_waive=True, supplied_the_plan=True)

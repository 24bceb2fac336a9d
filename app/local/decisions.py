"""Shows a decision in a terminal, and asks it where there is someone to answer."""

from datetime import UTC, datetime

from app.ledger.actor import Actor
from app.ledger.decisions import OWN_ANSWER, Act, Decision
from app.ledger.findings import new_uid
from app.local.answers import DecisionResponse, Unclear, parse_prompt_answer
from app.local.prompts import ask
from app.local.terminal import BadInput, say, user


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


def record_choice(decision: Decision, letter: str, text: str = "") -> None:
    """Records an option's letter and the reason, or OWN_ANSWER and the answer."""
    decision.record(Act(id=new_uid(), who=user(), at=datetime.now(UTC), ticked=(letter,), why=text))


def check_option(decision: Decision, answer: DecisionResponse) -> None:
    if answer.letter not in (*decision.lettered, OWN_ANSWER):
        raise BadInput(f"{decision.id} has the options {', '.join(decision.lettered)}.")


def prompt_for_answer(decision: Decision) -> DecisionResponse | None:
    """Shows the decision, and asks until the answer is clear. Returns None if the person leaves it open."""
    show_decision(decision)
    prompt = f"{', '.join(decision.lettered)}, `other` and your own answer, or Enter to leave it open"
    while typed := ask(prompt, default=""):
        try:
            answer = parse_prompt_answer(decision.id, typed)
            check_option(decision, answer)
        except (Unclear, BadInput) as why:
            say(why, "yellow")
        else:
            return answer
    return None


def ask_decision(decision: Decision) -> None:
    if answer := prompt_for_answer(decision):
        record_choice(decision, answer.letter, answer.text)


def terminal_user() -> Actor:
    """The person at the terminal. The ledger is their own, so they may do anything to it."""
    return Actor(who=user(), at=datetime.now(UTC), may_write=True, may_waive=True, supplied_the_plan=True)

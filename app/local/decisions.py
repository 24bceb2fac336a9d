"""Shows a decision in a terminal, and asks it where there is someone to answer."""

from datetime import UTC, datetime

import typer

from app.ledger.decisions import OWN_ANSWER, Act, Decision
from app.ledger.findings import new_uid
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


def record_choice(decision: Decision, answer: str, version: str = "") -> None:
    """`answer` is an option's letter, or an answer in one's own words."""
    letter = answer.strip().rstrip(".").upper()
    picked, why = (letter, "") if letter in decision.lettered else (OWN_ANSWER, answer.strip())
    act = Act(id=new_uid(), who=user(), at=datetime.now(UTC), version=version, ticked=(picked,), why=why)
    decision.record(act)


def ask_decision(decision: Decision, version: str = "") -> None:
    show_decision(decision)
    prompt = f"{', '.join(decision.lettered)}, your own answer, or Enter to leave it open"
    while len(answer := typer.prompt(prompt, default="", show_default=False).strip()) == 1:
        if answer.upper() in decision.lettered:
            break
    if answer:
        record_choice(decision, answer, version)

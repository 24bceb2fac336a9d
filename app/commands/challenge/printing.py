"""A challenge's result for a terminal, and for a program."""

from dataclasses import dataclass
from pathlib import Path

from app.commands.challenge.defence import Exchange
from app.commands.challenge.result import ChallengeResult, PlanState
from app.ledger.decisions import Decision
from app.local import quotes
from app.local.terminal import one_line, say
from app.plans import Edit
from app.rendering.render import render

DECISION_FIELDS = {"id", "question", "background", "options", "recommended", "reason", "priority"}


@dataclass(frozen=True)
class SavedEdits:
    """Where the plan is, and what became of its edits."""

    name: str
    state: PlanState
    by_hand: list[Edit]
    revised: Path | None = None
    patch: Path | None = None


def show_conflict(exchange: Exchange) -> None:
    say(f"\nConflict ({exchange.point.priority}): {one_line(exchange.point.title)}", "bold")
    if exchange.anchor:
        say(f"   > {exchange.anchor.quote}", "italic")
    for label, text in exchange.conflict_details.items():
        say(f"   {label.capitalize()}: {one_line(text)}")
    _show_proof(exchange)


def show_summary(result: ChallengeResult, saved: SavedEdits) -> None:
    say(f"{saved.name}: {render('challenge', 'state', saved.state)}", "bold")
    for line in _summary_lines(result, saved):
        say(one_line(line))
    if result.new_plan:
        quotes.show_facts(result.new_plan.written.facts)
    for each in result.exchanges:
        has_proof = each.finding.citations or each.finding.missing or each.rebuttal
        if has_proof and not each.conflict:
            say(one_line(f"{each.response.id} ({each.response.outcome}): {each.point.title}"))
            _show_proof(each)
    quotes.show_coverage(result.code)


def _summary_lines(result: ChallengeResult, saved: SavedEdits) -> list[str]:
    lines = [f"{render('challenge', 'tally', result)}."]
    for decision in result.decisions:
        if decision.choice:
            lines.append(f"{decision.id} is decided: {decision.question} {decision.choice.text}")
    if result.open_decisions:
        still_open = ", ".join(decision.id for decision in result.open_decisions)
        lines.append(f"Still to decide: {still_open}. The next review or challenge in a terminal will ask you.")
    if not result.contested:
        lines.append(render("challenge", "no_call"))
    if result.new_plan and not result.new_plan.written.grounded:
        lines.append(render("draft", "ungrounded"))
    if saved.patch and saved.state == "awaiting update":
        lines.append(f"The edits are in {saved.revised or saved.patch}; --apply makes them in the plan.")
    lines += [f"To make by hand, at “{edit.quote}”: {edit.replacement or 'remove it.'}" for edit in saved.by_hand]
    return lines


def _show_proof(exchange: Exchange) -> None:
    quotes.show_citations(exchange.finding.citations)
    if exchange.finding.missing:
        say(f"   A search of the repository did not find {exchange.finding.missing}.", "cyan")
    if exchange.rebuttal:
        say("   The defender's proof:")
        quotes.show_citations(exchange.rebuttal)


def result_json(result: ChallengeResult, saved: SavedEdits) -> dict[str, object]:
    written = result.new_plan.written if result.new_plan else None
    return {
        "path": saved.name,
        "state": saved.state,
        "revised": saved.revised and str(saved.revised),
        "patch": saved.patch and str(saved.patch),
        "points": [_point_json(each) for each in result.exchanges],
        "conflicts": [{"id": each.response.id, **each.conflict_details} for each in result.conflicts],
        "decisions": [_decision_json(decision) for decision in result.decisions],
        "by_hand": [vars(edit) for edit in saved.by_hand],
        "grounded": written and written.grounded,
        "facts": quotes.facts_json(written.facts if written else []),
        "code": result.code.model_dump(),
        "questions": [],
    }


def _point_json(exchange: Exchange) -> dict[str, object]:
    return {
        "id": exchange.response.id,
        **exchange.point.model_dump(exclude={"proof"}),
        "sources": [quotes.citation_json(citation) for citation in exchange.finding.citations],
        "missing": exchange.finding.missing or None,
        "quote": exchange.anchor and exchange.anchor.quote,
        "file": (exchange.anchor and exchange.anchor.file) or None,
        "line": exchange.anchor and exchange.anchor.line,
        "outcome": exchange.response.outcome,
        "answer": exchange.answer,
        "answer_sources": [quotes.citation_json(citation) for citation in exchange.rebuttal],
        "edits": [vars(edit) for edit in exchange.edits],
        "decision": exchange.decision and exchange.decision.id,
    }


def _decision_json(decision: Decision) -> dict[str, object]:
    choice = decision.choice
    shown = decision.model_dump(mode="json", include=DECISION_FIELDS)
    return shown | {"choice": choice and {"option": choice.letter, "text": choice.text}}

"""Quotes from the code, and how much of it was checked, for a terminal and for a program."""

from collections.abc import Sequence

from app.ledger.code_facts import CodeFact
from app.ledger.findings import Citation
from app.ledger.reviews import CodeCheck
from app.local.terminal import one_line, say
from app.rendering.render import render


def show_citations(citations: Sequence[Citation]) -> None:
    for each in citations:
        say(f"   {one_line(f'{each.place}: {each.anchor.quote}')}", "cyan")


def show_facts(facts: Sequence[CodeFact]) -> None:
    for fact in facts:
        say(f"In the code: {one_line(fact.text)}")
        show_citations([fact.citation])


def show_coverage(code: CodeCheck) -> None:
    say(render("coverage", "checked", code), "dim")


def citation_json(citation: Citation) -> dict[str, object]:
    return {"path": citation.path, "quote": citation.anchor.quote, "line": citation.line}


def facts_json(facts: Sequence[CodeFact]) -> list[dict[str, object]]:
    return [{"fact": fact.text, **citation_json(fact.citation)} for fact in facts]

"""plan-panel review --dry-run: who would read, the likely cost, and what would leave this machine."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from app.commands.review.case import Case, ReviewOptions
from app.commands.review.cli.subjects import Selection, Subject
from app.commands.review.seating import seating
from app.commands.review.use_case import looking_cost
from app.deliberation.answers import Scope, Seat
from app.deliberation.estimates import estimate
from app.deliberation.plan_context import gather_plan_context
from app.ledger.local_ledger import LocalLedger
from app.llm import Asker, InMemoryLimit, Models
from app.local import terminal
from app.local.models import models_for
from app.local.terminal import say
from app.plans import Document


async def _preview(models: Models, subject: Subject, options: ReviewOptions) -> dict[str, object]:
    """What a first review of the plan would send and cost."""
    setup = subject.setup
    document = subject.document
    panel = setup.panel(Asker(models, InMemoryLimit(0, "a dry run")), subject.tree, 0)
    panel = replace(panel, changed_files=subject.changed_files, description=subject.description)
    case = Case(document, LocalLedger().move_to(document, setup.terms(document.path)), options=options)
    plan_context = await gather_plan_context(panel, document)

    def seated(roles: Sequence[str]) -> list[str]:
        seats = [Seat(role=role, reason="") for role in roles]
        return list(seating(panel, case, Scope(is_plan=True, complexity="complex", tags=[], seats=seats)).seats)

    tokens = plan_context.tokens
    certain = seated(())
    possible = seated([name for name, role in setup.roles.items() if role.reviewer])
    cost = estimate(models, tokens, case.mode) + looking_cost(panel, len(document.text))
    return {
        "path": subject.name,
        "roles": certain,
        "roles_by_scope": [role for role in possible if role not in certain],
        "models": [str(model) for tier in ("small", "standard", "top") for model in models.chain(tier)[:1]],
        "read": [*plan_context.diagrams.texts, *plan_context.sources],
        "pictures": list(plan_context.diagrams.pictures),
        "unread_diagrams": plan_context.diagrams.unread,
        "unread": plan_context.unread,
        "read_in_part": sorted(plan_context.explorer.coverage.files),
        "searches_the_code": panel.repository.searchable and panel.repository.has_code,
        "withheld": [f"{span.kind} at {_line_in(document, span.line)}" for span in document.withheld],
        "tokens": tokens,
        "estimated_usd": round(cost, 2) if models.vendors else None,
        "text": plan_context.briefing,
    }


async def show_dry_run(selection: Selection, options: ReviewOptions, *, as_json: bool, with_text: bool) -> None:
    models = models_for()
    previews = [await _preview(models, subject, options) for subject in selection.subjects]
    if as_json:
        terminal.print_json({"plans": previews})
    elif selection.note:
        say(f"There is no plan to review. {selection.note}")
    else:
        for preview in previews:
            _show(preview, with_text=with_text)
        hint = "" if with_text else " Add --show-text to see the text that would be."
        say(f"Nothing was sent.{hint}", "dim")


def _show(preview: dict[str, Any], *, with_text: bool) -> None:
    cost = preview["estimated_usd"]
    lines = {
        "Roles": preview["roles"],
        "Roles that may be added": preview["roles_by_scope"],
        "Estimated USD": ["no model is set up" if cost is None else f"{cost:.2f}"],
        "Models": dict.fromkeys(preview["models"]),
        "Tokens before any search": [f"{preview['tokens']:,}"],
        "Also read": preview["read"],
        "Read in part": preview["read_in_part"],
        "Pictures, sent unfiltered": preview["pictures"],
        "Not read": [*preview["unread"], *(f"{path} ({why})" for path, why in preview["unread_diagrams"].items())],
        "Withheld": preview["withheld"],
    }
    say(preview["path"], "bold")
    for label, values in lines.items():
        if values:
            say(f"{label}: {', '.join(values)}")
    if preview["searches_the_code"]:
        say("Reviewers could also search the repository, and would be sent the passages that they ask for.")
    if with_text:
        say("\nThis text would be sent:", "bold")
        say(preview["text"], whole=True)
    say("")


def _line_in(document: Document, line: int) -> str:
    file, number = document.place_of(line)
    return f"line {number} of {file}" if file else f"line {number}"

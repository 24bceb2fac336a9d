"""plan-panel review --dry-run: who would read, what would leave this machine, and the likely cost."""

from collections.abc import Sequence

from app.commands.review.case import Case, ReviewOptions
from app.commands.review.cli.subjects import Selection, Subject
from app.commands.review.seating import seating
from app.commands.review.use_case import looking_cost
from app.deliberation.answers import Scope, Seat
from app.deliberation.estimates import estimate
from app.deliberation.plan_context import gather_plan_context
from app.ledger.local_ledger import LocalLedger
from app.llm import Asker, InMemoryLimit, Models, count_tokens
from app.local import terminal
from app.local.models import model_settings
from app.local.terminal import say
from app.plans import Document


async def _preview(models: Models, subject: Subject, options: ReviewOptions) -> dict[str, object]:
    """What a first review of the plan would send and cost."""
    setup = subject.setup
    document = subject.document
    panel = setup.panel(Asker(models, InMemoryLimit(0, "a dry run")), subject.tree, 0)
    case = Case(document, LocalLedger().move_to(document, setup.terms(document.path)), options=options)
    plan_context = await gather_plan_context(panel, document)

    def seated(roles: Sequence[str]) -> list[str]:
        seats = [Seat(role=role, reason="") for role in roles]
        return list(seating(panel, case, Scope(is_plan=True, complexity="complex", tags=[], seats=seats)).seats)

    tokens = count_tokens(plan_context.briefing)
    certain = seated(())
    possible = seated([name for name, role in setup.roles.items() if role.reviewer])
    cost = estimate(models, tokens, case.mode) + looking_cost(panel, len(document.text))
    return {
        "path": subject.name,
        "roles": certain,
        "roles_by_scope": [role for role in possible if role not in certain],
        "models": [str(model) for tier in ("small", "standard", "top") for model in models.chain(tier)[:1]],
        "read": list(plan_context.sources),
        "unread": plan_context.unread,
        "read_in_part": sorted(plan_context.explorer.coverage.files),
        "searches_the_code": panel.repository.searchable and panel.repository.has_code,
        "withheld": [f"{span.kind} at {_line_in(document, span.line)}" for span in document.withheld],
        "tokens": tokens,
        "estimated_usd": round(cost, 2) if models.vendors else None,
        "text": plan_context.briefing,
    }


async def show_dry_run(selection: Selection, options: ReviewOptions, *, as_json: bool) -> None:
    models = Models(model_settings())
    previews = [await _preview(models, subject, options) for subject in selection.subjects]
    if as_json:
        terminal.print_json({"plans": previews})
    elif selection.note:
        say(f"There is no plan to review. {selection.note}")
    else:
        for preview in previews:
            _show(preview)


def _show(preview: dict[str, object]) -> None:
    say(preview.pop("text"), whole=True)
    say("\nThe text above would be sent. Nothing was.", "bold")
    if preview.pop("searches_the_code"):
        say("Reviewers could also search the repository, and would be sent the passages that they ask for.")
    if preview["estimated_usd"] is None:
        preview["estimated_usd"] = "no model is set up"
    for name, value in preview.items():
        label = name.replace("_", " ").capitalize().replace("usd", "USD")
        shown = ", ".join(value) if isinstance(value, list) else str(value)
        if shown:
            say(f"{label}: {shown}")


def _line_in(document: Document, line: int) -> str:
    file, number = document.place_of(line)
    return f"line {number} of {file}" if file else f"line {number}"

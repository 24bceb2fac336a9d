"""plan-panel review --dry-run: who would read, what would leave this machine, and the likely cost."""

from collections.abc import Sequence

from app.cli import terminal
from app.cli.models import model_settings
from app.cli.review.subjects import Subject
from app.cli.terminal import say
from app.deliberation.answers import Scope, Seat
from app.deliberation.grounding import gather_dossier
from app.deliberation.review.case import Case, Order
from app.deliberation.review.protocol import estimate, looking_cost
from app.deliberation.review.seating import seating
from app.ledger.notebook import Notebook
from app.llm import Asker, CappedBudget, Models, count_tokens


async def _rehearse(models: Models, subject: Subject, order: Order) -> dict[str, object]:
    setup, document = subject.setup, subject.document
    desk = setup.desk(Asker(models, CappedBudget(0, "a dry run")), subject.tree, 0)
    case = Case(document, Notebook().turn_to(document, setup.terms(document.path)), order=order)
    dossier = await gather_dossier(desk, document)

    def seated(roles: Sequence[str]) -> list[str]:
        seats = [Seat(role=role, reason="") for role in roles]
        return list(seating(desk, case, Scope(is_plan=True, complexity="complex", tags=[], seats=seats)).seats)

    certain, tokens = seated(()), count_tokens(dossier.briefing)
    possible = seated([name for name, role in setup.roles.items() if role.reviewer])
    cost = estimate(models, tokens, case.mode) + looking_cost(desk, len(document.text))
    return {
        "path": subject.name,
        "roles": certain,
        "roles_by_scope": [role for role in possible if role not in certain],
        "models": [str(model) for tier in ("small", "standard", "top") for model in models.chain(tier)[:1]],
        "read": list(dossier.sources),
        "unread": dossier.unread,
        "read_in_part": sorted(dossier.explorer.coverage.files),
        "searches_the_code": desk.repository.searchable and desk.repository.has_code,
        "withheld": [f"{span.kind} at line {span.line}" for span in document.withheld],
        "tokens": tokens,
        "estimated_usd": round(cost, 2) if models.vendors else None,
        "text": dossier.briefing,
    }


async def show_dry_run(subjects: Sequence[Subject], order: Order, *, as_json: bool) -> None:
    models = Models(model_settings())
    plans = [await _rehearse(models, subject, order) for subject in subjects]
    if as_json:
        return terminal.print_json({"plans": plans})
    for plan in plans:
        say(plan.pop("text"), whole=True)
        say("\nThe text above would be sent. Nothing was.", "bold")
        if plan.pop("searches_the_code"):
            say("Reviewers could also search the repository, and would be sent the passages that they ask for.")
        plan["estimated_usd"] = "no model is set up" if plan["estimated_usd"] is None else plan["estimated_usd"]
        for name, value in plan.items():
            if shown := ", ".join(value) if isinstance(value, list) else str(value):
                say(f"{name.replace('_', ' ').capitalize().replace('usd', 'USD')}: {shown}")
    return None

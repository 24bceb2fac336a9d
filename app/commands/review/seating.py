"""Who sits on the panel."""

from dataclasses import dataclass

from app.commands.review.case import Case
from app.config.roles import seat
from app.deliberation.answers import Scope, Seat
from app.deliberation.panel import Panel
from app.ledger.reviews import MODES, Mode
from app.llm import NoAnswer

LITE_PANEL = ("architect", "qa")


@dataclass(frozen=True)
class Seating:
    seats: dict[str, str]
    mode: Mode
    trivial: bool
    complete: bool  # no fewer roles than an automatic review would have


async def scope(panel: Panel, subject: dict[str, object]) -> Scope:
    optional = {name: role.sits for name, role in panel.roles.items() if role.reviewer and role.sits != "always"}
    sections = {"roles": optional, "project": panel.repository.facts}
    try:
        answer = await panel.ask("scoper", Scope, panel.compose(subject), sections)
    except NoAnswer as failure:
        if failure.kind != "invalid":
            raise
        seats = [Seat(role=name, reason="the scoper gave no answer") for name in optional]
        return Scope(is_plan=True, complexity="complex", tags=[], seats=seats)
    named = [Seat(role=each.role.strip().lower(), reason=each.reason) for each in answer.seats]
    return answer.model_copy(update={"seats": [each for each in named if each.role in optional]})


def _roles(panel: Panel, case: Case, mode: Mode, scoped: dict[str, str]) -> list[str]:
    always = [name for name, role in panel.roles.items() if role.reviewer and role.sits == "always"]
    chosen = LITE_PANEL if mode == "lite" else tuple(dict.fromkeys([*LITE_PANEL, *always, *scoped]))
    return seat(chosen, case.plan.terms.roles)


def sure_seats(panel: Panel, case: Case) -> list[str]:
    """Roles that sit whatever the scoper says, and so need not wait for it."""
    return seat(_roles(panel, case, "lite", {}), case.options.roles)


def seating(panel: Panel, case: Case, scoped: Scope) -> Seating:
    reasons = {each.role: each.reason for each in scoped.seats}
    # A scoper that calls a plan trivial and still seats a specialist is taken at its more careful word.
    trivial = (not scoped.is_plan or scoped.complexity == "trivial") and not reasons
    configured = case.plan.terms.mode
    automatic: Mode = "lite" if trivial and configured == "standard" else configured
    mode = case.options.mode or (configured if case.options.force else automatic)
    names = seat(_roles(panel, case, mode, reasons), case.options.roles)
    skips_vendors = automatic == "ultra" and MODES.index(mode) < MODES.index(automatic)
    complete = set(_roles(panel, case, automatic, reasons)) <= set(names) and not skips_vendors
    seats = {name: reasons.get(name, "") for name in names}
    return Seating(seats, mode, trivial and mode == "lite", complete or case.options.may_override)

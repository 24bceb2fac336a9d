"""Offers /finalize, once, to a pull request that implements a reviewed plan. Config can have it start unasked."""

from contextlib import suppress
from pathlib import PurePosixPath

from app.commands.finalize.job.basis import find_basis
from app.commands.finalize.job.check import note_started
from app.commands.finalize.job.references import plans_referred_to
from app.config.paths import SUFFIXES
from app.deliberation.panel import Refused
from app.diagrams.kinds import is_diagram
from app.github.pulls import access_of
from app.github.shapes import ChangedFile
from app.jobs.pull_state import PullState
from app.ledger.finalizing import PlanReference
from app.ledger.ledger import Ledger
from app.ledger.runs import FinalizeRequest
from app.plans import Unreadable
from app.publish.outbox import say
from app.rendering.render import render
from handlers.references import in_description, in_lines

MOST_TRIED = 5


async def consider(state: PullState) -> None:
    """Notes which plan the code implements. A later push or description may correct that, but earns no second offer."""
    pr = state.pr
    setting = state.setup.config.finalize
    if setting == "command" or state.obstacle or state.pull.draft or not _may_speak(pr.ledger):
        return
    found = await _implemented_plan(state)
    if found is None:
        return
    plan, paths = found
    unasked = setting == "auto" and await _may_spend(state)

    def change(ledger: Ledger) -> None:
        if not _may_speak(ledger):
            return
        is_first = ledger.implements is None
        ledger.implements = plan
        if unasked:
            ledger.start_run(FinalizeRequest())
            note_started(ledger, plan)
        elif is_first:
            say(ledger, "offer.finalize", render("finalize", "offer", plan, paths, bool(state.documents)))

    await pr.update(change)


def _may_speak(ledger: Ledger) -> bool:
    return ledger.open and not (ledger.finalizing or ledger.paused_by)


async def _may_spend(state: PullState) -> bool:
    """A stranger's pull request starts no paid work, whatever config says."""
    pr = state.pr
    pull = state.pull
    return not pull.from_fork or bool(pr.ledger.approved_by) or (await access_of(pr.client, pull.author)).writes


async def _implemented_plan(state: PullState) -> tuple[PlanReference, list[str]] | None:
    """The first plan that the description or the new code refers to and that can be read, with its paths."""
    pr = state.pr
    pull = state.pull
    code = [file for file in state.files if _is_code(file) and file.path not in state.file_paths]
    if not code:
        return None
    added = (line for file in code for line in (file.patch or "").splitlines() if line.startswith("+"))
    proposed = {file.path for file in state.files if file.status == "added"}
    for references in (in_description(pull.title, pull.body or "", pull.repo_name), in_lines(added)):
        plans = await plans_referred_to(pr.store.ledgers, pr.address.repo.id, references)
        others = [plan for plan in plans if plan.pull != pull.number and plan.path not in proposed]
        if len({plan.path for plan in others}) > 1 and not any(plan.pull for plan in others):
            others.insert(0, PlanReference())  # all that the description names
        for plan in others[:MOST_TRIED]:
            with suppress(Refused, Unreadable):
                return plan, (await find_basis(pr, pull, [], plan)).paths
    return None


def _is_code(file: ChangedFile) -> bool:
    return PurePosixPath(file.path).suffix.lower() not in SUFFIXES and not is_diagram(file.path)

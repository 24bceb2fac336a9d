"""Reads a pull request afresh from GitHub: its head, its config and its plans."""

import asyncio
from collections.abc import Collection
from dataclasses import replace

from app.deliberation.setup import Setup
from app.github import manifest
from app.github.plan_files import files_of
from app.github.pulls import access_of
from app.github.shapes import Pull
from app.jobs.merges import note_merge
from app.jobs.plan_finder import PlanFinder
from app.jobs.pull_context import PullContext
from app.jobs.pull_state import PullState
from app.jobs.scheduling import schedule_review
from app.jobs.syncing import sync_ledger
from app.ledger.causes import Cause
from app.ledger.ledger import Ledger
from app.pulls import coverage
from app.pulls.changed_plans import has_moved, other_paths, too_large
from app.pulls.cited_files import cited_files_at
from app.pulls.merge_queue import as_queued
from app.store.ledgers import refresh_job
from app.store.queue import Job
from app.store.worker import Later
from handlers.requests import Push

NEEDED_PERMISSIONS = ("checks", "pull_requests", "contents")


async def read(pr: PullContext, named: Collection[str] = ()) -> PullState:
    """Read the pull request. `named` are files that someone asked to have treated as plans."""
    address = pr.address
    client = pr.client
    ticket, lacking = await asyncio.gather(pr.store.ledgers.ticket(address), _missing_permissions(pr))
    pull_read = asyncio.create_task(pr.fetch())
    setup_read = asyncio.create_task(pr.setup() if "contents" in lacking else pr.fresh_setup(pull_read))
    await asyncio.gather(pull_read, setup_read, return_exceptions=True)  # so that neither outlives a job that fails
    pull, setup, known = await asyncio.gather(pull_read, setup_read, pr.load())
    if address.queue_commit:
        pull = as_queued(pull, address.queue_commit, address.queue_base, address.queue_branch)
    state = PullState(pr, ticket, pull, setup, client.clock, known, looked_in=coverage.where_plans_are(setup))
    state.may_commit = (await pr.permissions()).get("contents") == "write" and not pull.from_fork
    if pull.state == "open" and not address.is_issue:
        await _apply_branches(state, may_read="contents" not in lacking)
    state.obstacle = _obstacle(pr, pull, state.setup, lacking)
    if pull.merged and known.files:
        await note_merge(pr, pull)
    if pull.state != "open" or not state.covered or address.is_issue:
        return state

    files = await files_of(client, pull, in_queue=bool(address.queue_commit))
    state.files = files or []
    finder = PlanFinder(pr, pull, setup, known, files or [], named)
    if cause := too_large(files, finder.plan_files):
        state.hold = cause
        if address.queue_commit and (origin := await pr.store.ledgers.find(address.repo.id, str(address.number))):
            state.hold_override = origin.hold_override
    elif "contents" in lacking:
        state.hold = state.obstacle if finder.plan_files else None
    else:
        state.found, _ = await asyncio.gather(finder.find(), _confirm_unmoved(pr, pull))
    if state.found:
        state.changed_files = other_paths(files or [], state.file_paths)
        plans = [*known.known_files, *(snapshot.plan for found in state.found for snapshot in found.sources)]
        state.cited_files = await cited_files_at(client, pull.head, setup, plans, files or [])
    if state.found and pull.from_fork and not known.approved_by:
        state.outsider = not (await access_of(client, pull.author)).writes
    if not (state.found or state.hold or "contents" in lacking):
        state.looked_in = await coverage.unmatched_note(client, setup, pull, files or []) + state.looked_in
    return state


async def _apply_branches(state: PullState, *, may_read: bool) -> None:
    """Leaves the pull request out if config `branches` does. If that looks like a slip, the config counts as broken."""
    pr = state.pr
    setup = state.setup
    default_branch = pr.address.repo.default_branch
    branch = await coverage.check_branch(pr.client, setup.config, state.pull.trunk, default_branch, may_read=may_read)
    if branch.mistake:
        state.setup = replace(setup, problem=setup.problem or branch.mistake)
        state.looked_in = coverage.where_plans_are(state.setup)
    elif branch.left_out:
        state.covered = False
        state.looked_in = branch.left_out


async def refresh(pr: PullContext, push: Push | None = None) -> PullState:
    """Read the pull request, bring its ledger up to date, and start a review if one is due."""
    state = await read(pr)

    def change(ledger: Ledger) -> None:
        if push and push.who != state.pull.author and push not in ledger.pushes:
            ledger.pushes.append(push)
        in_a_burst = sync_ledger(ledger, state)
        schedule_review(ledger, state, retry=True, in_a_burst=in_a_burst)

    def read_again(ledger: Ledger) -> list[Job]:
        """A review that ended during this read may rest on files that the read did not look at."""
        missed = ledger.last_review != state.known.last_review and any(plan.rests_on_files for plan in ledger.files)
        return [refresh_job(ledger.address)] if missed else []

    await pr.update(change, read_again)
    return state


async def _missing_permissions(pr: PullContext) -> list[str]:
    """The permissions that the App lacks. A token may predate a grant, so a lack is confirmed with a new one."""
    lacking = manifest.lacking(await pr.permissions(), NEEDED_PERMISSIONS)
    return lacking and manifest.lacking(await pr.permissions(fresh=True), NEEDED_PERMISSIONS)


def _obstacle(pr: PullContext, pull: Pull, setup: Setup, lacking: list[str]) -> Cause | None:
    if pull.state != "open":
        return Cause(kind="closed", detail="issue" if pr.address.is_issue else "merged" if pull.merged else "")
    if lacking:
        return Cause(kind="permission", detail=", ".join(f"`{name}: {manifest.PERMISSIONS[name]}`" for name in lacking))
    if pull.locked:
        return Cause(kind="locked")
    if setup.problem:
        return Cause(kind="config", detail=setup.problem)
    return None if pr.service.models.vendors else Cause(kind="no_model")


async def _confirm_unmoved(pr: PullContext, pull: Pull) -> None:
    """Start the job again if the head has moved. The list of files names no commit, so it may be another head's."""
    if not pr.address.queue_commit and await has_moved(pr.client, pull):
        raise Later(0.1)

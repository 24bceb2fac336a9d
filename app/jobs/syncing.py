"""Moves a ledger to the state in which its pull request was read."""

import time

from app.deliberation.description import describe_pull
from app.jobs.plan_finder import Found
from app.jobs.pull_state import PullState
from app.ledger import history, lineage, regrouping
from app.ledger.causes import Cause
from app.ledger.cited_files import note_changes
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.publish.outbox import say
from app.pulls.doubt import is_doubtful
from app.pulls.following import plans_before, take_up
from app.rendering.render import render

BURST_SECONDS = 15


def sync_ledger(ledger: Ledger, state: PullState) -> bool:
    """Returns whether this changed the plans soon after another change, as a burst of pushes does."""
    if state.is_older_than(ledger):
        return False
    seen_before = bool(ledger.head)
    fingerprint = ledger.fingerprint
    _copy_details(ledger, state)
    if not ledger.open:
        _close(ledger, state)
        return False
    _copy_head(ledger, state)
    if state.hold is None:
        _sync_plans(ledger, state)
    if ledger.fingerprint == fingerprint:
        return False
    in_a_burst = time.time() - ledger.changed_at < BURST_SECONDS
    ledger.changed_at = time.time()
    ledger.edited = seen_before
    return in_a_burst


def _copy_details(ledger: Ledger, state: PullState) -> None:
    pull = state.pull
    address = state.pr.address
    repo = address.repo.model_copy(update={"name": pull.repo_name})
    ledger.address = address.model_copy(update={"repo": repo})
    ledger.read_ticket = state.ticket
    ledger.url = pull.repo_url
    ledger.author = pull.author
    ledger.requesters = ledger.requesters or pull.requesters
    ledger.open = pull.state == "open"
    ledger.may_commit = state.may_commit
    ledger.converses = state.setup.config.conversation
    ledger.silent = bool(address.queue_commit) or pull.locked


def _close(ledger: Ledger, state: PullState) -> None:
    for plan in filter(ledger.reviewing, ledger.plans.values()):
        plan.cause = state.obstacle
    for run in ledger.runs:
        if run.sender and run.kind not in ("ask", "review"):  # the check tells of a review
            body = render("replies", "stopped_by_closing", run.kind, state.pull.merged, ledger.address.is_issue)
            say(ledger, f"closed.{run.id}", body, thread=run.request.thread)
    ledger.runs = [run for run in ledger.runs if run.kind == "ask"]  # a question that was taken gets its answer
    if ledger.timeline:
        ledger.timeline.merged_at = state.pull.merged_at
    ledger.head = ledger.head or state.pull.head


def _copy_head(ledger: Ledger, state: PullState) -> None:
    head = state.pull.head
    ledger.head = head
    ledger.advisory = state.setup.config.gate == "advisory"
    ledger.looked_in = state.looked_in
    ledger.changed_files = state.changed_files
    ledger.description = describe_pull(state.pull.title, state.pull.body, state.setup.privacy) if state.found else ""
    ledger.hold = state.hold
    if state.hold_override:
        ledger.hold_override = state.hold_override.model_copy(update={"version": head})
    elif ledger.address.queue_commit or (ledger.hold_override and ledger.hold_override.version != head):
        ledger.hold_override = None


def _sync_plans(ledger: Ledger, state: PullState) -> None:
    """Bring each plan to its current text, and say which runs that has stopped. A review just starts again."""
    running = list(ledger.runs)
    lineage.shelve_others(ledger, state.paths)
    for found in state.found:
        _sync_plan(ledger, state, found)
    for run in running:
        if run.kind != "review" and ledger.run(run.id) is None:
            say(ledger, f"superseded.{run.id}", render("replies", "superseded", run.kind), thread=run.request.thread)


def _sync_plan(ledger: Ledger, state: PullState, found: Found) -> None:
    plan = _plan_for(ledger, found, state)
    plan.files = list(found.files)
    plan.followed = found.followed
    plan.doubtful = is_doubtful(state.setup.config, plan.path, found.document, found.baseline)
    if any(each.plan.not_a_plan_version == found.version for each in found.snapshots):
        plan.not_a_plan_version = found.version
    plan.terms = state.setup.terms(*found.paths)
    plan.precedents = found.precedents
    baseline = found.baseline.digest if found.baseline else None
    lineage.set_baseline(ledger, plan, baseline, regrouped=found.regrouped)
    plan.earlier_pulls |= state.pulls_before(found)
    lineage.advance(ledger, plan, found.version)
    own = {finding.uid for finding in plan.findings}
    lineage.inherit(ledger, plan, found.snapshots, state.cited_files.marks)
    if found.document:
        history.carry(ledger, plan, found.history, found.document)
    note_changes(ledger, plan, state.cited_files, inherited={finding.uid for finding in plan.findings} - own)
    if found.document:
        lineage.follow(ledger, plan, found.document)
    else:
        plan.cause = Cause(kind="unreadable", detail=found.problem)
    plan.seen_at = plan.seen_at or state.at
    asked_for = any(run.sender for run in ledger.reviews_of(plan))
    if plan.up_to_date and not asked_for:  # another pull request's review has answered for it
        lineage.drop_from_runs(ledger, plan.path, "review")


def _plan_for(ledger: Ledger, found: Found, state: PullState) -> Plan:
    """The ledger's plan for these files. It takes up any that they had before a move, a deletion or a regrouping."""
    path = found.path
    if path not in ledger.plans or not ledger.plans[path].is_file:
        lineage.drop_from_runs(ledger, path)
    before = plans_before(ledger, found, found.moved_from, state.paths)
    if found.regrouped and before:
        regrouping.carry_over(ledger, before, found.version)
    return take_up(ledger, found, before, state.setup.config)

"""/finalize, and the run that checks a pull request's code."""

from app.commands.finalize.changes import LARGEST_FILE, FileChange, NoPatch, patch_between
from app.commands.finalize.job import check, ci
from app.commands.finalize.job.basis import find_basis
from app.commands.finalize.use_case import Implementation, finalize
from app.deliberation.panel import Refused
from app.github.diffs import both_sides
from app.github.pulls import changed_files, read_pull
from app.github.shapes import ChangedFile, Pull
from app.jobs.pull_context import PullContext
from app.jobs.reading import refresh
from app.jobs.run_context import RunContext
from app.jobs.user_action import UserAction
from app.ledger.finalize_result import FinalizeResult
from app.ledger.finalizing import PlanReference
from app.ledger.ledger import Ledger
from app.ledger.runs import FinalizeRequest
from app.plans import Unreadable
from handlers.commands import FinalizeCommand


async def ask(action: UserAction, command: FinalizeCommand) -> None:
    named = PlanReference(pull=command.pull, path=command.path)
    offered = None if action.state.documents else action.pr.ledger.implements  # its own plans come first
    await _start(action, offered if offered and not (named.pull or named.path) else named)


async def _start(action: UserAction, plan: PlanReference) -> None:
    try:
        await find_basis(action.pr, action.state.pull, list(action.state.documents), plan)
    except (Refused, Unreadable) as problem:
        return await action.refuse(problem)

    def act(ledger: Ledger) -> str | None:
        if refusal := action.start(ledger, FinalizeRequest()):
            return refusal
        check.note_started(ledger, plan)
        return None

    return await action.commit(act)


async def rerun(action: UserAction) -> None:
    if asked := action.pr.ledger.finalizing:
        await _start(action, asked.plan)


async def run(context: RunContext, _: FinalizeRequest) -> None:
    pr = context.pr
    head = context.ledger.head
    pull = await read_pull(pr.client, pr.address.number)
    files = await changed_files(pr.client, pull.number)
    # GitHub does not say which commit the files belong to, so the head is read before and after.
    if not head == pull.head == (await read_pull(pr.client, pull.number)).head:
        await refresh(pr)  # or the check would end as unfinished, when it is superseded
        return await context.finish(lambda _: "stopped")
    if len(files) < pull.changed_files:
        raise Refused(
            f"GitHub lists only {len(files):,} of the {pull.changed_files:,} changed files. Split the change."
        )
    own = [plan.path for plan in context.ledger.files]
    finalizing = context.ledger.finalizing
    assert finalizing is not None
    basis = await find_basis(pr, pull, own, finalizing.plan)
    implementation = Implementation(
        files=[_change(pr, pull, file) for file in files],
        other_plans=[path for plan in context.ledger.files for path in plan.paths],
        ci=await ci.other_checks(pr, head),
        repository_url=context.ledger.url,
        commit=head,
    )
    result = await finalize(await context.panel(), basis, implementation)
    return await context.finish(
        lambda ledger: _record(context, ledger, result, finalizing.ci_reports), result.artifacts
    )


def _change(pr: PullContext, pull: Pull, file: ChangedFile) -> FileChange:
    async def read_patch() -> str:
        if file.patch:
            return file.patch
        if sides := await both_sides(pr.client, pull, file, LARGEST_FILE):
            return patch_between(*sides)
        raise NoPatch("too large")

    return FileChange(file.path, file.status, file.previous_path, read_patch)


def _record(context: RunContext, ledger: Ledger, result: FinalizeResult, ci_reports: int) -> str:
    if ledger.head != result.commit:
        return "stopped"
    assert ledger.finalizing is not None
    ledger.finalizing.ci_reports_read = ci_reports
    check.note_result(ledger, result, f"finalize.{context.run.id}", asked=bool(context.run.sender))
    return result.verdict

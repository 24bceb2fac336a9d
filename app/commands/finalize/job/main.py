"""/finalize. Once asked for, its check follows the pull request from push to push."""

from collections.abc import Sequence

from app.commands.finalize.diffs import LARGEST_FILE, Diff, patch_between, reason_to_skip
from app.commands.finalize.job.basis import (
    find_basis,
)
from app.commands.finalize.use_case import Audit, audit
from app.deliberation.panel import Refused
from app.github.diffs import both_sides
from app.github.pulls import changed_files, check_runs, read_pull
from app.github.shapes import ChangedFile, Pull
from app.jobs.pull_context import PullContext
from app.jobs.reading import refresh
from app.jobs.run_context import RunContext
from app.jobs.user_action import UserAction
from app.ledger.finalizing import Finalizing, PlanReference, PostedVerdict
from app.ledger.ledger import Ledger
from app.ledger.posts import Check, Conclusion
from app.ledger.runs import FinalizeRequest
from app.plans import Unreadable
from app.publish.outbox import rewrite
from app.rendering.render import render
from handlers.commands import FinalizeCommand

CHECK_NAME = "Plan Panel / finalize"
KIND = "finalize"


async def ask(action: UserAction, command: FinalizeCommand) -> None:
    await _start(action, PlanReference(pull=command.pull, path=command.path))


async def _start(action: UserAction, plan: PlanReference) -> None:
    try:
        await find_basis(action.pr, action.reading.pull, list(action.reading.documents), plan)
    except (Refused, Unreadable) as problem:
        return await action.refuse(problem)

    def act(ledger: Ledger) -> str | None:
        if refusal := action.start(ledger, FinalizeRequest()):
            return refusal
        last = ledger.finalizing.last if ledger.finalizing else None
        ledger.finalizing = Finalizing(plan=plan, last=last)
        _set_check(ledger, None, "running")
        return None

    return await action.commit(act)


async def rerun(action: UserAction) -> None:
    if asked := action.pr.ledger.finalizing:
        await _start(action, asked.plan)


def _set_check(ledger: Ledger, conclusion: Conclusion | None, macro: str) -> None:
    title, _, report = str(render("finalize", macro)).partition("\n")
    ledger.side_checks[CHECK_NAME] = ledger.head, Check(conclusion=conclusion, title=title, report=report)


async def watch(pr: PullContext) -> None:
    if _is_behind(pr.ledger):
        await pr.update(_catch_up)


def _is_behind(ledger: Ledger) -> bool:
    """The check is on an earlier commit, or in progress with no run to end it."""
    if CHECK_NAME not in ledger.side_checks:
        return False
    head, check = ledger.side_checks[CHECK_NAME]
    return head != ledger.head or (check.conclusion is None and all(run.kind != KIND for run in ledger.runs))


def _catch_up(ledger: Ledger) -> None:
    if not _is_behind(ledger):
        return
    if ledger.side_checks[CHECK_NAME][0] == ledger.head:
        _set_check(ledger, "action_required", "unfinished")
        return
    ledger.runs = [run for run in ledger.runs if run.kind != KIND]
    if ledger.paused_by or ledger.silent:
        _set_check(ledger, "action_required", "not_started")
    else:
        ledger.start_run(FinalizeRequest())
        _set_check(ledger, None, "running")


async def run(context: RunContext, _: FinalizeRequest) -> None:
    pr, head = context.pr, context.ledger.head
    pull = await read_pull(pr.client, pr.address.number)
    files = await changed_files(pr.client, pull.number)
    # The list of files names no commit.
    if not head == pull.head == (await read_pull(pr.client, pull.number)).head:
        await refresh(pr)  # or the check would end as unfinished, when it is superseded
        return await context.finish(lambda _: "stopped")
    if len(files) < pull.changed_files:
        raise Refused(
            f"GitHub lists only {len(files):,} of the {pull.changed_files:,} changed files. Split the change."
        )
    own = [plan.path for plan in context.ledger.files]
    assert context.ledger.finalizing is not None
    basis = await find_basis(pr, pull, own, context.ledger.finalizing.plan)
    # What a plan says is no evidence of what the code does.
    plans = {*own, *(document.path for document in basis.documents)}
    diff = await _diff(pr, pull, [file for file in files if file.path not in plans])
    ours = (await pr.service.app.identity()).id
    runs = sorted(await check_runs(pr.client, head), key=lambda each: each.id)
    result = await audit(
        await context.panel(), basis, diff, {run.name: run.conclusion for run in runs if run.app != ours}
    )
    amended = [file.path for file in files if file.path in result.plans and file.status != "added"]
    report = str(render("finalize", "report", result, amended, context.ledger.url, head))
    return await context.finish(lambda ledger: _record(context, ledger, result, report), {"finalize.md": report})


def _record(context: RunContext, ledger: Ledger, result: Audit, report: str) -> str:
    if ledger.head != context.ledger.head:
        return "stopped"
    title = str(render("finalize", "title", result))
    ledger.side_checks[CHECK_NAME] = ledger.head, Check(conclusion=_conclusion(result), title=title, report=report)
    # A push that leaves the result as it was updates the last comment.
    assert ledger.finalizing is not None
    last = ledger.finalizing.last
    if last and last.verdict == result.result and not context.run.sender:
        rewrite(ledger, last.post, report)
    else:
        context.say(ledger, report, KIND)
        ledger.finalizing.last = PostedVerdict(verdict=result.result, post=f"{KIND}.{context.run.id}")
    return result.result


def _conclusion(result: Audit) -> Conclusion:
    """What the team hides holds nobody up, and earns no green check."""
    if result.result != "SHIP":
        return "failure"
    return "neutral" if result.having("not checked") else "success"


async def _diff(pr: PullContext, pull: Pull, files: Sequence[ChangedFile]) -> Diff:
    setup = await pr.setup()
    diff = Diff(setup.privacy)
    for file in files:
        if why := reason_to_skip(setup.config, file.path, file.previous_path or ""):
            diff.skipped[file.path] = why
        elif file.patch:
            diff.add(file.path, file.status, file.patch, file.previous_path)
        elif sides := await both_sides(pr.client, pull, file, LARGEST_FILE):
            diff.add(file.path, file.status, patch_between(*sides), file.previous_path)
        else:
            diff.skipped[file.path] = "too large"
    return diff

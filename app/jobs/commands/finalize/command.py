"""/finalize. Once asked for, its check follows the pull request from push to push."""

from collections.abc import Sequence

from app.deliberation.desk import Refused
from app.deliberation.finalize.diffs import LARGEST_FILE, Diff, patch_between, reason_to_skip
from app.deliberation.finalize.protocol import Audit, audit
from app.github.diffs import both_sides
from app.github.pulls import changed_files, check_runs, read_pull
from app.github.shapes import ChangedFile, Pull
from app.jobs.commands.finalize.basis import (
    find_basis,
)
from app.jobs.reading import refresh
from app.jobs.turn import Turn
from app.jobs.visit import Visit
from app.jobs.work import Work
from app.ledger.ledger import Ledger, Run
from app.ledger.posts import Check, Conclusion
from app.plans import Unreadable
from app.words.render import render
from handlers.commands import Finalize

CHECK_NAME = "Plan Panel / finalize"
KIND = "finalize"


async def ask(turn: Turn, command: Finalize) -> None:
    try:
        await find_basis(turn.visit, turn.reading.pull, list(turn.reading.documents), command)
    except (Refused, Unreadable) as problem:
        return await turn.refuse(problem)

    def act(ledger: Ledger) -> str | None:
        if refusal := turn.start(ledger, KIND, {}):
            return refusal
        ledger.finalizing = command.model_dump_json()
        _set_check(ledger, None, "running")
        return None

    return await turn.commit(act)


async def rerun(turn: Turn) -> None:
    if asked := turn.visit.ledger.finalizing:
        await ask(turn, Finalize.model_validate_json(asked))


def _set_check(ledger: Ledger, conclusion: Conclusion | None, macro: str) -> None:
    title, _, report = str(render("finalize", macro)).partition("\n")
    ledger.side_checks[CHECK_NAME] = ledger.head, Check(conclusion=conclusion, title=title, report=report)


async def watch(visit: Visit) -> None:
    if _is_behind(visit.ledger):
        await visit.update(_catch_up)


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
        ledger.runs.append(Run(kind=KIND))
        _set_check(ledger, None, "running")


async def run(work: Work) -> None:
    visit, head = work.visit, work.ledger.head
    pull = await read_pull(visit.client, visit.address.number)
    files = await changed_files(visit.client, pull.number)
    # The list of files names no commit.
    if not head == pull.head == (await read_pull(visit.client, pull.number)).head:
        await refresh(visit)  # or the check would end as unfinished, when it is superseded
        return await work.finish(lambda _: "stopped")
    if len(files) < pull.changed_files:
        raise Refused(
            f"GitHub lists only {len(files):,} of the {pull.changed_files:,} changed files. Split the change."
        )
    own = [plan.path for plan in work.ledger.files]
    basis = await find_basis(visit, pull, own, Finalize.model_validate_json(work.ledger.finalizing))
    # What a plan says is no evidence of what the code does.
    plans = {*own, *(document.path for document in basis.documents)}
    diff = await _diff(visit, pull, [file for file in files if file.path not in plans])
    ours = (await visit.service.app.identity()).id
    runs = sorted(await check_runs(visit.client, head), key=lambda each: each.id)
    result = await audit(await work.desk(), basis, diff, {run.name: run.conclusion for run in runs if run.app != ours})
    amended = [file.path for file in files if file.path in result.plans and file.status != "added"]
    report = str(render("finalize", "report", result, amended, work.ledger.url, head))
    return await work.finish(lambda ledger: _record(work, ledger, result, report), {"finalize.md": report})


def _record(work: Work, ledger: Ledger, result: Audit, report: str) -> str:
    if ledger.head != work.ledger.head:
        return "stopped"
    title = str(render("finalize", "title", result))
    ledger.side_checks[CHECK_NAME] = ledger.head, Check(conclusion=_conclusion(result), title=title, report=report)
    # A push that leaves the result as it was updates the last comment.
    last = next((post for key, post in reversed(ledger.posts.items()) if key.startswith(f"{KIND}.")), None)
    if last and not work.run.sender and last.body.partition(":")[0] == report.partition(":")[0]:
        last.body = report
    else:
        work.say(ledger, report, KIND)
    return result.result


def _conclusion(result: Audit) -> Conclusion:
    """What the team hides holds nobody up, and earns no green check."""
    if result.result != "SHIP":
        return "failure"
    return "neutral" if result.having("not checked") else "success"


async def _diff(visit: Visit, pull: Pull, files: Sequence[ChangedFile]) -> Diff:
    setup = await visit.setup()
    diff = Diff(setup.privacy)
    for file in files:
        if why := reason_to_skip(setup.config, file.path, file.previous_path or ""):
            diff.skipped[file.path] = why
        elif file.patch:
            diff.add(file.path, file.status, file.patch, file.previous_path)
        elif sides := await both_sides(visit.client, pull, file, LARGEST_FILE):
            diff.add(file.path, file.status, patch_between(*sides), file.previous_path)
        else:
            diff.skipped[file.path] = "too large"
    return diff

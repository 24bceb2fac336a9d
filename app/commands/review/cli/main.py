"""plan-panel review: the same rules as on a pull request, with run folders for a memory."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from app.commands.fix.cli import fix_plan, fixes_json, show_fixes
from app.commands.review.case import ReviewOptions
from app.commands.review.cli.actions import show_for_actions
from app.commands.review.cli.dry_run import show_dry_run
from app.commands.review.cli.flags import ReviewFlags
from app.commands.review.cli.responses import Responses, apply_responses, decide
from app.commands.review.cli.run import run_plan
from app.commands.review.cli.subjects import Selection, Subject, select_files
from app.commands.review.use_case import PLANS_AT_ONCE
from app.config import check_roles
from app.deliberation.panel import Progress, together
from app.local import terminal
from app.local.decisions import prompt_for_answer
from app.local.ledgers import save_ledger
from app.local.locks import PlanLocks
from app.local.printing import show_result
from app.local.project import STANDARD_INPUT
from app.local.results import PlanResult, exit_status, results_json
from app.local.terminal import BadInput
from app.settings import Settings


async def review_files(names: list[str], flags: ReviewFlags) -> int:
    with PlanLocks() as locks:
        if flags.fix:
            return await _review_and_fix(names, flags, locks)
        return await _review(names, flags, None if flags.dry_run else locks)  # a dry run saves nothing


async def _review(names: list[str], flags: ReviewFlags, locks: PlanLocks | None) -> int:
    async with _select(names, flags, locks) as selection:
        _check_roles(selection, flags)
        responses = _respond(selection, flags)
        if flags.dry_run:
            await show_dry_run(selection, flags.options, as_json=flags.as_json, with_text=flags.show_text)
            report_failures(selection.unreviewed)
            return exit_status(selection.unreviewed)
        reviewed = await run_all(selection.subjects, flags.options, responses)
    return _report(selection, reviewed, flags)


async def _review_and_fix(names: list[str], flags: ReviewFlags, locks: PlanLocks) -> int:
    """Reviews, edits the plans that have something to fix, and reviews those once more."""
    if flags.dry_run or any(name == STANDARD_INPUT or _is_url(name) for name in names):
        raise BadInput("--fix edits files, so it does not go with --dry-run, standard input or a pull request's URL.")
    max_kib = Settings.load().max_plan_kib
    selection = await select_files(names, flags.options, max_kib, locks)
    subjects = selection.subjects
    _check_roles(selection, flags)
    results = await run_all(subjects, flags.options, _respond(selection, flags))
    records = [result.record for result in results]
    fixed_plans = []
    for index, subject in enumerate(subjects):
        if (fixed := await fix_plan(subject)) is None:
            continue
        fixed_plans.append(fixed)
        records.append(fixed.record)
        if not flags.as_json:
            if fixed.edited:
                show_result(results[index], with_decisions=False)
            show_fixes(fixed)
        if fixed.edited:
            as_an_edit = replace(flags.options, force=False)
            [subjects[index]] = (await select_files([subject.name], as_an_edit, max_kib, locks=None)).subjects
            [again] = await run_all([subjects[index]], as_an_edit, {})
            results[index] = replace(again, disputes=results[index].disputes if flags.as_json else ())
            records.append(again.record)
        elif fixed.failure:
            results[index] = replace(results[index], failure=fixed.failure)
    cost = round(sum(record.cost_usd for record in records if record), 6)
    return _report(selection, results, flags, {"fixes": list(map(fixes_json, fixed_plans)), "cost_usd": cost})


def _check_roles(selection: Selection, flags: ReviewFlags) -> None:
    for subject in selection.subjects:
        check_roles(flags.options.roles, subject.setup.roles)


def _is_url(name: str) -> bool:
    return name.lower().startswith(("https://", "http://"))


def _report(
    selection: Selection, reviewed: Sequence[PlanResult], flags: ReviewFlags, more_json: dict[str, object] | None = None
) -> int:
    """Prints the results, and returns the exit status."""
    results = [*reviewed, *selection.unreviewed]
    if flags.as_json:
        terminal.print_json(results_json(results) | {"note": selection.note or None} | (more_json or {}))
    elif flags.for_actions:
        show_for_actions(results, selection.note)
    else:
        _show(selection, reviewed)
    report_failures(results)
    return exit_status(results)


@asynccontextmanager
async def _select(names: Sequence[str], flags: ReviewFlags, locks: PlanLocks | None) -> AsyncIterator[Selection]:
    """The plans in the named files, or in the named pull request."""
    settings = Settings.load()
    if not any(map(_is_url, names)):
        selection = await select_files(names, flags.options, settings.max_plan_kib, locks)
        for notice in dict.fromkeys(notice for each in selection.subjects for notice in each.setup.notices):
            terminal.complain(notice)
        yield selection
        return
    if len(names) > 1:
        raise BadInput("Give one pull request's URL, or files, but not both.")
    from app.commands.review.cli.pull import select_pull  # githubkit is slow to import

    async with select_pull(names[0], flags, settings, locks) as selection:
        yield selection


def _respond(selection: Selection, flags: ReviewFlags) -> dict[str, Responses]:
    """Applies each response to the plan that it is about. Returns the responses by the plan's name."""
    if not flags.responses:
        if flags.plan:
            raise BadInput("--plan goes with --dismiss, --reopen, --decide or --dispute.")
        return {}
    if flags.dry_run:
        raise BadInput("--dry-run changes nothing, so it does not go with --dismiss, --reopen, --decide or --dispute.")
    if not selection.subjects:
        raise BadInput(selection.note or selection.unreviewed[0].failure)
    subjects = [_named(selection.subjects, flags.plan)] if flags.plan else selection.subjects
    if len(subjects) > 1 and not subjects[0].gated:
        raise BadInput("--dismiss, --reopen, --decide and --dispute go with one plan at a time.")
    responses = {subject.name: flags.responses.about(subject, among=subjects) for subject in subjects}
    for subject in subjects:
        apply_responses(subject, responses[subject.name])
    return responses


def _named(subjects: Sequence[Subject], path: str) -> Subject:
    for subject in subjects:
        if Path(path) in map(Path, (subject.name, *subject.document.paths)):
            return subject
    raise BadInput(f"--plan takes one of these, not {path}: {', '.join(subject.name for subject in subjects)}.")


async def run_all(
    subjects: Sequence[Subject], options: ReviewOptions, responses: dict[str, Responses]
) -> list[PlanResult]:
    disputes = {name: each.disputes for name, each in responses.items()}
    places = asyncio.Semaphore(PLANS_AT_ONCE)
    with terminal.progress() as progress:

        def progress_of(subject: Subject) -> Progress:
            prefix = f"{subject.name} " if len(subjects) > 1 else ""
            return lambda role, state: progress(terminal.plain(prefix + role).plain, state)

        async def run(subject: Subject) -> PlanResult:
            async with places:
                return await run_plan(subject, options, disputes.get(subject.name, []), progress_of(subject))

        return await together(map(run, subjects))


def _show(selection: Selection, reviewed: Sequence[PlanResult]) -> None:
    if selection.note:
        terminal.say("PASS: no plan to review.", "bold green")
        terminal.say(selection.note, "dim")
    for subject, result in zip(selection.subjects, reviewed, strict=True):
        asking = terminal.interactive() and bool(result.ledger.open_decisions)
        show_result(result, with_decisions=not asking)
        if asking:
            _ask_decisions(subject, result)
    for result in selection.unreviewed:
        show_result(result, with_decisions=True)


def _ask_decisions(subject: Subject, result: PlanResult) -> None:
    """Saves each answer as it is given, so that Ctrl-C at the next question loses nothing."""
    assert result.folder is not None
    for decision in result.ledger.open_decisions:
        if decision.open and (answer := prompt_for_answer(decision)):
            decide(subject, answer)
            save_ledger(result.folder, result.local_ledger)
    terminal.say(f"\nNow: {result.headline}")


def report_failures(results: Sequence[PlanResult]) -> None:
    for failure in dict.fromkeys(result.failure for result in results if result.failure):
        terminal.complain(failure)

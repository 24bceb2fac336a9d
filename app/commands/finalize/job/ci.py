"""Keeps a result in step with the commit's other checks. No model is asked again."""

from dataclasses import replace

from app.commands.finalize.job.check import note_result
from app.github.pulls import check_runs
from app.github.statuses import status_conclusions
from app.jobs.pull_context import PullContext, Service
from app.ledger.finalize_result import FinalizeResult
from app.ledger.ledger import Ledger
from app.store.queue import Job
from handlers.requests import CiReported

JOB = "follow_ci"


async def other_checks(pr: PullContext, commit: str) -> dict[str, str | None]:
    """The conclusion of each commit status and of each check's newest run, except for our own."""
    ours = (await pr.service.app.identity()).id
    runs = sorted(await check_runs(pr.client, commit), key=lambda run: run.id)
    conclusions = {run.name: run.conclusion for run in runs if run.app != ours}
    statuses = await status_conclusions(pr.client, commit) if "statuses" in await pr.permissions() else {}
    for name, conclusion in statuses.items():
        conclusions[f"{name} (status)" if name in conclusions else name] = conclusion
    return conclusions


async def note_report(service: Service, report: CiReported) -> None:
    """Counts the report for each pull request at its commit. CI is read a little later, so one read serves many."""

    def count(ledger: Ledger) -> None:
        if ledger.finalizing:
            ledger.finalizing.ci_reports += 1

    def follow(ledger: Ledger) -> list[Job]:
        return [Job(JOB, {"address": ledger.address.model_dump()}, delay=service.settings.settle_seconds)]

    ledgers = service.store.ledgers
    for ledger in await ledgers.at_head(report.repo.id, report.head_sha):
        if ledger.open and ledger.finalizing:
            await ledgers.update(ledger.address, count, follow)


async def watch(pr: PullContext) -> None:
    before = pr.ledger.finalizing
    if before is None or not before.is_behind_ci:
        return
    conclusions = await other_checks(pr, before.head)

    def change(ledger: Ledger) -> None:
        now = ledger.finalizing
        if now is None or now.head != before.head or now.ci_reports_read >= before.ci_reports:
            return  # a later read has been stored
        if isinstance(now.result, FinalizeResult):
            now.ci_reports_read = before.ci_reports
            result = replace(now.result, ci=conclusions)
            if result != now.result:
                note_result(ledger, result, f"finalize.ci{before.ci_reports}", asked=False)

    await pr.update(change)

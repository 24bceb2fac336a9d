"""plan-panel stats: what the reviews of a period found, and what they cost."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from app.cli.runs.sources import Sources, open_sources
from app.cli.runs.stats_tables import print_summary
from app.ledger.ledger import Ledger
from app.ledger.local_ledger import LocalLedger
from app.local.folders import LOCAL_LEDGER, read_artifact
from app.local.terminal import PASSED, BadInput, print_json, say
from app.stats.facts import Fact, Facts
from app.stats.gathering import Gatherer
from app.stats.page import render_page
from app.stats.period import read_period
from app.stats.summary import PeriodSummary
from app.store.store import Store


async def stats(
    repository: str | None,
    since: str | None,
    until: str | None,
    timezone: str,
    by: str,
    html: Path | None,
    as_json: bool,
) -> int:
    now = datetime.now(UTC)
    period = read_period(since, until, timezone, now)
    async with open_sources() as sources:
        summary = PeriodSummary(await _gather(sources, repository, now), period, now)
    if html:
        _write_page(summary, html)
    if as_json:
        print_json(summary.as_json(by))
    elif html:
        say(f"Wrote {html}", whole=True)
    else:
        print_summary(summary, by)
    return PASSED


def _write_page(summary: PeriodSummary, file: Path) -> None:
    try:
        file.expanduser().write_text(render_page(summary), encoding="utf-8")
    except OSError as error:
        raise BadInput(f"{file} cannot be written: {error.strerror}.") from None


async def _gather(sources: Sources, repository: str | None, now: datetime) -> Facts:
    facts = Facts()
    if repository and not await sources.repositories(repository):
        raise BadInput(f"--repo: nothing is on record for {repository}. `stats --by repo` lists the repositories.")
    if store := sources.store:
        names = await store.ledgers.repositories()
        for repo_id in await sources.repositories(repository):
            facts.all += await _service_facts(store, repo_id, Gatherer(names[repo_id], now))
    if repository is None:
        facts.all += _terminal_facts(sources, now)
    return facts


async def _service_facts(store: Store, repo_id: int, gatherer: Gatherer) -> Iterator[Fact]:
    archive = store.archive(repo_id)
    async for record in archive.run_records.without_artifacts():
        gatherer.add_run(record)
    async for ledger in store.ledgers.of_repository(repo_id):
        gatherer.add_pull(ledger, await _threads(store, ledger))
    gatherer.add_feedback(await archive.feedback())
    return gatherer.facts()


async def _threads(store: Store, ledger: Ledger) -> dict[str, str]:
    """The addresses of its posts, by key. Only blockers are linked to."""
    if not any(finding.is_design_flaw for plan in ledger.known_plans for finding in plan.findings):
        return {}
    page = await store.shown.page(ledger.address)
    return {key: post.url for key, post in page.posts.items()}


def _terminal_facts(sources: Sources, now: datetime) -> Iterator[Fact]:
    gatherers: dict[str, Gatherer] = {}
    for record, folder in sorted(sources.local_runs(), key=lambda run: run[0].started):
        name = f"{Path(record.repository).name} (terminal)"
        gatherer = gatherers.setdefault(record.repository, Gatherer(name, now))
        gatherer.add_run(record)
        if record.kind != "draft" and (file := folder / LOCAL_LEDGER).is_file():
            gatherer.add_terminal_run(read_artifact(LocalLedger, file).ledger, record)
    for gatherer in gatherers.values():
        yield from gatherer.facts()

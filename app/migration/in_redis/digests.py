"""Digests each text of format 1 under today's rule for substance, so that `app.jobs.versions` can recognise it.

A text's digest is written last, so an interrupted pass comes back to it.
"""

import structlog

from app.jobs.setup import last_valid_setup
from app.jobs.versions import Versions, blob_alias, versions_of
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.versions import renew_passages
from app.migration.upgrade import UNREADABLE
from app.store.store import Store

UNKNOWN_PATH = "plan.md"
log = structlog.get_logger()


async def digest_old_texts(store: Store) -> None:
    for repo_id in await store.ledgers.repositories():
        archive = store.archive(repo_id)
        if await archive.texts.size() <= await archive.digests.size():
            continue
        try:
            versions = Versions(archive, (await last_valid_setup(archive)).privacy)
            await _Digester(store, repo_id, versions).digest_all()
        except UNREADABLE as error:
            log.error("stored texts cannot be upgraded", repository_id=repo_id, error=type(error).__name__)


class _Digester:
    def __init__(self, store: Store, repo_id: int, versions: Versions) -> None:
        self._ledgers = store.ledgers
        self._repo_id = repo_id
        self._archive = store.archive(repo_id)
        self._versions = versions
        self._paths: dict[str, str] = {}  # by version: a file's name says how its text is read

    async def digest_all(self) -> None:
        async for ledger in self._ledgers.of_repository(self._repo_id):
            for plan in [*ledger.plans.values(), *ledger.shelved.values()]:
                await self._note_plan(plan)
                await self._renew_passages(ledger, plan)
        async for version, _ in self._archive.texts.stored_items():
            if not await self._archive.digests.has(version):
                await self._digest(version)

    async def _note_plan(self, plan: Plan) -> None:
        for version in versions_of(plan):
            self._paths.setdefault(version, plan.path)
            await self._name_by_blob(plan, version)

    async def _name_by_blob(self, plan: Plan, version: str) -> None:
        if plan.blob and version in (plan.version, plan.baseline) and not await self._archive.digests.has(version):
            await self._archive.aliases.keep(blob_alias(plan.blob, merged=version != plan.version), version)

    async def _renew_passages(self, ledger: Ledger, plan: Plan) -> None:
        if plan.review is None or not ledger.decisions_on(plan) or await self._archive.digests.has(plan.review.version):
            return
        reviewed = await self._versions.text(plan.path, plan.review.version)
        if reviewed and renew_passages(ledger.decisions_on(plan), reviewed):
            await self._ledgers.update(ledger.address, lambda now: renew_passages(now.decisions_on(plan), reviewed))

    async def _digest(self, version: str) -> None:
        for snapshot in (await self._ledgers.snapshots(self._repo_id, version)).values():
            self._paths.setdefault(version, snapshot.plan.path)
            await self._name_by_blob(snapshot.plan, version)
        if document := await self._versions.text(self._paths.get(version, UNKNOWN_PATH), version):
            await self._archive.note_digest(version, document.substance_digest)

"""Digests each text of format 1 under today's rule for substance, so that `app.jobs.versions` can recognise it.

A text's digest is written last, so an interrupted pass comes back to it.
"""

from app.jobs.setup import last_valid_setup
from app.jobs.versions import Versions, blob_alias, versions_of
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.versions import renew_passages
from app.migration.in_redis.damage import skipping_damage
from app.plans import Document
from app.store.hashes import MutableHash
from app.store.keys import EVERY_LEDGER, parse_key
from app.store.store import Store

UNKNOWN_PATH = "plan.md"


async def digest_old_texts(store: Store) -> None:
    repositories = {repo_id: _OldTexts(store, repo_id) for repo_id in await store.ledgers.repositories()}
    due = {repo_id: texts for repo_id, texts in repositories.items() if await texts.any_undigested()}
    if not due:
        return
    async for key in store.connection.redis.scan_iter(EVERY_LEDGER, 1000):
        parsed = parse_key(key.decode())
        if parsed and parsed.repo_id in due:
            with skipping_damage(key.decode()):
                await due[parsed.repo_id].learn_from_ledger(parsed.name)
    for texts in due.values():
        await texts.digest_all()


class _OldTexts:
    """Those of one repository."""

    def __init__(self, store: Store, repo_id: int) -> None:
        self._store = store
        self._repo_id = repo_id
        self._archive = store.archive(repo_id)
        # By version, until all are digested: a file's name says how its text is read.
        self._paths = MutableHash(store.connection, repo_id, "text-paths")
        self._versions: Versions | None = None

    async def any_undigested(self) -> bool:
        return await self._archive.texts.size() > await self._archive.digests.size()

    async def learn_from_ledger(self, name: str) -> None:
        if ledger := await self._store.ledgers.find(self._repo_id, name):
            await self._store.ledgers.list_under_plans(ledger)
            for plan in ledger.known_plans:
                for version in versions_of(plan):
                    await self._learn_from_plan(plan, version)
                await self._renew_passages(ledger, plan)

    async def digest_all(self) -> None:
        async for version, _ in self._archive.texts.stored_items():
            if not await self._archive.digests.has(version):
                with skipping_damage(f"{self._archive.texts.key} {version}"):
                    await self._digest(version)
        await self._store.connection.redis.delete(self._paths.key)

    async def _learn_from_plan(self, plan: Plan, version: str) -> None:
        if await self._archive.digests.has(version) or not await self._archive.texts.has(version):
            return
        await self._paths.keep(version, plan.path)
        if plan.blob and version in (plan.version, plan.baseline):
            await self._archive.aliases.keep(blob_alias(plan.blob, merged=version != plan.version), version)

    async def _renew_passages(self, ledger: Ledger, plan: Plan) -> None:
        if plan.review is None or not ledger.decisions_on(plan) or await self._archive.digests.has(plan.review.version):
            return
        reviewed = await self._document(plan.path, plan.review.version)
        if reviewed and renew_passages(ledger.decisions_on(plan), reviewed):
            await self._store.ledgers.update(
                ledger.address, lambda now: renew_passages(now.decisions_on(plan), reviewed)
            )

    async def _digest(self, version: str) -> None:
        for snapshot in (await self._store.ledgers.snapshots(self._repo_id, version)).values():
            await self._learn_from_plan(snapshot.plan, version)
        document = await self._document(await self._paths.get(version) or UNKNOWN_PATH, version)
        # Another process may have finished meanwhile, and taken the paths away.
        if document and not await self._archive.digests.has(version):
            await self._archive.note_digest(version, document.substance_digest)

    async def _document(self, path: str, version: str) -> Document | None:
        self._versions = self._versions or Versions(self._archive, (await last_valid_setup(self._archive)).privacy)
        return await self._versions.text(path, version)

"""Finds the version under which a repository has a text on record. See `app.ledger.versions`."""

from collections import defaultdict

from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.versions import renew_passages, shows_nothing_new, spare_version
from app.plans import Document
from app.privacy import PrivacyFilter
from app.store.store import Store

UNKNOWN_PATH = "plan.md"


class Versions:
    def __init__(self, store: Store, repo_id: int, privacy: PrivacyFilter) -> None:
        self._store = store
        self._repo_id = repo_id
        self._privacy = privacy
        self._archive = store.archive(repo_id)

    async def text(self, path: str, version: str) -> Document | None:
        text = await self._archive.texts.get(version)
        return None if text is None else Document.of(path, text, self._privacy).as_version(version)

    async def recognise(self, document: Document, ledger: Ledger, alias: str) -> Document:
        """The document under its version on record. `alias` says which file it is: see `blob_alias`."""
        digest = document.substance_digest
        plans = [*ledger.plans.values(), *ledger.shelved.values()]
        own = [version for plan in plans if plan.path == document.path for version in _versions_of(plan)]
        of_file, of_digest = await self._archive.aliases.get_many([alias, digest])
        candidates = [version for version in (*own, of_file, digest) if version]
        digests = dict(zip(candidates, await self._archive.digests.get_many(candidates), strict=True))
        # Several earlier versions may now have one substance, so the pull request's own comes first.
        for version in candidates[:-1]:
            if digests[version] == digest:
                return document.as_version(version)
        if of_file and (stored := await self.text(document.path, of_file)) and shows_nothing_new(stored, document):
            await self._note(of_file, digest)
            return document.as_version(of_file)
        is_free = digests[digest] in (None, digest)
        return document.as_version(of_digest or (digest if is_free else spare_version(digest)))

    async def catch_up(self) -> None:
        """Digests the texts that an earlier release stored. It is safe to interrupt and to repeat."""
        if await self._archive.all_digested():
            return
        async with self._store.locks.hold(f"versions:{self._repo_id}"):
            versions = await self._archive.undigested()
            ledgers = await self._store.ledgers.of_repository(self._repo_id) if versions else []
            carriers: dict[str, list[tuple[Ledger, Plan]]] = defaultdict(list)
            for ledger in ledgers:
                for plan in [*ledger.plans.values(), *ledger.shelved.values()]:
                    for version in _versions_of(plan):
                        carriers[version].append((ledger, plan))
            for version in versions:
                await self._digest(version, carriers[version])

    async def _digest(self, version: str, carriers: list[tuple[Ledger, Plan]]) -> None:
        snapshots = await self._store.ledgers.snapshots(self._repo_id, version)
        plans = [*(plan for _, plan in carriers), *(snapshot.plan for snapshot in snapshots.values())]
        document = await self.text(plans[0].path if plans else UNKNOWN_PATH, version)
        if document is None:
            return
        for plan in plans:
            if plan.blob and version in (plan.version, plan.baseline):
                await self._archive.aliases.keep(blob_alias(plan.blob, merged=version != plan.version), version)
        for ledger, plan in carriers:
            was_reviewed = plan.review is not None and plan.review.version == version
            if was_reviewed and renew_passages(ledger.decisions_on(plan), document):
                await self._renew_passages(ledger, plan, document)
        await self._note(version, document.substance_digest)

    async def _renew_passages(self, ledger: Ledger, plan: Plan, document: Document) -> None:
        await self._store.ledgers.update(ledger.address, lambda now: renew_passages(now.decisions_on(plan), document))

    async def _note(self, version: str, digest: str) -> None:
        if digest != version:
            await self._archive.aliases.keep(digest, version)
        await self._archive.digests.put(version, digest)


def blob_alias(blob: str, *, merged: bool = False) -> str:
    """Names a file by its blob. The blob of a `merged` text was not stored, so it goes by that of the edit to it."""
    return f"before:{blob}" if merged else f"blob:{blob}"


def _versions_of(plan: Plan) -> list[str]:
    reviewed = plan.review.version if plan.review else None
    return [version for version in dict.fromkeys((plan.version, plan.baseline, reviewed)) if version]

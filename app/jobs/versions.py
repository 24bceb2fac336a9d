"""Finds the version under which a repository has a text on record. See `app.ledger.versions`."""

from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.versions import shows_nothing_new, spare_version
from app.plans import Document, restore
from app.privacy import PrivacyFilter
from app.store.archive import Archive


class Versions:
    def __init__(self, archive: Archive, privacy: PrivacyFilter) -> None:
        self._privacy = privacy
        self._archive = archive

    async def text(self, path: str, version: str) -> Document | None:
        text = await self._archive.texts.get(version)
        return None if text is None else restore(path, text, self._privacy).as_version(version)

    async def recognise(self, document: Document, ledger: Ledger, alias: str) -> Document:
        """The document under its version on record. `alias` says which file it is: see `blob_alias`."""
        digest = document.substance_digest
        plans = ledger.known_plans
        own = [version for plan in plans if plan.path == document.path for version in versions_of(plan)]
        of_file, of_digest = await self._archive.aliases.get_many([alias, digest])
        candidates = [version for version in (*own, of_file, digest) if version]
        digests = dict(zip(candidates, await self._archive.digests.get_many(candidates), strict=True))
        # Several earlier versions may now have one substance, so the pull request's own comes first.
        for version in candidates[:-1]:
            if digests[version] == digest:
                return document.as_version(version)
        if of_file and (stored := await self.text(document.path, of_file)) and shows_nothing_new(stored, document):
            await self._archive.note_digest(of_file, digest)
            return document.as_version(of_file)
        is_free = digests[digest] in (None, digest)
        return document.as_version(of_digest or (digest if is_free else spare_version(digest)))


def blob_alias(blob: str, *, merged: bool = False) -> str:
    """Names a file by its blob. The blob of a `merged` text was not stored, so it goes by that of the edit to it."""
    return f"before:{blob}" if merged else f"blob:{blob}"


def versions_of(plan: Plan) -> list[str]:
    """Its current text, the merged one that it edits, and the one that was last reviewed."""
    reviewed = plan.review.version if plan.review else None
    return [version for version in dict.fromkeys((plan.version, plan.baseline, reviewed)) if version]

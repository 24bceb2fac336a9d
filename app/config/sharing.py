"""What must still be true on GitHub for a repository to be given text from another."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.config.audience import PUBLIC, Audience
from app.config.organisation import Organisation, RecordSource, is_shared_repository


@dataclass(frozen=True)
class SharingCondition:
    """That a repository is still public, or that nothing has been pushed to it."""

    repository: str  # owner/repo
    pushed_at: str | None = None  # None if it must be public

    def holds(self, visibility: str, pushed_at: str) -> bool:
        return visibility == PUBLIC if self.pushed_at is None else pushed_at == self.pushed_at


def sharing_conditions(
    organisation: Organisation, audience: Audience, records: Sequence[RecordSource]
) -> frozenset[SharingCondition]:
    """For these records and the shared roles. All that `share_with` gives rests on one condition: an unchanged file."""
    sources = [(source.repository, source.share_with) for source in records]
    is_its_own = is_shared_repository(audience.name)
    if organisation.config and organisation.roles and organisation.is_open_to(audience) and not is_its_own:
        sources.append((organisation.repository, organisation.config.share_with))
    unchanged = SharingCondition(organisation.repository, organisation.pushed_at)
    conditions = frozenset(
        unchanged if audience.is_among(shared) else SharingCondition(name) for name, shared in sources
    )
    if organisation.reachable:
        return conditions
    return conditions - {unchanged, SharingCondition(organisation.repository)}  # what it last said holds

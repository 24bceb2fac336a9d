"""What the publisher has put on GitHub. Each write there is noted here first, under a lock, as unconfirmed."""

from datetime import datetime

from pydantic import BaseModel

from app.ledger.ledger import Address
from app.migration import upgrade
from app.store.connection import Connection
from app.store.encoding import pack, unpack_document
from app.store.expiry import FINISHED_CHECK_SECONDS
from app.store.keys import repo_key
from app.store.locks import Lease


class ShownPost(BaseModel):
    id: int | None = None  # none while the outcome of posting it is unknown
    url: str = ""
    threaded: bool = False
    digest: str = ""
    resolved: bool = False
    sent_at: float = 0  # while the outcome is unknown
    # For a decision's comment: its ticks and the decision's acts, when the two last agreed.
    boxes: list[str] = []
    acts: list[str] = []
    unheard_since: float = 0  # when a tick was first seen that no delivery had brought
    resets: int = 0  # how often such a tick was undone


class ShownCheck(BaseModel):
    external_id: str  # tells this check run from others of its name
    id: int | None = None
    conclusion: str | None = None
    digest: str = ""  # empty while the outcome of a write is unknown
    sent_at: float = 0  # while the outcome of creating it is unknown

    @property
    def seconds_to_keep(self) -> int:
        """0 is for good: a check that may be in progress must be found again, to end it."""
        return FINISHED_CHECK_SECONDS if self.conclusion and self.digest else 0


class Page(BaseModel):
    """What one pull request's page shows."""

    heads: list[str] = []  # commits whose check this pull request may still have to update
    posts: dict[str, ShownPost] = {}
    rejections: dict[str, int] = {}  # how often GitHub would not take a text, by its digest
    linked_check: int | None = None  # the check run that the summary links to
    # The texts whose result people have been shown, and since when, on GitHub's clock.
    fingerprint: str = ""
    since: datetime | None = None

    def key_of(self, comment_id: int) -> str | None:
        return next((key for key, shown in self.posts.items() if shown.id == comment_id), None)

    def thread_of(self, key: str) -> int | None:
        """Where replies to our post `key` appear: in its thread, or with None in the conversation."""
        shown = self.posts.get(key)
        return shown.id if shown and shown.threaded else None


class ShownPages:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis

    async def page(self, address: Address) -> Page:
        stored = await self._redis.get(repo_key(address.repo.id, "page", address.key))
        return Page.model_validate_json(unpack_document(stored, upgrade.page)) if stored else Page()

    async def save_page(self, lease: Lease, address: Address, page: Page) -> None:
        key = repo_key(address.repo.id, "page", address.key)
        ledger_key = repo_key(address.repo.id, "ledger", address.key)
        await lease.set(key, pack(page.model_dump_json()), expires_with=ledger_key)

    async def check(self, repo_id: int, head: str, name: str) -> ShownCheck | None:
        stored = await self._redis.get(repo_key(repo_id, "check", head, name))
        return ShownCheck.model_validate_json(stored) if stored else None

    async def save_check(self, lease: Lease, repo_id: int, head: str, name: str, shown: ShownCheck) -> None:
        await lease.set(repo_key(repo_id, "check", head, name), shown.model_dump_json(), seconds=shown.seconds_to_keep)

"""What every job has in hand while it deals with one pull request."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar

from app.deliberation.setup import Setup
from app.github.app import App
from app.github.issues import read_issue
from app.github.pulls import read_pull
from app.github.shapes import Pull
from app.jobs.setup import last_valid_setup, read_setup
from app.jobs.versions import Versions
from app.ledger.gate import BLOCKING, conclusion
from app.ledger.ledger import Address, Ledger
from app.ledger.timekeeping import keeping_time
from app.llm import Models
from app.plans import Document
from app.publish.announcements import announce_changes
from app.publish.publisher import Publisher
from app.settings import Settings
from app.store.ledgers import refresh_job
from app.store.queue import Job
from app.store.spending import Balance
from app.store.store import Store

T = TypeVar("T")


@dataclass(frozen=True)
class Service:
    """What all the jobs of a worker share."""

    settings: Settings
    store: Store
    app: App
    models: Models


def _announcing(change: Callable[[Ledger], T]) -> Callable[[Ledger], T]:
    """`change`, with its moments noted, followed by whatever posts it calls for."""

    def change_and_announce(ledger: Ledger) -> T:
        with keeping_time(ledger, datetime.now(UTC)):
            result = change(ledger)
        announce_changes(ledger)
        return result

    return change_and_announce


class PullContext:
    """A job's way to one pull request: its GitHub client, its ledger and its publisher."""

    def __init__(self, service: Service, address: Address) -> None:
        self.service = service
        self.address = address
        self.store = service.store
        self.settings = service.settings
        self.client = service.app.client(address.repo)
        self.archive = service.store.archive(address.repo.id)
        self.publisher = Publisher(self.store, service.app, self.client, address, self.settings.writes_per_minute)
        self.ledger = Ledger(address=address)  # as last loaded or written
        self._setup: Setup | None = None

    async def load(self) -> Ledger:
        self.ledger = await self.store.ledgers.load(self.address)
        return self.ledger

    async def update(
        self, change: Callable[[Ledger], T], follow_up: Callable[[Ledger], Sequence[Job]] | None = None
    ) -> T:
        """Change the ledger, add the posts that this calls for, and queue the `follow_up` jobs, all in one write.

        `change` is called again if someone else wrote first, so it must touch nothing but the ledger.
        """
        self.ledger, result = await self.store.ledgers.update(self.address, _announcing(change), follow_up)
        return result

    async def fetch(self) -> Pull:
        """The pull request or issue as GitHub has it now."""
        address = self.address
        if address.is_issue:
            return await read_issue(self.client, address.repo, address.number)
        return await read_pull(self.client, address.number)

    async def fresh_setup(self, pull: Awaitable[Pull] | None = None) -> Setup:
        """`pull` is a read that is under way. It tells who can see the repository, which saves a request."""
        self._setup = await read_setup(self.service.app, self.store, self.address.repo, self.client, pull)
        return self._setup

    async def setup(self) -> Setup:
        """The config and roles as last read from GitHub, by this job or an earlier one."""
        self._setup = self._setup or await last_valid_setup(self.archive)
        return self._setup

    async def permissions(self, *, fresh: bool = False) -> dict[str, str]:
        repo = self.address.repo
        return (await self.service.app.token(repo.installation, repo.id, fresh=fresh)).permissions

    async def may_write(self, permission: str) -> bool:
        """A token may predate a grant, so a lack is confirmed with a new one."""
        if (await self.permissions()).get(permission) == "write":
            return True
        return (await self.permissions(fresh=True)).get(permission) == "write"

    async def limits(self) -> tuple[float, Balance]:
        """The cap on one run, and the limits on the pull request and the month. Config can only lower them."""
        budget = (await self.setup()).config.budget
        settings = self.settings
        shared = Balance(budget.lowers("pr", settings.pr_budget), budget.lowers("month", settings.month_budget))
        return budget.lowers("run", settings.run_budget), shared

    async def refreshes_for(self, versions: Iterable[str]) -> list[Job]:
        """A refresh for each other pull request that has carried one of these texts, and for each queued commit."""
        repo = self.address.repo
        ledgers = self.store.ledgers
        addresses: set[Address] = set()
        queued: list[Ledger] = []
        for version in versions:
            numbers = await ledgers.pulls_with_version(repo.id, version)
            addresses |= {Address(repo=repo, number=number) for number in numbers}
            queued += await ledgers.queued_with_version(repo.id, version)
        if self.ledger.hold_override:  # such a pull request lists no plans, so no text leads to its queued commit
            queued += [each for each in await ledgers.all_queued(repo.id) if each.address.number == self.address.number]
        addresses |= {each.address for each in queued if await self._may_still_merge(each)}
        return [refresh_job(address) for address in addresses if address.key != self.address.key]

    async def _may_still_merge(self, queued: Ledger) -> bool:
        """Whether that commit of the merge queue is an open pull request's, and its check would let it in."""
        origin = await self.store.ledgers.find(self.address.repo.id, str(queued.address.number))
        return origin is not None and origin.open and conclusion(queued) not in BLOCKING

    async def versions(self) -> Versions:
        return Versions(self.archive, (await self.setup()).privacy)

    async def keep_text(self, document: Document) -> None:
        plan = self.ledger.plans.get(document.path)
        earlier = plan.version if plan else None
        await self.archive.keep_text(document.digest, document.text, document.substance_digest, earlier)

    async def earlier_text(self, path: str, version: str) -> Document | None:
        return await (await self.versions()).text(path, version)

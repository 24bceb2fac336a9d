"""What the steps and the assumptions share: who acts, where, and how to wait for the service."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from app.archive import RunRecord
from app.cli.selftest.results import Failed, NotChecked, SelftestResult
from app.cli.selftest.scratch import Scratch
from app.config import RepoConfig
from app.github.app import App
from app.github.client import RepoClient
from app.github.errors import Unreachable
from app.github.person import Person
from app.github.shapes import Access, Identity
from app.github.writes import Conversation
from app.ledger.ledger import Ledger
from app.store.store import Store
from handlers.requests import Repo

T = TypeVar("T")
LONGEST_WAIT_FOR_GITHUB = 90
FIRST_PAUSE = 0.05
LONGEST_PAUSE = 2


@dataclass
class SelftestTrial:
    """One run of the self-test. It writes as the person, and reads as the App: few tokens can read checks."""

    app: App
    identity: Identity
    client: RepoClient
    repo: Repo
    config: RepoConfig
    store: Store
    person: Person
    login: str
    access: Access
    scratch: Scratch
    timeout: float
    results: dict[str, SelftestResult] = field(default_factory=dict)
    edit: tuple[str, dict[str, Any]] | None = None  # a comment's text before an edit, and GitHub's event for it

    @property
    def conversation(self) -> Conversation:
        """The pull request's comments, as the person."""
        return Conversation(self.person.client, self.scratch.number)

    def passed(self, name: str) -> bool:
        return name in self.results and self.results[name].status == "ok"

    def require(self, name: str) -> None:
        if not self.passed(name):
            raise NotChecked(f"It needs `{name}` to pass first.")

    async def ledger(self) -> Ledger | None:
        return await self.store.ledgers.find(self.repo.id, str(self.scratch.number))

    async def runs(self) -> list[RunRecord]:
        """The service's finished runs on the pull request, oldest first."""
        records = await self.store.archive(self.repo.id).runs(self.scratch.number)
        return sorted(records, key=lambda record: record.started)

    async def wait_for(self, what: str, look: Callable[[], Awaitable[T | None]], *, models: bool = False) -> T:
        """Looks until there is something to see. Only what needs `models` gets the whole timeout."""
        seconds = self.timeout if models else min(self.timeout, LONGEST_WAIT_FOR_GITHUB)
        deadline = time.monotonic() + seconds
        pause = FIRST_PAUSE
        while True:
            with suppress(Unreachable):
                if seen := await look():
                    return seen
            if time.monotonic() >= deadline:
                raise Failed(f"Waited {seconds:g} s in vain for {what}.")
            await asyncio.sleep(min(pause, deadline - time.monotonic()))
            pause = min(1.5 * pause, LONGEST_PAUSE)

    async def wait_for_ledger(self, what: str, holds: Callable[[Ledger], object], *, models: bool = False) -> Ledger:
        async def look() -> Ledger | None:
            ledger = await self.ledger()
            return ledger if ledger and holds(ledger) else None

        return await self.wait_for(what, look, models=models)

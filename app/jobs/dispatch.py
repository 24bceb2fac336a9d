"""Sends each job to the code that does it."""

import re
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from structlog.contextvars import bind_contextvars

from app.jobs import catalogue, installations, people, sweeper
from app.jobs.reading import refresh
from app.jobs.runs import carry_out
from app.jobs.visit import Service, Visit
from app.ledger.ledger import Address
from app.store.queue import Job
from app.store.worker import Attempt
from handlers.requests import Installed, MergeQueued, OnPull, Repo, Request, Rerun, Uninstalled

REQUEST: TypeAdapter[Request] = TypeAdapter(Request)
QUEUE_BRANCH = re.compile(r"/pr-(\d+)-[0-9a-f]+$")
FROM_PEOPLE: dict[str, Callable[[Visit, Any, float], Awaitable[None]]] = {
    "commanded": people.commanded,
    "replied": people.replied,
    "edited": people.changed_comment,
    "deleted": people.changed_comment,
    "thread_resolved": people.thread_resolved,
    "rerun": people.rerun,
}


class Errand:
    """One attempt at a job. `visit` is set once it is known which pull request it concerns."""

    def __init__(self, service: Service, attempt: Attempt) -> None:
        self.service, self.name, self.payload = service, attempt.name, attempt.payload
        self.request = REQUEST.validate_python(self.payload["request"]) if "request" in self.payload else None
        self.visit: Visit | None = None
        self.installation: int | None = None

    async def locate(self) -> None:
        request, address = self.request, None
        if "address" in self.payload:
            address = Address.model_validate(self.payload["address"])
        elif isinstance(request, OnPull):
            address = Address(repo=request.repo, number=request.number)
        elif isinstance(request, MergeQueued):
            number = int(match[1]) if (match := QUEUE_BRANCH.search(request.head_ref)) else 0
            address = Address(
                repo=request.repo, number=number, queue_commit=request.head_sha, queue_base=request.base_sha
            )
        if address is None:
            return
        ledger = await self.service.store.ledgers.load(address) if request is None else None
        # A job that has waited may name a repository that has since been renamed or transferred.
        self.visit = Visit(self.service, ledger.address if ledger else address)
        self.visit.ledger = ledger or self.visit.ledger
        self.installation = self.visit.address.repo.installation
        bind_contextvars(repository=self.visit.address.repo.name, pull=address.number)

    async def do(self) -> None:
        service, request, visit = self.service, self.request, self.visit
        if request and not await self._served(request):
            return
        if visit:
            await service.store.locks.respect_pause(visit.address.repo.installation)
            await self._on_pull(visit)
        elif isinstance(request, Installed):
            await installations.installed(service, request)
        elif isinstance(request, Rerun):
            await self._find_pulls(request)
        elif self.name == "adopt_repository":
            await installations.adopt_repository(
                service, Repo.model_validate(self.payload["repo"]), self.payload["since"]
            )
        elif self.name == "fetch_missed":
            await sweeper.fetch_missed(service)

    async def _served(self, request: Request) -> bool:
        if isinstance(request, Uninstalled):
            return False  # its jobs end as they find their tokens refused, and its data stays
        owner = request.owner if isinstance(request, Installed) else request.repo.owner
        return self.service.settings.serves(owner, (await self.service.app.identity()).owner)

    async def _on_pull(self, visit: Visit) -> None:
        if self.request and self.request.type in FROM_PEOPLE:
            await FROM_PEOPLE[self.request.type](visit, self.request, self.payload["received"])
        elif self.name == "run":
            await carry_out(visit, self.payload["run"])
        elif self.name == "tend":
            await sweeper.tend(visit)
        elif self.name == "adopt":
            await installations.adopt(visit, datetime.fromisoformat(self.payload["since"]))
        else:
            await refresh(visit)
            await catalogue.conclude(visit)

    async def _find_pulls(self, request: Rerun) -> None:
        """A check belongs to a commit, and several pull requests may share that."""
        addresses = [
            each.address for each in await self.service.store.ledgers.at_head(request.repo.id, request.head_sha)
        ]
        if not addresses and request.number:
            addresses = [Address(repo=request.repo, number=request.number)]
        current = [address.model_copy(update={"repo": request.repo}) for address in addresses]
        await self.service.store.queue.add(
            *(Job("request", self.payload | {"address": a.model_dump()}) for a in current)
        )

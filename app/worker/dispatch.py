"""Sends each job to the code that does it."""

from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import TypeAdapter
from structlog.contextvars import bind_contextvars

from app.commands.finalize.job import ci
from app.commands.finalize.job import offer as finalize_offer
from app.jobs.pull_context import PullContext, Service
from app.jobs.reading import refresh
from app.ledger.ledger import Address, Ledger
from app.pulls.merge_queue import QUEUE_BRANCH
from app.store.queue import Job
from app.store.worker import Attempt
from app.worker import catalogue, installations, organisations, people, pushes, sweeper
from app.worker.owners import is_served
from app.worker.runs import carry_out
from handlers.requests import (
    CiReported,
    Described,
    Installed,
    MergeQueued,
    OnPull,
    PullChanged,
    Repo,
    RepositoryChanged,
    Request,
    Rerun,
    Uninstalled,
)

REQUEST: TypeAdapter[Request] = TypeAdapter(Request)
FROM_PEOPLE: dict[str, Callable[[PullContext, Any, float], Awaitable[None]]] = {
    "commanded": people.commanded,
    "replied": people.replied,
    "edited": people.changed_comment,
    "deleted": people.changed_comment,
    "thread_resolved": people.thread_resolved,
    "rerun": people.rerun,
}


def _queue_address(request: MergeQueued) -> Address:
    match = QUEUE_BRANCH.search(request.head_ref)
    return Address(
        repo=request.repo,
        number=int(match[1]) if match else 0,
        queue_commit=request.head_sha,
        queue_base=request.base_sha,
        queue_branch=request.base_ref.removeprefix("refs/heads/"),
    )


class JobAttempt:
    """One attempt at a job. `pr` is set once it is known which pull request it concerns."""

    def __init__(self, service: Service, attempt: Attempt) -> None:
        self.service = service
        self.name = attempt.name
        self.payload = attempt.payload
        self._age = attempt.age
        self.request = REQUEST.validate_python(self.payload["request"]) if "request" in self.payload else None
        self.pr: PullContext | None = None
        self.installation: int | None = None

    def _address(self) -> Address | None:
        if "address" in self.payload:
            return Address.model_validate(self.payload["address"])
        if isinstance(self.request, OnPull):
            return Address(repo=self.request.repo, number=self.request.number, is_issue=self.request.on_issue)
        if isinstance(self.request, MergeQueued):
            return _queue_address(self.request)
        return None

    async def locate(self) -> None:
        """Find the pull request that the job concerns, if any."""
        address = self._address()
        if address is None:
            return
        # A job that has waited may name a repository that has since been renamed or transferred.
        from_github = self.request is not None or self.name == "adopt"
        self._enter(Ledger(address=address) if from_github else await self.service.store.ledgers.load(address))

    def _enter(self, ledger: Ledger) -> None:
        self.pr = PullContext(self.service, ledger.address)
        self.pr.ledger = ledger
        self.installation = ledger.address.repo.installation
        bind_contextvars(repository=ledger.address.repo.name, pull=ledger.address.number)

    async def follow_transfer(self) -> bool:
        """Move to the installation that last read this pull request, if that is another one."""
        ledger = await self.service.store.ledgers.load(self.pr.address) if self.pr else None
        if ledger is None or ledger.address.repo.installation == self.installation:
            return False
        self._enter(ledger)
        return True

    async def do(self) -> None:
        service = self.service
        request = self.request
        pr = self.pr
        if request and not await self._served(request):
            return
        if pr:
            await service.store.locks.respect_pause(pr.address.repo.installation)
            await self._on_pull(pr)
        elif isinstance(request, Installed):
            self.installation = request.installation
            await installations.installed(service, request, self.payload["delivery"], self.payload["received"])
        elif isinstance(request, RepositoryChanged):
            await organisations.read_changed(service, request.repo)
        elif isinstance(request, Rerun):
            await self._queue_for_each_pull(request)
        elif isinstance(request, CiReported):
            await ci.note_report(service, request)
        elif self.name == "adopt_repository":
            repo = Repo.model_validate(self.payload["repo"])
            self.installation = repo.installation
            await installations.adopt_repository(service, repo, self.payload["since"], self.payload.get("waiting"))
        elif self.name == "fetch_missed":
            await sweeper.fetch_missed(service)
        elif self.name == "sweep":
            await sweeper.sweep(service)
            await organisations.queue_renewals(service)
        elif self.name == "renew_organisation":
            await organisations.renew_organisation(service, self.payload["installation"])

    async def _served(self, request: Request) -> bool:
        if isinstance(request, Uninstalled):
            return False  # its jobs end as they find their tokens refused, and its data stays
        source = request if isinstance(request, Installed) else request.repo
        return await is_served(self.service, source.installation, source.owner)

    async def _on_pull(self, pr: PullContext) -> None:
        if self.request and self.request.type in FROM_PEOPLE:
            if pr.address.is_issue and not await pr.may_write("issues"):
                return
            if (await pr.load()).address.repo.installation != self.installation:
                # After a transfer, the old installation's token would find nobody with write access.
                await pr.permissions(fresh=True)
            await FROM_PEOPLE[self.request.type](pr, self.request, self.payload["received"])
        elif self.name == "run":
            await carry_out(pr, self.payload["run"], self._age)
        elif self.name == "publish":
            await sweeper.requeue_and_publish(pr)
        elif self.name == "adopt":
            await installations.adopt(pr, self.payload["since"])
        elif self.name == "await_push":
            await pushes.look_again(pr, PullChanged.model_validate(self.payload["event"]), self.payload["waited"])
        elif isinstance(self.request, PullChanged):
            await pushes.pull_changed(pr, self.request)
        elif isinstance(self.request, Described):
            await finalize_offer.consider(await refresh(pr))
            await catalogue.conclude(pr)
        elif self.name == ci.JOB:
            await catalogue.conclude(pr)
        else:
            await refresh(pr)
            await catalogue.conclude(pr)

    async def _queue_for_each_pull(self, request: Rerun) -> None:
        """Queue a Re-run for each pull request at the commit. A check belongs to a commit, which several may share."""
        ledgers = await self.service.store.ledgers.at_head(request.repo.id, request.head_sha)
        addresses = [ledger.address for ledger in ledgers]
        if not addresses and request.number:
            addresses = [Address(repo=request.repo, number=request.number)]
        current = [address.model_copy(update={"repo": request.repo}) for address in addresses]
        jobs = [Job("request", self.payload | {"address": address.model_dump()}) for address in current]
        await self.service.store.queue.add(*jobs)

"""One thing that a person did on a pull request: who they are, what they may do, and applying it exactly once."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import BaseModel

from app.github.pulls import access_of
from app.github.shapes import Access
from app.jobs.authors import is_author
from app.jobs.pull_context import PullContext
from app.jobs.pull_state import PullState
from app.jobs.scheduling import schedule_review
from app.jobs.syncing import sync_ledger
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.runs import RunRequest
from app.publish.outbox import say
from app.pulls import rights
from app.pulls.waivers import WaiverRight, right_to_waive
from app.rendering.render import render
from handlers.requests import Sender


def identify(request: BaseModel) -> str:
    """Name a request by its content, so that it counts once. A delivery's own id is not signed."""
    content = request.model_dump_json(exclude={"repo", "on_issue", "text_before", "mentions"})
    return hashlib.sha256(content.encode()).hexdigest()[:16]


async def admit(pr: PullContext, sender: Sender) -> Access | None:
    """What the sender may do; None for a bot that is not to be heard."""
    if not sender.bot:
        return await access_of(pr.client, sender.login)
    if sender.login == (await pr.service.app.identity()).login:
        return None
    return rights.bot_access((await pr.fresh_setup()).config, sender.login)


@dataclass
class UserAction:
    """A command, reply or tick, with who sent it and the pull request as it was then read."""

    pr: PullContext
    state: PullState
    id: str
    who: str
    access: Access
    at: datetime
    received: float  # when the webhook came, which orders actions within one of GitHub's seconds
    thread: int | None = None
    right: WaiverRight = field(default_factory=WaiverRight)  # none until `check_right`

    async def check_right(self) -> None:
        """Find out where they may waive. It costs requests, so it waits until someone may be waiving."""
        state = self.state

        async def wrote_a_plan(login: str) -> bool:
            return login.lower() in state.authors or await is_author(state, login)

        plans = {found.path: found.paths for found in state.found}
        self.right = await right_to_waive(
            self.pr.client, state.setup.config, self.who, self.access, plans, wrote_a_plan
        )

    async def commit(self, act: Callable[[Ledger], str | None], *, shared: bool = False) -> None:
        """Bring the ledger up to date and apply `act`, once. What it returns is the reply.

        A `shared` act also holds in other pull requests that carry the same text, so they are refreshed.
        Every waiver is such an act.
        """
        if shared:
            await self.check_right()
        refreshes = await self.pr.refreshes_for(found.version for found in self.state.found) if shared else []

        def change(ledger: Ledger) -> None:
            in_a_burst = sync_ledger(ledger, self.state)
            if self.id not in ledger.applied:
                ledger.applied.add(self.id)
                if reply := act(ledger):
                    say(ledger, f"re.{self.id}", reply, thread=self.thread)
            schedule_review(ledger, self.state, retry=False, in_a_burst=in_a_burst)

        await self.pr.update(change, lambda _: refreshes)

    async def reply(self, body: str) -> None:
        await self.commit(lambda _: body)

    async def refuse(self, problem: Exception) -> None:
        await self.reply(render("replies", "problem", self.state.setup.privacy(str(problem))))

    def start(self, ledger: Ledger, request: RunRequest, plans: Iterable[Plan] = ()) -> str | None:
        """Start a run in this person's name, or return the reply that says why not."""
        if self.state.obstacle:
            return render("replies", "cannot", self.state.obstacle, ledger.address.is_issue)
        if any(request.is_same_work(run.request) for run in ledger.runs):
            return render("replies", "busy")
        ledger.start_run(request, self.who, plans)
        return None

"""The branches and the pull request that the self-test makes, and their removal. It writes to nothing else."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from secrets import token_hex
from typing import TypeVar

from app.cli.selftest.results import Failed, NotChecked
from app.code.tree import LARGEST_FILE
from app.github.errors import NOT_WRITTEN, GitHubError, Unreachable
from app.github.issues import open_pull
from app.github.person import Person
from app.github.pulls import open_pulls, read_pull
from app.rendering.render import render

T = TypeVar("T")
PREFIX = "plan-panel-selftest"
LARGE_FILE_BYTES = LARGEST_FILE + 100
REMOVAL_TRIES = 3


class Scratch:
    def __init__(self, person: Person) -> None:
        self._person = person
        self.id = token_hex(4)  # in the plan's path and text too, so that no earlier review is reused
        self.base_branch = f"{PREFIX}-{self.id}-base"
        self.plan_branch = f"{PREFIX}-{self.id}-plan"
        self.plan_path = f"docs/rfcs/{PREFIX}-{self.id}.md"
        self.large_file = f"{PREFIX}-{self.id}.bin"
        self.base_commit = ""
        self.plan_commits: list[str] = []
        self._number: int | None = None
        self._branches: list[str] = []  # that may exist
        self._last_write: Awaitable[object] | None = None

    @property
    def number(self) -> int:
        if self._number is None:
            raise NotChecked("No pull request was opened.")
        return self._number

    async def open(self, start: str) -> None:
        """Opens a pull request with the flawed plan, into a branch of its own that starts at the commit `start`."""
        await self._create_branch(self.base_branch, start)
        content = bytes(LARGE_FILE_BYTES)
        self.base_commit = await self._person.commit(
            self.base_branch, start, self.large_file, content, "Add a file that is too large to fetch"
        )
        await self._create_branch(self.plan_branch, self.base_commit)
        await self.commit_plan(fixed=False)
        title = str(render("selftest", "title", self.id))
        body = str(render("selftest", "description"))
        pull = await self._whole(open_pull(self._person.client, self.plan_branch, self.base_branch, title, body))
        self._number = pull.number

    def plan_text(self, *, fixed: bool) -> str:
        return f"{render('selftest', 'plan', self.id, fixed)}\n"

    async def commit_plan(self, *, fixed: bool) -> None:
        parent = self.plan_commits[-1] if self.plan_commits else self.base_commit
        content = self.plan_text(fixed=fixed).encode()
        message = "Fix the plan" if fixed else "Propose a plan"
        self.plan_commits.append(await self._person.commit(self.plan_branch, parent, self.plan_path, content, message))

    async def merge(self) -> None:
        if (await read_pull(self._person.client, self.number)).base_ref != self.base_branch:
            raise NotChecked("Someone gave the pull request another base branch, so it was not merged.")
        await self._whole(self._person.merge_pull(self.number, self.plan_commits[-1]))

    async def _create_branch(self, name: str, commit: str) -> None:
        self._branches.append(name)  # first, since a write that gets no answer may have gone through
        try:
            await self._whole(self._person.create_branch(name, commit))
        except NOT_WRITTEN:
            self._branches.remove(name)
            raise

    async def _whole(self, write: Awaitable[T]) -> T:
        """Lets a write end even after Ctrl-C, so that it cannot arrive after the clean-up."""
        writing = asyncio.ensure_future(write)
        self._last_write = asyncio.gather(writing, return_exceptions=True)
        return await asyncio.shield(writing)

    async def clean_up(self) -> str:
        if self._last_write:
            await self._last_write
        if not self._branches:
            return "Nothing was created."
        removals = {"the open pull request": self._close}
        for branch in reversed(self._branches):
            removals[f"the branch {branch}"] = partial(self._person.delete_branch, branch)
        errors = {what: error for what, remove in removals.items() if (error := await _attempt(remove))}
        if errors:
            raise Failed(f"Remove by hand: {', '.join(errors)}. {next(iter(errors.values()))}")
        return "Its branches are deleted, and no pull request of its own is open."

    async def _close(self) -> None:
        """Finds the pull request by its branch, since the answer that held its number may have been lost."""
        for pull in await open_pulls(self._person.client):
            if pull.head_ref == self.plan_branch and not pull.from_fork:
                await self._person.close_pull(pull.number)


async def _attempt(remove: Callable[[], Awaitable[None]]) -> GitHubError | None:
    error: GitHubError | None = None
    for pause in range(REMOVAL_TRIES):
        await asyncio.sleep(pause / 2)
        try:
            await remove()
        except Unreachable as outage:
            error = outage
        except GitHubError as refusal:
            return refusal
        else:
            return None
    return error

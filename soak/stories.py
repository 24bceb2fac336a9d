"""What people do on each pull request, and how it has to end."""

import asyncio
import random
from collections.abc import Callable
from dataclasses import dataclass

from app.sandbox.github import SandboxComment, SandboxPull, SandboxRepo
from tests.support.plans import REFUNDS, REFUNDS_FIXED

ENDINGS = {"code": "success", "sound": "success", "flawed": "failure", "fixed": "success", "decided": "success"}
OPEN_QUESTION = "The team has yet to agree."
LONGEST_PAUSE = 1.0


@dataclass(frozen=True)
class Text:
    revision: str  # a sentence that no other text has
    flawed: bool


class Story:
    def __init__(self, number: int, repo: SandboxRepo, seed: int) -> None:
        self._number, self._repo, self._dice = number, repo, random.Random(f"{seed}:{number}")
        self.kind = self._dice.choice(list(ENDINGS))
        self.pull: SandboxPull | None = None
        self.texts: dict[str, Text] = {}  # by commit
        self.pushes = self.commands = self.ticks = 0

    async def play(self, act: Callable[[Callable[[], object]], None]) -> None:
        """`act` takes a step and sees to its deliveries."""
        flawed = self.kind in ("flawed", "fixed", "decided")
        steps = [self._command] * self._dice.randint(0, 2)
        if self.kind != "decided":
            steps += [lambda: self._write(flawed)] * self._dice.randint(0, 2)
        self._dice.shuffle(steps)
        if self.kind == "fixed":
            steps.append(lambda: self._write(flawed=False))
        for step in [lambda: self._write(flawed), *steps]:
            act(step)
            await asyncio.sleep(self._dice.uniform(0, LONGEST_PAUSE))
        if self.kind == "decided":
            await self._until(lambda: self._board is not None)
            act(self._tick)
        await self._until(lambda: self.conclusion is not None)

    @property
    def conclusion(self) -> str | None:
        return self.pull.check.conclusion if self.pull and self.pull.check else None

    @property
    def _board(self) -> SandboxComment | None:
        assert self.pull
        return next((each for each in self.pull.review_comments if each.body.startswith("<!-- plan-panel:D1.")), None)

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await asyncio.sleep(0.2)

    def _write(self, flawed: bool) -> None:
        self.pushes += self.pull is not None
        text = Text(f"This is revision {self.pushes} of proposal {self._number}.", flawed)
        plan = f"{REFUNDS if flawed else REFUNDS_FIXED}\n{text.revision} {OPEN_QUESTION * (self.kind == 'decided')}\n"
        files = (
            {"src/notes.py": f"# {text.revision}\n"} if self.kind == "code" else {f"docs/rfc/{self._number}.md": plan}
        )
        if self.pull:
            self.pull.push(files)
        else:
            self.pull = self._repo.open_pr(files)
        if self.kind != "code":
            self.texts[self.pull.head_sha] = text

    def _command(self) -> None:
        assert self.pull
        self.commands += 1
        self.pull.comment(self._dice.choice(["/panel status", "/panel help", "/panel-feedback qa useful"]))

    def _tick(self) -> None:
        assert self.pull and self._board
        self.ticks += 1
        self.pull.tick(self._board, "B")

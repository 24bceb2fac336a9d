"""What people do on each pull request, and how it has to end."""

import asyncio
import random
from collections import Counter
from collections.abc import Callable
from functools import partial

from app.publish.finalize_check import NAME as FINALIZE_CHECK
from app.sandbox.github import SandboxComment, SandboxPull, SandboxRepo
from soak import texts

Step = Callable[[], object]
ENDINGS = {
    "code": "success",  # it has no plan
    "sound": "success",
    "flawed": "failure",  # someone objects in vain
    "pushed": "success",  # the author pushes a fix
    "suggested": "success",  # the author commits the reviewer's suggestion
    "written": "success",  # `/panel fix` writes a suggestion, which the author commits
    "applied": "success",  # `/panel fix`, then `/panel apply`
    "withdrawn": "success",  # an objection convinces the arbiter
    "decided": "success",
}
NOTES = {"decided": texts.OPEN_QUESTION, "suggested": texts.NEEDS_NO_FIXER}
LONGEST_PAUSE, QUICK_PAUSE = 1.0, 0.2
FOLDERS, RELEASED = 0.3, 0.25  # of plans; of those that pass


class Story:
    def __init__(self, number: int, repo: SandboxRepo, seed: int, *, quick: bool) -> None:
        self.number = number
        self.repo = repo
        self._dice = random.Random(f"{seed}:{number}")
        self._quick = quick
        self.kind = list(ENDINGS)[number % len(ENDINGS)]
        has_plan = self.kind != "code"
        self.is_folder = has_plan and self._dice.random() < FOLDERS
        self.is_released = has_plan and ENDINGS[self.kind] == "success" and self._dice.random() < RELEASED
        self.pull: SandboxPull | None = None
        self.release: SandboxPull | None = None
        self.plan_paths: list[str] = []
        self.remarks: dict[str, int | None] = {}  # each with the thread that it was made in
        self.done: Counter[str] = Counter()
        self.waiting_for = "its turn"
        self._act: Callable[[Step], None] = lambda _: None

    async def play(self, act: Callable[[Step], None]) -> None:
        """`act` takes a step and sees to its deliveries."""
        self._act = act
        flawed = self.kind not in ("code", "sound")
        write = partial(self._write, flawed)
        steps: list[Step] = [self._command] * self._dice.randint(0, 2)
        if self.kind != "code":
            steps += [self._ask] * self._dice.randint(0, 1)
        if self.kind != "decided":
            steps += [write] * self._dice.randint(0, 2)
        self._dice.shuffle(steps)
        await self._take(write, *steps)
        if flawed:
            await self._meet_the_blocker()
        await self._until("the last check", lambda: self.conclusion == ENDINGS[self.kind])
        if self.is_released:
            await self._release()
        self.waiting_for = ""

    @property
    def conclusion(self) -> str | None:
        return self.pull.check.conclusion if self.pull and self.pull.check else None

    @property
    def release_conclusion(self) -> str | None:
        check = self.release.check_named(FINALIZE_CHECK) if self.release else None
        return check.conclusion if check else None

    @property
    def is_waived(self) -> bool:
        """Whether people have done what lets the flawed text pass."""
        return bool(self.done["ticks"] or (self.kind == "withdrawn" and self.done["objections"]))

    async def _meet_the_blocker(self) -> None:
        pull = self.pull
        assert pull
        if self.kind == "pushed":  # whether or not the review has come
            return await self._take(partial(self._write, flawed=False))
        if self.kind == "decided":
            board = await self._thread("D1.")
            return await self._take(self._counted("ticks", partial(pull.tick, board, "B")))
        thread = await self._thread("F1 ")
        await self._until("the blocker's check", lambda: self.conclusion == "failure")
        remarks = self._dice.sample([self._ask, self._ask, self._remark_aside], self._dice.randint(0, 2))
        await self._take(*(partial(remark, thread) for remark in remarks))
        if self.kind in ("flawed", "withdrawn"):
            return await self._take(partial(self._object, thread))
        if self.kind != "suggested":
            await self._take(self._counted("fixes", partial(pull.comment, "/panel fix")))
            thread = await self._thread("edit.")
        if self.kind == "applied":
            return await self._take(self._counted("applies", partial(pull.comment, "/panel apply")))
        return await self._take(self._counted("suggestions", partial(pull.commit_suggestion, thread)))

    async def _release(self) -> None:
        """Merges the plan, and has its code checked: once on request, and again after each push."""
        assert self.pull
        await self._take(self.pull.merge, self._build)
        assert self.release
        finalize = partial(self.release.comment, f"/finalize #{self.pull.number}")
        await self._take(self._counted("releases", finalize), *[self._build] * self._dice.randint(0, 2))
        await self._until("the finalize check", lambda: self.release_conclusion is not None)

    async def _take(self, *steps: Step) -> None:
        for step in steps:
            self._act(step)
            await asyncio.sleep(self._dice.uniform(0, QUICK_PAUSE if self._quick else LONGEST_PAUSE))

    def _counted(self, what: str, step: Step) -> Step:
        def counted() -> None:
            self.done[what] += 1
            step()

        return counted

    async def _until(self, what: str, condition: Callable[[], object]) -> None:
        self.waiting_for = what
        while not condition():
            await asyncio.sleep(0.1)

    async def _thread(self, key: str) -> SandboxComment:
        """Waits for the App to begin a thread whose key starts so."""

        def found() -> list[SandboxComment]:
            assert self.pull
            return [each for each in self.pull.review_comments if each.body.startswith(f"<!-- plan-panel:{key}")]

        await self._until(f"the thread {key}", found)
        return found()[0]

    def _write(self, flawed: bool) -> None:
        self.done["pushes"] += self.pull is not None
        revision = self.done["pushes"]
        if self.kind == "code":
            files = texts.code_files(self.number, revision)
        else:
            note = NOTES.get(self.kind, "" if self._quick else texts.LIKE_A_KEY)
            files = texts.plan_files(self.number, revision, note, flawed=flawed, folder=self.is_folder)
            self.plan_paths = list(files)
        if self.pull:
            self.pull.push(files)
        else:
            self.pull = self.repo.open_pr(files)

    def _build(self) -> None:
        assert self.pull
        self.done["pushes"] += self.release is not None
        files = texts.code_files(self.number, self.done["pushes"])
        if self.release:
            self.release.push(files)
        else:
            self.release = self.repo.open_pr(files, body=f"Implements #{self.pull.number}")

    def _command(self) -> None:
        assert self.pull
        self.done["commands"] += 1
        self.pull.comment(self._dice.choice(["/panel status", "/panel help", "/panel-feedback qa useful"]))

    def _ask(self, thread: SandboxComment | None = None) -> None:
        mention = "" if thread else "@plan-panel "
        self._remark("question", f"{mention}Where is a user saved?", thread)

    def _object(self, thread: SandboxComment) -> None:
        self._remark("objection", texts.CONVINCING if self.kind == "withdrawn" else "That will never happen", thread)

    def _remark_aside(self, thread: SandboxComment) -> None:
        self._remark("aside", texts.ASIDE, thread)

    def _remark(self, kind: str, words: str, thread: SandboxComment | None) -> None:
        assert self.pull
        self.done[f"{kind}s"] += 1
        name = f"{kind} {len(self.remarks)} of proposal {self.number}"
        self.remarks[name] = thread.id if thread else None
        if thread:
            self.pull.reply(thread, f"{words} ({name})")
        else:
            self.pull.comment(f"{words} ({name})")

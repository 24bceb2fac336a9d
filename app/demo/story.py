"""Plays the demo with no visitor: the review, a question, a suggestion, a tick and the fix."""

import asyncio
from collections.abc import Callable
from typing import Literal

from app.demo.markdown import as_text
from app.demo.scene import VISITOR, box_lines
from app.demo.service import Demo
from app.demo.tour import BETWEEN_PEOPLE, QUESTION
from app.sandbox.github import SandboxComment

Tell = Callable[[Literal["step", "place", "comment", "check"], str], None]
RECORDED_STEP_SECONDS = 120
LIVE_STEP_SECONDS = 3600


class StoryFailed(Exception):
    """The story did not play out. The message says where it stopped."""


class Story:
    def __init__(self, demo: Demo, tell: Tell) -> None:
        self._demo = demo
        self._scene = demo.scene
        self._tell = tell
        self._told: set[int] = set()
        self._told_check = ""

    async def play(self) -> None:
        """A user's own file has no fix to push, so it is only reviewed."""
        scene = self._scene
        await self._step(f"The author opens a pull request that adds {scene.proposal.path}")
        if not scene.proposal.is_sample:
            self._expect(scene.pull.check is not None and "NOT REVIEWED" not in scene.pull.check.title, "a review")
            return
        self._expect(scene.conclusion == "failure", "the first review to block the merge")
        await self._talk()
        await self._commit_a_suggestion()
        await self._decide()
        while scene.can_push and not scene.mergeable:
            scene.push()
            await self._step("The author fixes the plan, and pushes")
        self._expect(scene.mergeable, "the fix to allow the merge")

    async def _talk(self) -> None:
        scene = self._scene
        thread = scene.threads.get("F1")
        self._expect_if_recorded(thread is not None, "a thread for F1")
        if thread is None:
            return
        scene.comment(QUESTION, thread.id)
        answers = await self._step(f'A maintainer asks under F1: "{QUESTION}"')
        self._expect_if_recorded(bool(answers) and not scene.unrecorded, "an answer")
        scene.comment(BETWEEN_PEOPLE, thread.id)
        answers = await self._step(f'The maintainer turns to a colleague: "{BETWEEN_PEOPLE}"')
        self._expect(not answers, "talk between people to be left alone")
        self._tell("comment", "Plan Panel stays out of it.")

    async def _commit_a_suggestion(self) -> None:
        scene = self._scene
        offered = [name for name, comment in scene.threads.items() if not scene.why_not_commit(comment)]
        self._expect_if_recorded(bool(offered), "a suggestion to commit")
        for name in offered[:1]:
            scene.commit_suggestion(scene.threads[name].id)
            replies = await self._step(f"The maintainer commits the change that {name} suggests")
            self._expect_if_recorded(any("Fixed" in reply.body for reply in replies), f"that to fix {name}")

    async def _decide(self) -> None:
        scene = self._scene
        boards = {name: comment for name, comment in scene.threads.items() if box_lines(comment)}
        self._expect_if_recorded(bool(boards), "a decision to tick")
        for name, board in boards.items():
            scene.tick(board.id, box_lines(board)[0], ticked=True)
            replies = await self._step(f"The maintainer ticks option A of {name}")
            self._expect(bool(replies), "the tick to be confirmed")

    async def _step(self, what: str) -> list[SandboxComment]:
        """Tells what someone has done, and what comes of it. Returns the App's new comments."""
        scene = self._scene
        self._tell("step", what)
        limit = RECORDED_STEP_SECONDS if scene.recorded else LIVE_STEP_SECONDS
        try:
            await asyncio.wait_for(self._demo.settled(), limit)
        except TimeoutError:
            raise StoryFailed(f"The demo did not play out: the check had no result after {limit} s.") from None
        comments = [*scene.pull.comments, *scene.pull.review_comments]
        new = [comment for comment in comments if comment.id not in self._told and comment.author != VISITOR]
        for comment in new:
            self._told.add(comment.id)
            self._tell("place", _place(comment))
            self._tell("comment", as_text(comment.body))
        if scene.check_line != self._told_check:
            self._told_check = scene.check_line
            self._tell("check", scene.check_line)
        return new

    def _expect_if_recorded(self, happened: bool, what: str) -> None:
        """Real models may find other things than the recordings do."""
        self._expect(happened or not self._scene.recorded, what)

    def _expect(self, happened: bool, what: str) -> None:
        if not happened:
            raise StoryFailed(f"The demo did not play out: it expected {what}.")


def _place(comment: SandboxComment) -> str:
    if comment.in_reply_to:
        return "Plan Panel replies:"
    return f"Plan Panel comments on line {comment.line}:" if comment.line else "Plan Panel comments:"

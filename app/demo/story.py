"""Plays the demo with no visitor: the review, a tick, the fix, and the check after each."""

import asyncio
from collections.abc import Callable
from typing import Literal

from app.demo.markdown import as_text
from app.demo.scene import VISITOR, box_lines
from app.demo.service import Demo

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

    async def play(self) -> None:
        """Plays the review, a tick and the fix. A user's own file has no fix to push, so it is only reviewed."""
        scene = self._scene
        await self._step(f"{scene.pull.author} opens a pull request that adds {scene.proposal.path}")
        if not scene.proposal.is_sample:
            self._tell_summary()
            self._expect(scene.pull.check is not None and "NOT REVIEWED" not in scene.pull.check.title, "a review")
            return
        self._expect(scene.conclusion == "failure", "the first review to block the merge")
        boards = [(comment, lines) for comment in scene.pull.review_comments if (lines := box_lines(comment))]
        self._expect(bool(boards) or not scene.recorded, "a decision to tick")
        for board, lines in boards:
            scene.tick(board.id, lines[0], ticked=True)
            await self._step(f"{VISITOR} ticks option A")
            self._expect(len(scene.pull.discussion.thread(board)) > 1, "the tick to be confirmed")
        scene.push()
        await self._step(f"{scene.pull.author} pushes the fix")
        self._expect(scene.mergeable, "the fix to open the gate")

    async def _step(self, what: str) -> None:
        self._tell("step", what)
        limit = RECORDED_STEP_SECONDS if self._scene.recorded else LIVE_STEP_SECONDS
        try:
            await asyncio.wait_for(self._demo.settled(), limit)
        except TimeoutError:
            raise StoryFailed(f"The demo did not play out: the check had no result after {limit} s.") from None
        pull = self._scene.pull
        for comment in pull.review_comments:
            if comment.id not in self._told:
                self._told.add(comment.id)
                self._tell("place", f"{comment.path}:{comment.line}" if comment.line else f"{comment.path}")
                self._tell("comment", as_text(comment.body))
        self._tell("check", self._scene.check_line)

    def _tell_summary(self) -> None:
        for comment in self._scene.pull.comments:
            self._tell("place", "Summary")
            self._tell("comment", as_text(comment.body))

    def _expect(self, happened: bool, what: str) -> None:
        if not happened:
            if self._scene.proposal.is_sample:
                self._tell_summary()
            raise StoryFailed(f"The demo did not play out: it expected {what}.")

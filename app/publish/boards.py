"""Keeps the boxes of each decision's comment in step with the decision.

A box can differ because the choice was since made in words, or because a tick's delivery never came. The comment does
not say who ticked, so such a tick cannot count: it is undone, with a word under the comment.
"""

import time
from dataclasses import dataclass

from app.ledger.decisions import Decision
from app.ledger.ledger import Ledger
from app.publish.news import board_text, decision_key
from app.store.shown import Page, ShownPost
from handlers.ticks import read_edit, ticked_options

DELIVERY_SECONDS = 2  # how long an unexplained tick may be on its way. One that comes later still counts.


@dataclass(frozen=True)
class Board:
    """A decision's current comment."""

    key: str
    decision: Decision
    shown: ShownPost
    first_body: str
    wanted_body: str

    def differs_from(self, body: str) -> bool:
        return any(read_edit(body, self.wanted_body))

    def unheard(self, body: str) -> list[str]:
        """The boxes that someone changed with no delivery to say so, and that disagree with the decision."""
        on_show = ticked_options(body)
        return sorted((on_show ^ self._expected()) & (on_show ^ ticked_options(self.wanted_body)))

    def _expected(self) -> set[str]:
        """The boxes as they were last seen, with the ticks that have been delivered since."""
        boxes = ticked_options(self.first_body) if self.shown.boxes is None else set(self.shown.boxes)
        for act in self.decision.history:
            if act.board == self.shown.id and act.id not in self.shown.acts:
                boxes = (boxes - set(act.unticked)) | set(act.ticked)
        return boxes

    def seconds_to_wait(self) -> float:
        """For an unheard tick's delivery. The first call starts the clock."""
        self.shown.unheard_since = self.shown.unheard_since or time.time()
        return self.shown.unheard_since + DELIVERY_SECONDS - time.time()

    def note_in_step(self) -> None:
        self.shown.boxes = sorted(ticked_options(self.wanted_body))
        self.shown.acts = [act.id for act in self.decision.acts]
        self.shown.unheard_since = 0


def live_boards(ledger: Ledger, page: Page) -> list[Board]:
    boards = []
    for decision in ledger.decisions:
        key = decision_key(decision)
        shown, post = page.posts.get(key), ledger.posts.get(key)
        if shown and shown.id and post and not decision.lapsed:
            boards.append(Board(key, decision, shown, post.body, board_text(ledger, decision)))
    return boards

"""A board is the comment that asks a decision, with a box for each option. This keeps its boxes in step.

A box can differ because the choice was since made in words, or because a tick's delivery never came. The comment does
not say who ticked, so such a tick cannot count: it is undone, with a word under the comment.
"""

import time
from dataclasses import dataclass

from app.ledger.decisions import Decision
from app.ledger.ledger import Ledger
from app.rendering.render import render
from app.store.shown import Page, ShownPost
from handlers.ticks import read_edit, ticked_options

DELIVERY_SECONDS = 2  # how long an unexplained tick may be on its way. One that comes later still counts.


def board_key(decision: Decision, generation: int | None = None) -> str:
    """The key of the decision's current board, or of an earlier one."""
    return f"{decision.id}.{decision.generation if generation is None else generation}"


def decision_at(ledger: Ledger, key: str) -> Decision | None:
    """The decision that our post `key` asks, if it asks one."""
    return ledger.decision(key.partition(".")[0])


def board_text(ledger: Ledger, decision: Decision) -> str:
    anchor = decision.anchor
    # A thread shows its own place, but a plan's file that the pull request leaves alone can take none.
    place = render("findings", "in_file", ledger, anchor) if anchor and anchor.file else ""
    return str(render("decisions", "board", decision, ledger.holds_the_merge(decision), place))


@dataclass(frozen=True)
class Board:
    """A decision's current comment."""

    key: str
    decision: Decision
    receipt: ShownPost
    wanted_body: str

    def differs_from(self, body: str) -> bool:
        return any(read_edit(body, self.wanted_body))

    def unheard(self, body: str) -> list[str]:
        """The boxes that someone changed with no delivery to say so, and that disagree with the decision."""
        on_show = ticked_options(body)
        unexplained = on_show ^ self._expected()
        disagreeing = on_show ^ ticked_options(self.wanted_body)
        return sorted(unexplained & disagreeing)

    def _expected(self) -> set[str]:
        """The boxes as they were last seen, with the ticks that have been delivered since."""
        boxes = set(self.receipt.boxes)
        for act in self.decision.history:
            if act.board == self.receipt.id and act.id not in self.receipt.acts:
                boxes = (boxes - set(act.unticked)) | set(act.ticked)
        return boxes

    def seconds_to_wait(self) -> float:
        """How much longer to wait for an unheard tick's delivery. The first call starts the clock."""
        self.receipt.unheard_since = self.receipt.unheard_since or time.time()
        return self.receipt.unheard_since + DELIVERY_SECONDS - time.time()

    def note_in_step(self) -> None:
        """Note that the boxes now show the decision as it stands."""
        self.receipt.boxes = sorted(ticked_options(self.wanted_body))
        self.receipt.acts = [act.id for act in self.decision.acts]
        self.receipt.unheard_since = 0


def live_boards(ledger: Ledger, page: Page) -> list[Board]:
    boards = []
    for decision in ledger.decisions:
        key = board_key(decision)
        receipt = page.posts.get(key)
        if receipt and receipt.id and not decision.lapsed:
            boards.append(Board(key, decision, receipt, board_text(ledger, decision)))
    return boards

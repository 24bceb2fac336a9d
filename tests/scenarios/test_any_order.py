"""For any order and repetition of ticks, pushes, dismissals and overrides, the gate is what the table says."""

import random

import pytest

from handlers.ticks import ticked_options
from tests.support.plans import FLAW, PATH, REFUNDS, WEAK, variant
from tests.support.script import blocker, dilemma, point


class Expected:
    """The rules, written again. F1 is a blocker; F2 is an implementation critical that the high-priority D1 settles."""

    def __init__(self):
        self.dismissed = self.overridden = False
        self.picked = set()

    def tick(self, letter, ticked):
        self.picked = self.picked | {letter} if ticked else self.picked - {letter}

    @property
    def conclusion(self):
        if self.overridden:
            return "success"
        if not self.dismissed:
            return "failure"
        return "success" if len(self.picked) == 1 else "action_required"


def act(dice, pr, board, expected, counts):
    who = dice.choice(["maintainer", "maintainer", "second", "author", "stranger"])
    counts = counts and who in ("maintainer", "second")
    match dice.choice(["tick"] * 5 + ["decide", "dismiss", "dismiss", "override", "push"]):
        case "tick":
            letter = dice.choice("AB")
            ticked = f"[ ] **{letter}" in board.body
            (pr.tick if ticked else pr.untick)(board, letter, by=who)
            if counts:
                expected.tick(letter, ticked)
        case "decide":
            letter = dice.choice("AB")
            pr.comment(f"/panel decide D1 {letter}", by=who)
            expected.picked = {letter} if counts else expected.picked
        case "dismiss":
            pr.comment("/panel dismiss F1 It is fine", by=who)
            expected.dismissed |= counts
        case "override":
            pr.comment("/panel override It is fine", by=who)
            expected.overridden |= counts
        case "push":
            pr.push({"src/app.py": f"{dice.random()}\n"})


@pytest.mark.parametrize("seed", range(6))
async def test_the_gate_follows_the_table_and_no_choice_is_lost(stack, github, repo, models, seed):
    dice, expected = random.Random(seed), Expected()
    models.finds(blocker(FLAW), point(WEAK, "critical", "implementation"))
    models.judges(decisions=[dilemma(WEAK, ["N2"])])
    pr = await repo.open_pr({PATH: REFUNDS})

    for turn in range(8):
        # An act that races a change of the plan was made on text that is no longer there.
        edits_plan, board, steps = dice.random() < 0.3, pr.board("D1"), dice.randint(1, 5)
        push_at = dice.randrange(steps)
        with github.held() as deliveries:
            for step in range(steps):
                if edits_plan and step == push_at:
                    pr.raw.push({PATH: variant(turn)})
                    expected.overridden = False
                act(dice, pr.raw, board, expected, counts=not edits_plan)
        deliveries += dice.sample(deliveries, len(deliveries) // 2)
        dice.shuffle(deliveries)
        for delivery in deliveries:
            await github.send(delivery)
        await stack.settle(hurry=True)

        assert set((await stack.ledger(pr)).decision("D1").picked) == expected.picked
        assert ticked_options(pr.board("D1").body) == expected.picked
        assert pr.check.conclusion == expected.conclusion

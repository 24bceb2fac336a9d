"""A choice that is left to people. Its state is worked out from their acts, so arrival order does not matter."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from app.ledger.findings import new_uid
from app.plans import Anchor, Edit

Priority = Literal["high", "medium", "low"]
PRIORITIES: tuple[Priority, ...] = ("high", "medium", "low")
LETTERS = "ABCD"
OWN_ANSWER = "other"


class Option(BaseModel):
    text: str
    details: dict[str, str] = {}  # cost and benefit, or time, risk and quality; an empty value is unknown
    edit: Edit | None = None


class Act(BaseModel):
    """One tick (on the comment `board`), or one outright choice. Choosing nothing reopens the decision."""

    id: str
    who: str
    at: datetime
    received: float = 0  # orders acts that GitHub stamped with the same second
    version: str = ""
    why: str = ""
    board: int | None = None
    ticked: tuple[str, ...] = ()
    unticked: tuple[str, ...] = ()
    in_step: bool = False  # the boxes showed the choice so far. Older comments showed only their own ticks.


class Choice(BaseModel):
    letter: str
    text: str
    act: Act


class ChallengedText(BaseModel):
    """The text whose challenge raised a decision."""

    path: str | None  # None where it is not known
    version: str  # its digest, or the start of it


class Decision(BaseModel):
    """A question for people, with its options and what each person did about it."""

    id: str = ""
    uid: str = Field(default_factory=new_uid)
    origin: str = "panel"
    path: str | None = None  # with no plan file it never moves the gate
    question: str
    background: str = ""
    options: list[Option] = Field(min_length=2, max_length=len(LETTERS))
    recommended: str = ""
    reason: str = ""
    priority: Priority = "medium"
    from_critical: bool = False
    findings: list[str] = []  # uids of the findings that a choice settles
    anchor: Anchor | None = None
    challenged: ChallengedText | None = None
    task_to_draft: str = ""  # set where the decision is whether to pay for an ultra draft of this task
    acts: list[Act] = []
    lapsed: bool = False  # there is nothing left to decide
    generation: int = 0  # a new one retires the comment and posts a fresh one
    needs_record: bool = True  # false for a mere go-ahead, of which /panel apply commits no record
    recorded: str = ""  # the act whose choice was committed as a decision record

    @property
    def lettered(self) -> dict[str, Option]:
        return dict(zip(LETTERS, self.options, strict=False))

    @property
    def history(self) -> list[Act]:
        return sorted(self.acts, key=lambda act: (act.at, act.received, act.id))

    @property
    def picked(self) -> dict[str, Act]:
        """The options that stand picked, each with the act that picked it."""
        boards: dict[int, dict[str, Act]] = {}
        picked: dict[str, Act] = {}
        for act in self.history:
            if act.board is None:
                picked = dict.fromkeys(act.ticked, act)
                continue
            if act.in_step:
                cleared = {*act.unticked, OWN_ANSWER} if act.ticked else set(act.unticked)
                picked = {letter: by for letter, by in picked.items() if letter not in cleared}
                picked |= dict.fromkeys(act.ticked, act)
                continue
            boxes = boards.setdefault(act.board, {})
            for letter in act.unticked:
                boxes.pop(letter, None)
            boxes.update(dict.fromkeys(act.ticked, act))
            # Clearing a leftover box does not undo a choice that was since made in words.
            if act.ticked:
                picked = boxes
        return picked

    @property
    def choice(self) -> Choice | None:
        picked = self.picked
        if len(picked) != 1:
            return None
        [(letter, act)] = picked.items()
        return Choice(letter=letter, text=act.why if letter == OWN_ANSWER else self.lettered[letter].text, act=act)

    @property
    def chosen_edit(self) -> Edit | None:
        choice = self.choice
        return self.lettered[choice.letter].edit if choice and choice.letter != OWN_ANSWER else None

    @property
    def open(self) -> bool:
        return not self.lapsed and self.choice is None

    def record(self, act: Act) -> None:
        """Adds the act, unless it is on record already."""
        if all(act.id != known.id for known in self.acts):
            self.acts.append(act)

    def reopen(self, why: str, version: str) -> None:
        """Undo the choice. Stamped just after the last act, since those carry GitHub's clock and not ours."""
        last = self.history[-1]
        self.record(
            Act(id=f"reopen-{last.id}", who="", at=last.at, received=last.received + 1, version=version, why=why)
        )
        self.generation += 1

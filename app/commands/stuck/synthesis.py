"""From the quorum's ideas to three options. A model groups them, and code ranks the groups."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel, Field

from app.ledger.decisions import LETTERS, Decision, Option
from app.llm import InvalidAnswer
from app.rendering.render import render

OPTIONS = 3
ORIGIN = "stuck"


class Idea(BaseModel):
    lens: Literal["remove waste", "mistake-proof", "attack the bottleneck", "change abstraction", "change technology"]
    approach: str = Field(description="What to do, in at most 3 sentences.")
    differs: str = Field(description="Why the cause that defeated the attempts does not defeat this.")
    time: str
    risk: str


class Ideas(BaseModel):
    ideas: list[Idea] = Field(description="Three to five.")

    def check(self) -> None:
        if not 3 <= len(self.ideas) <= 5:
            raise InvalidAnswer("Give three to five ideas.")


class IdeaGroup(BaseModel):
    ideas: list[str] = Field(description="Ids of the ideas that mean the same.")
    outcome: str = Field(description="One plain sentence: what is done, and what will then be true.")
    already_tried: bool
    time: str = Field(description="A few words, or empty if unknown.")
    risk: str = Field(description="A few words, or empty if unknown.")
    quality: str = Field(description="A few words on how good and lasting the result is, or empty if unknown.")


class Synthesis(BaseModel):
    groups: list[IdeaGroup] = Field(description="Every idea is in exactly one. The most promising first.")
    recommended: str = Field(description="The id of an idea in the group that you recommend.")
    reason: str = Field(description="One plain sentence.")

    def best(self, authors: Mapping[str, str]) -> list[IdeaGroup]:
        """The untried groups that most models reached, ties in their own order. `authors` gives each idea's model."""
        fresh = [group for group in self.groups if not group.already_tried]
        return sorted(fresh, key=lambda group: -len(_backers(group, authors)))[:OPTIONS]

    def check(self, authors: Mapping[str, str]) -> None:
        grouped = sorted(idea for group in self.groups for idea in group.ideas)
        if grouped != sorted(authors) or not all(group.ideas for group in self.groups):
            raise InvalidAnswer("Put every idea in exactly one group, and leave no group empty.")
        best = self.best(authors)
        if len(best) < OPTIONS:
            raise InvalidAnswer("Three groups that were not tried are needed. Split the broadest.")
        if not any(self.recommended in group.ideas for group in best):
            offered = "; ".join(", ".join(group.ideas) for group in best)
            raise InvalidAnswer(f"Recommend one of the three groups that will be offered: {offered}.")

    def decision(self, goal: str, bottleneck: str, authors: Mapping[str, str]) -> Decision:
        best = self.best(authors)
        members = len(set(authors.values()))
        options = [
            Option(
                text=group.outcome,
                details={
                    "Time": group.time,
                    "Risk": group.risk,
                    "Quality": group.quality,
                    "Reached by": f"{len(_backers(group, authors))} of {members} models",
                },
            )
            for group in best
        ]
        letter = next(letter for letter, group in zip(LETTERS, best, strict=False) if self.recommended in group.ideas)
        question = str(render("stuck", "which_way", goal))
        return Decision(
            origin=ORIGIN,
            question=question,
            background=bottleneck,
            options=options,
            recommended=letter,
            reason=self.reason,
        )


def _backers(group: IdeaGroup, authors: Mapping[str, str]) -> set[str]:
    return {authors[idea] for idea in group.ideas}


def numbered(answers: Mapping[str, Sequence[Idea]]) -> tuple[dict[str, Idea], dict[str, str]]:
    """Each idea by id, and its author by id. An author is a number, so that no vendor is favoured."""
    ideas: dict[str, Idea] = {}
    authors: dict[str, str] = {}
    for seat, answer in enumerate(answers.values(), 1):
        for idea in answer:
            key = f"I{len(ideas) + 1}"
            ideas[key] = idea
            authors[key] = f"model {seat}"
    return ideas, authors

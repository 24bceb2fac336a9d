"""Asks each role for its findings. The roles share their reading of the code, so that none of it is paid for twice.

One role traces the plan through the code. The others start from its first turn, which they read from the cache, and
leave its leads to it. They never see its findings. What they suspect of other code is looked up for the judge.
"""

import asyncio
from dataclasses import dataclass

from app.commands.review.case import Case
from app.deliberation.answers import ProposedFinding, ReviewerAnswer
from app.deliberation.looking.lookups import Lookup
from app.deliberation.looking.turns import NO_LOOKING, Allowance, Inquiry
from app.deliberation.panel import Panel
from app.deliberation.plan_context import PlanContext

DIVISION = (
    "The first `notes` and `lookups` are the {tracer}'s, who is following those leads and will report whatever they "
    "show. Do not report them, nor their consequences. Name only a flaw in your own area that they do not cover. "
    "If it turns on code that is not shown, give it as a guess, with the lookups that would settle it."
)


@dataclass(frozen=True)
class RoleFindings:
    """What one role found, and the lookups that would settle its guesses."""

    role: str
    points: list[ProposedFinding]
    lookups: list[Lookup]

    @classmethod
    def of(cls, role: str, points: list[ProposedFinding], lookups: list[Lookup]) -> "RoleFindings":
        return cls(role, points, lookups if any(point.basis == "guess" for point in points) else [])


class Reviewers:
    """The roles of one review. With no `tracer`, as after an edit, each role looks at the code for itself."""

    def __init__(self, panel: Panel, case: Case, plan_context: PlanContext, tracer: str = "") -> None:
        self._panel = panel
        self._plan_context = plan_context
        self._tracer = tracer
        self._ultra = case.mode == "ultra"
        # Once a plan has drifted it is read as if new, and the judge sorts out what came from the edit.
        afresh = {"edit": None} if case.baseline is None and case.drifted else {}
        self._sections = case.binding() | afresh
        self._first_turn: Inquiry | None = None
        self._tracer_failed = False
        self._may_follow = asyncio.Event()
        if not (tracer and plan_context.focused.turns and panel.repository.searchable):
            self._may_follow.set()

    async def findings_of(self, role: str) -> RoleFindings:
        if role == self._tracer:
            return await self._trace()
        await self._may_follow.wait()
        if self._first_turn and self._plan_context.focused.turns:
            division = {"division-of-work": DIVISION.format(tracer=self._tracer)}
            return await self._ask(role, self._first_turn.branch(self._allowance(role)), division)
        if self._tracer_failed:  # the review ends with that failure, and an answer bought now would not be used again
            return RoleFindings(role, [], [])
        about_the_plan_alone = role == "qa" and role not in self._panel.team_roles
        allowance = NO_LOOKING if about_the_plan_alone else self._plan_context.focused
        return await self._ask(role, self._plan_context.inquiry(self._panel, allowance))

    async def _trace(self) -> RoleFindings:
        inquiry = self._plan_context.inquiry(self._panel, self._plan_context.tracing)

        def share() -> None:
            self._first_turn = self._first_turn or inquiry.branch(NO_LOOKING)
            self._may_follow.set()

        try:
            reading = await inquiry.ask(
                self._tracer, ReviewerAnswer, self._plan_context.briefing, self._sections, cache=True, after_turn=share
            )
        except BaseException:
            self._tracer_failed = not self._may_follow.is_set()
            raise
        finally:
            self._may_follow.set()
        return RoleFindings.of(self._tracer, reading.findings, reading.lookups)

    def _allowance(self, role: str) -> Allowance:
        """How far a role may look past the tracer's first turn. The tracer does not know a team's own questions."""
        has_a_turn = role in self._panel.team_roles or (self._ultra and role != "qa")
        return Allowance(1, self._plan_context.focused.room) if has_a_turn else NO_LOOKING

    async def _ask(self, role: str, inquiry: Inquiry, more: dict[str, str] | None = None) -> RoleFindings:
        reading = await inquiry.ask(
            role, ReviewerAnswer, self._plan_context.briefing, self._sections | (more or {}), cache=True
        )
        return RoleFindings.of(role, reading.findings, reading.lookups)

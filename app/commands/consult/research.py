"""What a consultation has read of the repository. Each role starts from it, and what it looks up is added."""

from dataclasses import dataclass

from app.commands.consult.answers import Analysis
from app.deliberation.claims import checked_facts, quoted
from app.deliberation.looking.excerpts import Lines
from app.deliberation.looking.turns import Allowance, Inquiry
from app.deliberation.panel import Panel, Sections
from app.deliberation.places import lines_at, places_of, show_lines
from app.deliberation.plan_context import PlanContext
from app.deliberation.task_context import background, task_context
from app.ledger.consultation import Consultation
from app.privacy import Filtered

ROOM = 48_000  # characters, however much has been read
MOST_DESIGNS = 40


@dataclass(frozen=True)
class SharedPrompt:
    """A prompt's shared start, and the lines that it shows."""

    text: Filtered
    shown: Lines


@dataclass
class Research:
    panel: Panel
    plan_context: PlanContext
    about: Sections
    read: Lines

    @classmethod
    async def resume(cls, panel: Panel, state: Consultation) -> "Research":
        repository = panel.repository
        plan_context = await task_context(panel, state.task)
        read = plan_context.briefed | await lines_at(repository, state.places)
        designs = list(filter(panel.config.is_plan, repository.paths))[-MOST_DESIGNS:]
        return cls(panel, plan_context, {**await background(panel, plan_context), "design-documents": designs}, read)

    async def save(self, state: Consultation) -> None:
        state.code = self.plan_context.explorer.code_check()
        if self.panel.repository.searchable:
            state.places = await places_of(self.panel.repository, self.read)

    async def material(self, state: Consultation) -> SharedPrompt:
        shown: Lines = set()
        earlier = [discussion for phase, discussion in state.discussions.items() if phase != state.phase]
        sections = {
            **self.about,
            "first-lookups": await show_lines(self.plan_context.explorer, self.read, ROOM, shown),
            "task": state.task,
            "phase": state.phase,
            "requirements": state.requirements if state.phase != "requirements" else None,
            "design": state.design if state.phase == "slices" else None,
            "design-analysis": state.analysis if state.phase == "design" else None,
            "assumed": [each for discussion in earlier for each in discussion.assumptions],
            "settled-by-the-team": state.settled,
            "changes-asked-for": state.changes,
            "conflict": state.conflict,
        }
        return SharedPrompt(self.panel.compose(sections), shown)

    def inquiry(self, material: SharedPrompt, allowance: Allowance) -> Inquiry:
        return Inquiry(self.panel, self.plan_context.explorer, allowance, set(material.shown))

    def keep(self, inquiry: Inquiry) -> None:
        """Adds what a role looked up. It is shown from the next material on."""
        self.read |= inquiry.seen

    async def analyse(self, material: SharedPrompt, allowance: Allowance, sections: Sections) -> list[str]:
        """The analyst's findings, and the facts whose quotes are true."""
        inquiry = self.inquiry(material, allowance)
        analysis = await inquiry.ask("analyst", Analysis, material.text, sections)
        self.keep(inquiry)
        facts = await checked_facts(inquiry.explorer, analysis.code)
        return [*analysis.findings, *(f"{fact.text} ({quoted(fact.citation)})" for fact in facts)]

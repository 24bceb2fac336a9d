"""The lead drafts a phase's text, and revises it in rounds with the consultant."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from app.commands.consult.answers import (
    MOST_CONCLUSIONS,
    Advice,
    DesignDraft,
    RequirementsDraft,
)
from app.commands.consult.approval import approval
from app.commands.consult.files import current_text, name_for
from app.commands.consult.research import Research, SharedPrompt
from app.commands.consult.rounds import Round, is_for_people, reason_to_stop
from app.commands.review.case import Case
from app.commands.review.use_case import review
from app.deliberation.answers import ProposedDecision
from app.deliberation.claims import briefly, checked_facts
from app.deliberation.evidence import brief
from app.deliberation.looking.turns import NO_LOOKING, Allowance
from app.deliberation.panel import Panel, Sections
from app.deliberation.vendors import home_vendor, other_vendors
from app.ledger.code_facts import CodeFact
from app.ledger.consultation import QUESTION, Consultation, PhaseDiscussion
from app.ledger.decisions import Decision
from app.ledger.plans import Plan
from app.llm import NoAnswer
from app.llm.catalog import HOSTED_VENDORS
from app.plans import Document
from app.rendering.names import numbered

Draft = RequirementsDraft | DesignDraft


@dataclass
class PhaseRounds:
    """The rounds of one phase. Each carries the latest draft and summary, and none of the rounds before.

    The material is fixed once the first draft is written, so that late rounds are the size of early ones.
    """

    research: Research
    state: Consultation
    material: SharedPrompt
    rounds: list[Round] = field(default_factory=list)
    for_people: dict[str, ProposedDecision] = field(default_factory=dict)
    looked_deeper: bool = False

    @property
    def panel(self) -> Panel:
        return self.research.panel

    async def run(self) -> list[Decision]:
        """Write the phase's text. Returns the open questions for people or, with none, the approval."""
        state = self.state
        discussion = state.discussions.setdefault(state.phase, PhaseDiscussion())
        opening = {"draft": state.design if state.phase == "design" else state.requirements}
        opening_summary = discussion.model_dump(include={"conclusions", "assumptions"}) if discussion.rounds else None
        plan_context = self.research.plan_context
        # The first draft needs a thorough search. By later ones, most of the relevant code has been read.
        allowance = plan_context.focused if state.requirements else plan_context.thorough
        draft = await self._lead({**opening, "summary": opening_summary}, allowance)
        if state.complexity == "simple":
            if not any(is_for_people(question, []) for question in draft.questions):
                state.phase = "slices"
                discussion.assumptions = [each.assumption for each in draft.questions]
                return []
            state.complexity = "medium"  # work with a weighty question open is not simple
        self.material = await self.research.material(state)
        advice = None
        # A phase's first draft is always put to the consultant; a revision only if it opens a question.
        while not (discussion.rounds and (stop := reason_to_stop(self.rounds, draft.questions))):
            draft, advice = await self._round(discussion, draft, advice)
        if self.rounds:
            discussion.stop = stop
        return self._close(discussion, draft)

    async def _round(self, discussion: PhaseDiscussion, draft: Draft, last: Advice | None) -> tuple[Draft, Advice]:
        summary = {
            "conclusions": draft.conclusions[:MOST_CONCLUSIONS],
            "questions": draft.questions,
            "changed": draft.changed[:MOST_CONCLUSIONS] if last else [],
        }
        carried = {"draft": draft.draft, "summary": summary, "checked-facts": briefly(self.state.facts)}
        advice, consultant = await self._consult(carried | {"your-last-recommendation": last and last.recommendation})
        discussion.rounds += 1
        discussion.consultant = consultant
        if dilemma := advice.for_people:
            self.for_people[dilemma.question] = dilemma
        if advice.status != "blocked":
            deeper = await self._follow_hint(advice, draft)
            facts = await checked_facts(self.research.plan_context.explorer, advice.code)
            heard = advice.model_dump(exclude={"notes", "lookups"}) | {"code": briefly(facts)}
            draft = await self._lead(carried | {"advice": heard, "deeper-pass": deeper}, NO_LOOKING, facts)
        steady = last is not None and (advice.same_recommendation or advice.recommendation == last.recommendation)
        self.rounds.append(Round(advice.status, changed_draft=bool(draft.changed), steady=steady))
        return draft, advice

    async def _lead(self, sections: Sections, allowance: Allowance, cited: Sequence[CodeFact] = ()) -> Draft:
        state = self.state
        material = self.material.text
        sections = {**sections, "awaiting-the-team": list(self.for_people)}
        inquiry = self.research.inquiry(self.material, allowance)
        await inquiry.read_around([fact.citation for fact in cited])
        draft: Draft
        if state.phase == "design":
            draft = await inquiry.ask("lead", DesignDraft, material, sections, check=DesignDraft.check, cache=True)
            state.design = draft.draft
        else:
            answer = RequirementsDraft
            draft = await inquiry.ask("lead", answer, material, sections, check=answer.check, cache=True)
            state.requirements = draft.draft
            state.complexity = state.complexity or draft.complexity
            state.name = state.name or self._free_name(draft.draft.title)
        self.research.keep(inquiry)
        state.facts = await checked_facts(inquiry.explorer, draft.code)
        return draft

    def _free_name(self, title: str) -> str:
        prefix = f"{self.panel.config.drafts}/"
        taken = {p.removeprefix(prefix).partition("/")[0] for p in self.panel.repository.sizes if p.startswith(prefix)}
        return next(name for name in numbered(name_for(title)) if name not in taken)

    async def _consult(self, sections: Sections) -> tuple[Advice, str]:
        """The advice, and whose it is: another vendor's top model or, failing that, the role's own tier."""
        panel = self.panel
        sections = {**sections, "awaiting-the-team": list(self.for_people)}

        async def ask(vendor: str | None) -> tuple[Advice, str]:
            inquiry = self.research.inquiry(self.material, self.research.plan_context.focused)
            advice = await inquiry.ask(
                "consultant",
                Advice,
                self.material.text,
                sections,
                check=Advice.check,
                cache=True,
                vendor=vendor,
                tier="top" if vendor else None,
            )
            return advice, str(inquiry.answered_by)

        # Someone who chose a local lead does not expect the code to leave the machine.
        others = other_vendors(panel.models) if home_vendor(panel.models) in HOSTED_VENDORS else []
        try:
            return await ask(others[0] if others else None)
        except NoAnswer as failure:
            if not others or failure.kind == "budget":
                raise
            return await ask(None)

    async def _follow_hint(self, advice: Advice, draft: Draft) -> object:
        if advice.hint == "design conflict":
            self.state.conflict = advice.matter
        elif advice.hint != "none" and not (advice.for_people or self.looked_deeper):
            self.looked_deeper = True
            if advice.hint == "panel":
                return await self._panel_review()
            sections = {"focus": advice.hint, "matter": advice.matter, "draft": draft.draft}
            return await self.research.analyse(self.material, self.research.plan_context.focused, sections)
        return None

    async def _panel_review(self) -> object:
        document = Document.of(*current_text(self.state, self.panel.config), self.panel.privacy)
        outcome = await review(self.panel, Case(document, Plan(path=document.path, version=document.digest)))
        return {
            "panel findings": [brief(finding, self.panel.config) for finding in outcome.raised],
            "panel questions": [decision.question for decision in outcome.decisions],
        }

    def _close(self, discussion: PhaseDiscussion, draft: Draft) -> list[Decision]:
        discussion.conclusions = draft.conclusions[:MOST_CONCLUSIONS]
        discussion.assumptions = []
        for question in draft.questions:
            if is_for_people(question, self.rounds):
                self.for_people.setdefault(question.question, question.dilemma)
            else:
                discussion.assumptions.append(question.assumption)
        decisions = [dilemma.decision(None, QUESTION, "high") for dilemma in self.for_people.values()]
        return decisions or [approval(self.state)]

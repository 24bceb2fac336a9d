"""A lead and a consultant work a need into requirements, a design and specs, and stop wherever people must speak."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from app.commands.consult.answers import (
    MOST_CONCLUSIONS,
    MOST_SLICES,
    Advice,
    Analysis,
    DesignDraft,
    RequirementsDraft,
    Slicing,
)
from app.commands.consult.files import approval, current_text, name_for
from app.commands.consult.reading import Material, Research
from app.commands.consult.rounds import Round, is_for_people, reason_to_stop
from app.commands.review.case import Case
from app.commands.review.use_case import review
from app.deliberation.answers import Dilemma
from app.deliberation.claims import briefly, checked_facts, quoted, read_around
from app.deliberation.evidence import brief
from app.deliberation.looking.turns import NO_LOOKING, Allowance
from app.deliberation.panel import Panel, Refused, Sections
from app.deliberation.proof import cite
from app.deliberation.vendors import HOSTED_VENDORS, home_vendor, other_vendors
from app.ledger.code_facts import CodeFact
from app.ledger.consultation import QUESTION, Consultation, PhaseDiscussion
from app.ledger.decisions import Decision
from app.ledger.plans import Plan
from app.llm import NoAnswer
from app.plans import Document
from app.privacy import PrivacyFilter
from app.rendering.names import numbered

LONGEST_TASK = 20_000
Draft = RequirementsDraft | DesignDraft


@dataclass(frozen=True)
class Step:
    """The consultation after one run, and what people must decide before the next."""

    consultation: Consultation
    decisions: list[Decision]


def read_task(task: str, privacy: PrivacyFilter) -> str:
    """As it may be stored and sent."""
    if len(task) > LONGEST_TASK:
        raise Refused(f"The task has {len(task):,} characters, over the limit of {LONGEST_TASK:,}.")
    if not (visible := Document.of("task.md", task, privacy).text.strip()):
        raise Refused("The task is empty. Say what is needed.")
    return visible


async def advance(panel: Panel, before: Consultation) -> Step:
    """Work until people are needed, or to the end."""
    state = before.model_copy(deep=True)
    if before.phase == "done":
        return Step(state, [])
    research = await Research.resume(panel, state)
    decisions: list[Decision] = []
    while state.phase != "done" and not decisions:
        if state.phase == "design" and state.analysis is None:
            material = await research.material(state)
            state.analysis = await _analyse(research, material, research.plan_context.thorough, {"focus": "design"})
        if state.phase == "slices":
            decisions = await _slice(research, state)
        else:
            decisions = await _Sitting(research, state, await research.material(state)).hold()
    await research.save(state)
    return Step(state, decisions)


async def _analyse(research: Research, material: Material, allowance: Allowance, sections: Sections) -> list[str]:
    inquiry = research.inquiry(material, allowance)
    analysis = await inquiry.ask("analyst", Analysis, material.text, sections)
    research.keep(inquiry)
    facts = await checked_facts(inquiry.explorer, analysis.code)
    return [*analysis.findings, *(f"{fact.text} ({quoted(fact.citation)})" for fact in facts)]


async def _slice(research: Research, state: Consultation) -> list[Decision]:
    simple = state.complexity == "simple"
    most = 1 if simple else MOST_SLICES
    material = await research.material(state)
    inquiry = research.inquiry(material, research.plan_context.focused)

    async def ask(more: Sections) -> tuple[Slicing, list[CodeFact]]:
        sections = {"most-slices": str(most), "draft": state.slices, **more}
        slicing = await inquiry.ask("slicer", Slicing, material.text, sections, check=lambda each: each.check(most))
        cited = [(each.why, await cite(inquiry.explorer, [each])) for each in slicing.conflicts]
        return slicing, [CodeFact(text=why, citation=found[0]) for why, found in cited if found]

    slicing, conflicts = await ask({})
    if slicing.conflicts and not conflicts:
        slicing, conflicts = await ask({"mend-this": "No conflict's quote is in its file. Copy it, or give slices."})
    if slicing.conflicts and not conflicts:
        raise NoAnswer("invalid", "The slicer saw a conflict with an existing design, and could not quote it.")
    await read_around(inquiry, [each.citation for each in conflicts])
    research.keep(inquiry)
    if conflicts:
        state.conflict = " ".join(f"{c.citation.path}: “{c.citation.anchor.quote}” {c.text}" for c in conflicts)
        state.slices, state.phase = [], "design"
        if simple:  # It needs a design after all, and nobody has approved its requirements yet.
            state.complexity, state.phase = "medium", "requirements"
        return []
    state.slices = slicing.slices
    state.facts = await checked_facts(inquiry.explorer, slicing.code)
    if simple:
        return [approval(state)]
    state.phase = "done"
    return []


@dataclass
class _Sitting:
    """The rounds of one phase. Each carries the latest draft and summary, and none of the rounds before.

    The material is fixed once the first draft is written, so that late rounds are the size of early ones.
    """

    research: Research
    state: Consultation
    material: Material
    rounds: list[Round] = field(default_factory=list)
    for_people: dict[str, Dilemma] = field(default_factory=dict)
    looked_deeper: bool = False

    @property
    def panel(self) -> Panel:
        return self.research.panel

    async def hold(self) -> list[Decision]:
        state = self.state
        discussion = state.discussions.setdefault(state.phase, PhaseDiscussion())
        opening = {"draft": state.design if state.phase == "design" else state.requirements}
        opening_summary = discussion.model_dump(include={"conclusions", "assumptions"}) if discussion.rounds else None
        plan_context = self.research.plan_context
        # The lead finds its way for the first draft. After that the lead or the analyst has read most of it.
        allowance = plan_context.focused if state.requirements else plan_context.thorough
        draft = await self._lead({**opening, "summary": opening_summary}, allowance)
        if state.complexity == "simple":
            if not any(is_for_people(question, []) for question in draft.questions):
                state.phase, discussion.assumptions = "slices", [each.assumption for each in draft.questions]
                return []
            state.complexity = "medium"  # work with a weighty question open is not simple
        self.material = await self.research.material(state)
        advice = None
        # A phase's first draft is always put to the consultant; a revision only if it opens a question.
        while not (discussion.rounds and (stop := reason_to_stop(self.rounds, draft.questions))):
            draft, advice = await self._round(discussion, draft, advice)
        discussion.stop = stop if self.rounds else discussion.stop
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
        self.rounds.append(Round(advice.status, news=bool(draft.changed), steady=steady))
        return draft, advice

    async def _lead(self, sections: Sections, allowance: Allowance, cited: Sequence[CodeFact] = ()) -> Draft:
        state, material = self.state, self.material.text
        sections = {**sections, "awaiting-the-team": list(self.for_people)}
        inquiry = self.research.inquiry(self.material, allowance)
        await read_around(inquiry, [fact.citation for fact in cited])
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
        panel, sections = self.panel, {**sections, "awaiting-the-team": list(self.for_people)}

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
            return await _analyse(self.research, self.material, self.research.plan_context.focused, sections)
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

"""A lead and a consultant work a need into requirements, a design and specs, and stop wherever people must speak."""

from dataclasses import dataclass, field

from app.deliberation.answers import Dilemma
from app.deliberation.consult.answers import (
    MOST_CONCLUSIONS,
    MOST_SLICES,
    Advice,
    Analysis,
    DesignDraft,
    RequirementsDraft,
    Slicing,
)
from app.deliberation.consult.facts import project_facts
from app.deliberation.consult.files import approval, current_text, name_for
from app.deliberation.consult.rounds import Round, is_for_people, reason_to_stop
from app.deliberation.desk import Desk, Refused, Sections
from app.deliberation.evidence import brief
from app.deliberation.explore import FILES_A_STEP, TOKEN_BUDGET, explore
from app.deliberation.grounding import read_files
from app.deliberation.review.case import Case
from app.deliberation.review.protocol import review
from app.deliberation.vendors import HOSTED_VENDORS, home_vendor, other_vendors
from app.ledger.consultation import QUESTION, Consultation, Talks
from app.ledger.decisions import Decision
from app.ledger.plans import Plan
from app.llm import Answered, InvalidAnswer, NoAnswer, count_tokens
from app.plans import Document
from app.privacy import Filtered, PrivacyFilter
from app.words.names import numbered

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


async def advance(desk: Desk, before: Consultation) -> Step:
    """Work until people are needed, or to the end."""
    state = before.model_copy(deep=True)
    if state.read is None:
        state.read = list((await explore(desk, state.task)).files)
    while state.phase != "done":
        files = await read_files(desk, state.read, TOKEN_BUDGET)
        if state.phase == "design" and state.analysis is None:
            state.analysis = await _analyse(desk, _material(desk, state, files), {"focus": "design"})
        if state.phase == "slices":
            decisions = await _slice(desk, state, files)
        else:
            decisions = await _Sitting(desk, state, _material(desk, state, files)).hold()
        if decisions:
            return Step(state, decisions)
    return Step(state, [])


def _material(desk: Desk, state: Consultation, files: dict[str, Document]) -> Filtered:
    return desk.compose(
        {
            "project": project_facts(desk),
            "files-read": {path: document.text for path, document in files.items()},
            "task": state.task,
            "phase": state.phase,
            "requirements": state.requirements if state.phase != "requirements" else None,
            "design": state.design if state.phase == "slices" else None,
            "design-analysis": state.analysis if state.phase == "design" else None,
            "assumed": [each for phase, t in state.talks.items() if phase != state.phase for each in t.assumptions],
            "settled-by-the-team": state.settled,
            "changes-asked-for": state.changes,
            "conflict": state.conflict,
        }
    )


async def _analyse(desk: Desk, material: Filtered, sections: Sections) -> list[str]:
    return (await desk.ask("analyst", Analysis, material, sections)).findings


async def _slice(desk: Desk, state: Consultation, files: dict[str, Document]) -> list[Decision]:
    simple = state.complexity == "simple"
    most = 1 if simple else MOST_SLICES

    def check(slicing: Slicing) -> None:
        slicing.check(most)
        if not all(each.path in files and files[each.path].find(each.quote) for each in slicing.conflicts):
            raise InvalidAnswer("A conflict must quote one of `files-read` exactly.")

    sections = {"most-slices": str(most), "draft": state.slices}
    slicing = await desk.ask("slicer", Slicing, _material(desk, state, files), sections, check=check)
    if slicing.conflicts:
        state.conflict = " ".join(f"{each.path}: “{each.quote}” {each.why}" for each in slicing.conflicts)
        state.slices, state.phase = [], "design"
        if simple:  # It needs a design after all, and nobody has approved its requirements yet.
            state.complexity, state.phase = "medium", "requirements"
        return []
    state.slices = slicing.slices
    if simple:
        return [approval(state)]
    state.phase = "done"
    return []


@dataclass
class _Sitting:
    """The rounds of one phase. Each carries the latest draft and summary, and none of the rounds before."""

    desk: Desk
    state: Consultation
    material: Filtered
    rounds: list[Round] = field(default_factory=list)
    for_people: dict[str, Dilemma] = field(default_factory=dict)
    looked_deeper: bool = False

    async def hold(self) -> list[Decision]:
        state = self.state
        talks = state.talks.setdefault(state.phase, Talks())
        opening = {"draft": state.design if state.phase == "design" else state.requirements}
        opening_summary = talks.model_dump(include={"conclusions", "assumptions"}) if talks.rounds else None
        draft = await self._lead({**opening, "summary": opening_summary})
        if state.complexity == "simple":
            if not any(is_for_people(question, []) for question in draft.questions):
                state.phase, talks.assumptions = "slices", [each.assumption for each in draft.questions]
                return []
            state.complexity = "medium"  # work with a weighty question open is not simple
        advice = None
        # A phase's first draft is always put to the consultant; a revision only if it opens a question.
        while not (talks.rounds and (stop := reason_to_stop(self.rounds, draft.questions))):
            draft, advice = await self._round(talks, draft, advice)
        talks.stop = stop if self.rounds else talks.stop
        return self._close(talks, draft)

    async def _round(self, talks: Talks, draft: Draft, last: Advice | None) -> tuple[Draft, Advice]:
        summary = {
            "conclusions": draft.conclusions[:MOST_CONCLUSIONS],
            "questions": draft.questions,
            "changed": draft.changed[:MOST_CONCLUSIONS] if last else [],
        }
        carried = {"draft": draft.draft, "summary": summary}
        asked = await self._consult(carried | await self._follow_up(last))
        advice = asked.value
        talks.rounds, talks.consultant = talks.rounds + 1, str(asked.model)
        if dilemma := advice.for_people:
            self.for_people[dilemma.question] = dilemma
        if advice.status != "blocked":
            deeper = await self._follow_hint(advice, draft)
            draft = await self._lead(carried | {"advice": advice, "deeper-pass": deeper})
        steady = last is not None and (advice.same_recommendation or advice.recommendation == last.recommendation)
        self.rounds.append(Round(advice.status, news=bool(draft.changed), steady=steady))
        return draft, advice

    async def _follow_up(self, last: Advice | None) -> dict[str, object]:
        if last is None:
            return {}
        # At most half again, so that late rounds stay about the size of early ones.
        files = await read_files(self.desk, last.read[:FILES_A_STEP], count_tokens(self.material) // 2 + 1_000)
        self.state.read = list(dict.fromkeys([*(self.state.read or ()), *files]))
        return {
            "your-last-recommendation": last.recommendation,
            "files-you-asked-for": {path: document.text for path, document in files.items()},
            "files-unavailable": [path for path in last.read if path not in files],
        }

    async def _lead(self, sections: Sections) -> Draft:
        desk, state = self.desk, self.state
        sections = {**sections, "awaiting-the-team": list(self.for_people)}
        if state.phase == "design":
            design = await desk.ask("lead", DesignDraft, self.material, sections, check=DesignDraft.check, cache=True)
            state.design = design.draft
            return design
        answer = RequirementsDraft
        wanted = await desk.ask("lead", answer, self.material, sections, check=answer.check, cache=True)
        state.requirements, state.complexity = wanted.draft, state.complexity or wanted.complexity
        state.name = state.name or self._free_name(wanted.draft.title)
        return wanted

    def _free_name(self, title: str) -> str:
        prefix = f"{self.desk.config.drafts}/"
        taken = {p.removeprefix(prefix).partition("/")[0] for p in self.desk.repository.sizes if p.startswith(prefix)}
        return next(name for name in numbered(name_for(title)) if name not in taken)

    async def _consult(self, sections: Sections) -> Answered[Advice]:
        """Another vendor's top model; failing that, the role's own tier, which is not the lead's."""
        desk, sections = self.desk, {**sections, "awaiting-the-team": list(self.for_people)}

        async def ask(vendor: str | None) -> Answered[Advice]:
            return await desk.answer(
                "consultant",
                Advice,
                self.material,
                sections,
                check=Advice.check,
                cache=True,
                vendor=vendor,
                tier="top" if vendor else None,
            )

        # Someone who chose a local lead does not expect the code to leave the machine.
        others = other_vendors(desk.models) if home_vendor(desk.models) in HOSTED_VENDORS else []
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
                return await self._panel()
            sections = {"focus": advice.hint, "matter": advice.matter, "draft": draft.draft}
            return await _analyse(self.desk, self.material, sections)
        return None

    async def _panel(self) -> object:
        document = Document.of(*current_text(self.state, self.desk.config), self.desk.privacy)
        outcome = await review(self.desk, Case(document, Plan(path=document.path, version=document.digest)))
        return {
            "panel findings": [brief(finding) for finding in outcome.raised],
            "panel questions": [decision.question for decision in outcome.decisions],
        }

    def _close(self, talks: Talks, draft: Draft) -> list[Decision]:
        talks.conclusions = draft.conclusions[:MOST_CONCLUSIONS]
        talks.assumptions = []
        for question in draft.questions:
            if is_for_people(question, self.rounds):
                self.for_people.setdefault(question.question, question.dilemma)
            else:
                talks.assumptions.append(question.assumption)
        decisions = [dilemma.decision(None, QUESTION, "high") for dilemma in self.for_people.values()]
        return decisions or [approval(self.state)]

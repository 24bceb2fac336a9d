"""Goes through a consultation's phases: requirements, a design and slices. It stops wherever people must speak."""

from app.commands.consult.answers import (
    MOST_SLICES,
    Slicing,
)
from app.commands.consult.approval import approval
from app.commands.consult.discussion import PhaseRounds
from app.commands.consult.research import Research
from app.deliberation.claims import checked_facts
from app.deliberation.panel import Panel, Sections
from app.deliberation.proof import cite
from app.ledger.code_facts import CodeFact
from app.ledger.consultation import Consultation
from app.ledger.decisions import Decision
from app.llm import NoAnswer


async def advance(panel: Panel, state: Consultation) -> list[Decision]:
    """Move `state` on until people are needed, or to the end. Returns what they must decide."""
    research = await Research.resume(panel, state)
    decisions: list[Decision] = []
    while state.phase != "done" and not decisions:
        if state.phase == "design" and state.analysis is None:
            material = await research.material(state)
            state.analysis = await research.analyse(material, research.plan_context.thorough, {"focus": "design"})
        if state.phase == "slices":
            decisions = await _slice(research, state)
        else:
            decisions = await PhaseRounds(research, state, await research.material(state)).run()
    await research.save(state)
    return decisions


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
        raise NoAnswer("invalid", "A model saw a conflict with an existing design, but could not quote it.")
    await inquiry.read_around([each.citation for each in conflicts])
    research.keep(inquiry)
    if conflicts:
        state.conflict = " ".join(f"{c.citation.path}: “{c.citation.anchor.quote}” {c.text}" for c in conflicts)
        state.slices = []
        state.phase = "design"
        if simple:  # It needs a design after all, and nobody has approved its requirements yet.
            state.complexity = "medium"
            state.phase = "requirements"
        return []
    state.slices = slicing.slices
    state.facts = await checked_facts(inquiry.explorer, slicing.code)
    if simple:
        return [approval(state)]
    state.phase = "done"
    return []

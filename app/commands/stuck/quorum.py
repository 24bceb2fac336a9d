"""States the problem, asks several models apart for other ways, and makes three options of their answers."""

from app.commands.stuck.history import StuckHistory
from app.commands.stuck.members import ANSWER_TOKENS, FEWEST_MEMBERS, affordable, candidates
from app.commands.stuck.result import StuckResult
from app.commands.stuck.statement import Diagnosis
from app.commands.stuck.synthesis import Idea, Ideas, Synthesis, numbered
from app.deliberation.claims import briefly, checked_facts
from app.deliberation.looking.lookups import Explorer
from app.deliberation.looking.turns import Inquiry
from app.deliberation.panel import Panel
from app.deliberation.plan_context import describe_project
from app.deliberation.vendors import those_who_answer
from app.llm import Answered, Model, NoAnswer
from app.privacy import Filtered


async def convene_quorum(panel: Panel, history: StuckHistory) -> StuckResult:
    """Raises Refused before anything is spent, and NoAnswer when there is no result."""
    situation = {"trigger": history.trigger, "tier": history.tier}
    record = panel.compose(
        {
            **situation,
            **history.background,
            "project": describe_project(panel),
            "record": {key: entry.model_dump(exclude_defaults=True) for key, entry in history.record.items()},
            "earlier-cases": history.cases,
        }
    )
    wanted = candidates(panel.models)
    members, allowance = affordable(panel, wanted, record)
    explorer = Explorer(panel.repository)
    inquiry = Inquiry(panel, explorer, allowance)
    diagnosis = await inquiry.ask(
        "diagnostician",
        Diagnosis,
        record,
        check=lambda each: each.check(history),
        cache=inquiry.turns_left > 1,
        max_tokens=ANSWER_TOKENS,
    )
    statement = diagnosis.statement
    facts = await checked_facts(explorer, diagnosis.code)
    if statement.needs_people:
        return StuckResult(history, statement, facts, explorer.code_check())

    similar = {each.id: history.cases[each.id] for each in statement.similar_cases}
    material = panel.compose(
        {**situation, "statement": statement, "checked-facts": briefly(facts), "earlier-cases": similar}
    )
    answers = await _gather_ideas(panel, material, members)
    ideas, authors = numbered(answers)
    shown = {"ideas": {key: {"from": authors[key], **idea.model_dump()} for key, idea in ideas.items()}}
    weighed = await panel.answer(
        "synthesist", Synthesis, material, shown, check=lambda each: each.check(authors), max_tokens=ANSWER_TOKENS
    )
    return StuckResult(
        history,
        statement,
        facts,
        explorer.code_check(),
        answers,
        vendors=len({Model.parse(name).vendor for name in answers}),
        silent=[str(model) for model in members if str(model) not in answers],
        unaffordable=[str(model) for model in wanted if model not in members],
        synthesis=weighed.value,
        decision=weighed.value.decision(statement.goal, statement.bottleneck, authors),
    )


async def _gather_ideas(panel: Panel, material: Filtered, members: list[Model]) -> dict[str, list[Idea]]:
    async def ask(model: Model) -> Answered[Ideas]:
        return await panel.answer(
            "pathfinder", Ideas, material, check=Ideas.check, model=model, max_tokens=ANSWER_TOKENS
        )

    replies = await those_who_answer({str(model): ask(model) for model in members})
    # A substitute speaks in its own name, and once, though it may also be a member.
    answers = {str(reply.model): reply.value.ideas for reply in replies.values()}
    if len(answers) < FEWEST_MEMBERS:
        silent = " or ".join(str(model) for model in members if str(model) not in answers)
        raise NoAnswer("outage", f"This needs answers from two models, and none came from {silent}.")
    return answers

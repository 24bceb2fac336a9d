"""States the problem, asks several models apart for other ways, and makes three options of their answers."""

import json
from dataclasses import dataclass, field, replace
from itertools import combinations

from app.commands.stuck.history import StuckHistory
from app.commands.stuck.statement import Diagnosis, Statement
from app.commands.stuck.synthesis import Idea, Ideas, Synthesis, numbered
from app.deliberation.claims import briefly, checked_facts
from app.deliberation.looking.cost import excerpt_tokens, for_code
from app.deliberation.looking.lookups import Explorer
from app.deliberation.looking.turns import Allowance, Inquiry
from app.deliberation.panel import Panel, Refused
from app.deliberation.plan_context import describe_project
from app.deliberation.vendors import those_who_answer
from app.ledger.code_facts import CodeFact
from app.ledger.decisions import Decision
from app.ledger.plans import CodeCheck
from app.llm import Asker, Model, Models, NoAnswer, SavedAnswers, SpendingLimit, count_tokens
from app.llm.prices import TokenUsage, price
from app.llm.providers.exchange import TOKENIZER_MARGIN
from app.privacy import Filtered

MOST_USD = 5.0
FEWEST, MOST = 2, 3
ANSWER_TOKENS = 8_000
BRIEF_TOKENS = 2_500  # the charter, a role and its schema
PAPER_TOKENS = 2_000  # the statement, or one member's ideas
LOOKING = Allowance(2, 16_000)


@dataclass(frozen=True)
class Result:
    """With no `decision`, the statement holds a question for people and no quorum sat."""

    history: StuckHistory
    statement: Statement
    facts: list[CodeFact]
    code: CodeCheck
    answers: dict[str, list[Idea]] = field(default_factory=dict)  # by model
    silent: list[str] = field(default_factory=list)
    unaffordable: list[str] = field(default_factory=list)
    synthesis: Synthesis | None = None
    decision: Decision | None = None

    @property
    def vendors(self) -> int:
        return len({Model.parse(name).provider for name in self.answers})

    def papers(self) -> dict[str, str]:
        kept: dict[str, object] = {
            "record.json": {key: entry.model_dump() for key, entry in self.history.record.items()},
            "statement.json": self.statement.model_dump(),
        }
        if self.synthesis:
            kept["answers.json"] = {name: [i.model_dump() for i in ideas] for name, ideas in self.answers.items()}
            kept["synthesis.json"] = self.synthesis.model_dump()
        return {name: json.dumps(value, indent=2, ensure_ascii=False) for name, value in kept.items()}


def on_budget(panel: Panel, budget: SpendingLimit, limit_usd: float, saved: SavedAnswers) -> Panel:
    """The same desk with the quorum's own money. Its calls are still counted as the run's."""
    asker = Asker(panel.models, budget, saved)
    asker.calls = panel.asker.calls
    return replace(panel, asker=asker, limit_usd=limit_usd)


def candidates(models: Models) -> list[Model]:
    """Each vendor's top model; with one vendor, its top and standard ones."""
    chosen = [model for vendor in models.vendors for model in models.chain("top", vendor)[:1]]
    if len(chosen) < FEWEST:
        chosen = list(dict.fromkeys([*models.chain("top"), *models.chain("standard")]))[:FEWEST]
    if len(chosen) < FEWEST:
        raise Refused(
            "A quorum needs two different models: add a second vendor's key, "
            "or set PLAN_PANEL_MODEL_TOP and PLAN_PANEL_MODEL_STANDARD apart."
        )
    return chosen[:MOST]


def _worst_case(model: Model, tokens: int) -> float:
    return price(model, TokenUsage(int((tokens + BRIEF_TOKENS) * TOKENIZER_MARGIN), output_tokens=ANSWER_TOKENS))


def _affordable(panel: Panel, wanted: list[Model], record: Filtered) -> tuple[list[Model], Allowance]:
    """Everyone, or else the first pair whose worst case fits the money. What is left pays for looking."""
    chair = (panel.models.chain("top") or wanted)[0]
    costs = {
        members: _worst_case(chair, count_tokens(record))
        + sum(_worst_case(member, PAPER_TOKENS) for member in members)
        + _worst_case(chair, PAPER_TOKENS * (1 + len(members)))
        for members in (tuple(wanted), *combinations(wanted, FEWEST))
    }
    if fitting := [members for members, cost in costs.items() if cost <= panel.limit_usd]:
        spare = panel.limit_usd - costs[fitting[0]]
        return list(fitting[0]), _looking_within(panel, chair, count_tokens(record), spare)
    raise Refused(
        f"A quorum of two could cost ${min(costs.values()):.2f}, and the budget leaves it ${panel.limit_usd:.2f}."
    )


def _looking_within(panel: Panel, chair: Model, tokens: int, spare: float) -> Allowance:
    """As many turns as the spare money covers at worst. Each is one more call, with one more turn's excerpts."""
    wanted = for_code(panel.repository, LOOKING)
    excerpts = excerpt_tokens(panel.repository, wanted.room)
    for turn in range(1, wanted.turns + 1):
        spare -= _worst_case(chair, tokens + turn * excerpts)
        if spare < 0:
            return replace(wanted, turns=turn - 1)
    return wanted


async def convene_quorum(panel: Panel, history: StuckHistory) -> Result:
    """Raises Refused before anything is spent, and NoAnswer when there is no result."""
    situation = {"trigger": history.trigger, "tier": history.tier}
    record = panel.compose(
        {
            **situation,
            **history.context,
            "project": describe_project(panel),
            "record": {key: entry.model_dump(exclude_defaults=True) for key, entry in history.record.items()},
            "earlier-cases": history.cases,
        }
    )
    wanted = candidates(panel.models)
    members, allowance = _affordable(panel, wanted, record)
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
        return Result(history, statement, facts, explorer.code_check())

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
    return Result(
        history,
        statement,
        facts,
        explorer.code_check(),
        answers,
        silent=[str(model) for model in members if str(model) not in answers],
        unaffordable=[str(model) for model in wanted if model not in members],
        synthesis=weighed.value,
        decision=weighed.value.decision(statement.goal, statement.bottleneck, authors),
    )


async def _gather_ideas(panel: Panel, material: Filtered, members: list[Model]) -> dict[str, list[Idea]]:
    async def ask(model: Model) -> list[Idea]:
        answer = await panel.answer(
            "pathfinder", Ideas, material, check=Ideas.check, model=model, max_tokens=ANSWER_TOKENS
        )
        return answer.value.ideas

    answers = await those_who_answer({str(model): ask(model) for model in members})
    if len(answers) < FEWEST:
        silent = " or ".join(str(model) for model in members if str(model) not in answers)
        raise NoAnswer("outage", f"A quorum needs answers from two models, and none came from {silent}.")
    return answers

"""/panel --from-task."""

from pydantic import JsonValue

from app.deliberation.draft import Version, draft, draft_cost
from app.deliberation.writing import Questions, Task
from app.jobs.commands.tasks import ask_questions, committed, offer_draft, start_task, taken_paths, wait_for_answers
from app.jobs.turn import Turn
from app.jobs.visit import Visit
from app.jobs.work import Work
from app.ledger import lineage
from app.ledger.decisions import Decision, Option
from app.ledger.ledger import Ledger, Run
from app.ledger.plans import Plan
from app.plans import place, revise
from app.publish.news import say
from app.publish.offers import offer_file
from app.words.render import render
from handlers.commands import Draft

KIND = "draft"
ULTRA, STANDARD = "A", "B"


async def ask(turn: Turn, command: Draft) -> None:
    task = Task(text=command.text).filtered(turn.reading.setup.privacy)
    args: dict[str, JsonValue] = {"text": task.text, "estimate": command.ultra}
    await turn.commit(lambda ledger: start_task(turn, ledger, KIND, args))


async def run(work: Work) -> None:
    desk = await work.desk()
    task = Task.model_validate(work.run.args).filtered(desk.privacy)
    if work.run.args.get("estimate"):
        return await _ask_to_spend(work, task, draft_cost(desk, "ultra"), desk.limit_usd)
    drafted = await draft(desk, task, taken_paths(work), ultra=bool(work.run.args.get("ultra")))
    if isinstance(drafted, Questions):
        return await ask_questions(work, task, drafted)
    document = drafted.kept.document
    await work.visit.keep_text(document)

    def record(ledger: Ledger) -> str:
        offer = offer_draft(work, ledger, document)
        carried = desk.config.is_plan(document.path) and _shelve(ledger, drafted.kept)
        if drafted.questions:
            wait_for_answers(work, ledger, task.asking(drafted.questions))
        work.say(ledger, render("draft", "result", drafted, offer, carried, work.run.sender, work.spend, ledger))
        return drafted.kept.verdict

    papers = {"task.md": task.text, "review.md": render("draft", "paper", drafted), **drafted.papers}
    return await work.finish(record, papers)


def _shelve(ledger: Ledger, kept: Version) -> bool:
    """On the shelf a plan is outside the gate, and takes up its review and findings when its file appears."""
    path = kept.document.path
    if committed(ledger, path) or not kept.plan.reviewed:
        return False
    ledger.shelved[path] = plan = Plan(path=path, version=kept.plan.version, terms=kept.plan.terms)
    lineage.inherit(ledger, plan, [kept.ledger.snapshot(kept.plan)])
    plan.review = plan.review and plan.review.model_copy(update={"commit": ledger.head})
    for finding in plan.findings:
        finding.raised_in = finding.closed_in = ""  # to the pull request, this is the first review
    return True


async def _ask_to_spend(work: Work, task: Task, costs: tuple[float, float], limit: float) -> None:
    options = [
        Option(text=render("draft", "go_ultra", *costs, limit)),
        Option(text=render("draft", "go_standard")),
        Option(text=render("draft", "go_no_further")),
    ]
    # The background is the task itself: whoever ticks sees what they pay for, and `watch` starts from it.
    question, reason = render("draft", "spend"), render("draft", "why_ultra")
    decision = Decision(origin=KIND, question=question, background=task.text, options=options, reason=reason)

    def record(ledger: Ledger) -> str:
        asked = [each for each in ledger.open_decisions if each.origin == KIND and each.background == task.text]
        if asked:
            work.say(ledger, render("draft", "still_waiting", asked[0].id))
        else:
            ledger.add_decision(decision)
        return "estimated"

    await work.finish(record, {"task.md": task.text})


async def watch(visit: Visit) -> None:
    if _ticked_estimate(visit.ledger):
        await visit.update(_go_ahead)
    for plan in list(visit.ledger.plans.values()):
        if not plan.is_file and plan.path in visit.ledger.proposals:
            await _follow_choices(visit, plan)


def _ticked_estimate(ledger: Ledger) -> Decision | None:
    """One draft runs at a time, so a tick waits for the one that is running."""
    if any(run.kind == KIND for run in ledger.runs):
        return None
    return next((d for d in ledger.decisions if d.origin == KIND and d.choice and not d.lapsed), None)


def _go_ahead(ledger: Ledger) -> None:
    while (decision := _ticked_estimate(ledger)) and (choice := decision.choice):
        # Leave to spend is used once, and is no design decision to keep a record of.
        decision.lapsed, decision.recorded = True, choice.act.id
        if choice.letter in (ULTRA, STANDARD):
            args: dict[str, JsonValue] = {"text": decision.background, "ultra": choice.letter == ULTRA}
            ledger.runs.append(Run(kind=KIND, sender=choice.act.who, args=args))
            ledger.log(choice.act.who, f"started a {KIND}")


async def _follow_choices(visit: Visit, plan: Plan) -> None:
    """Until a draft is committed, the edits that people choose go into the file on offer."""
    original = await visit.earlier_text(plan.path, plan.version)
    if original is None:
        return

    def due(ledger: Ledger) -> str | None:
        offered, current = ledger.proposals.get(plan.path), ledger.plans.get(plan.path)
        if not (offered and current and current.version == plan.version) or current.is_file:
            return None
        edits = [edit for decision in ledger.decisions_on(plan) if (edit := decision.chosen_edit)]
        text = revise(original, place(original, edits)[0]).decode()
        return text if text != offered.content else None

    def change(ledger: Ledger) -> None:
        if text := due(ledger):
            head = ledger.proposals[plan.path].head
            offer = offer_file(ledger, plan.path, text)
            ledger.proposals[plan.path].head = head
            say(ledger, f"chosen.{len(ledger.posts)}", render("draft", "follows_choices", offer))

    if due(visit.ledger):
        await visit.update(change)

"""/challenge: of the pull request's plans, of another text, or of a plan that is first written from a task."""

from datetime import datetime

from pydantic import JsonValue

from app.deliberation.challenge import ORIGIN, Challenged, binding, challenge, challenge_task, put_to_people
from app.deliberation.desk import together
from app.deliberation.writing import Questions, Task, edited
from app.jobs.commands.subjects import chosen_plans, loose_texts
from app.jobs.commands.tasks import ask_questions, committed, offer_draft, start_task, taken_paths
from app.jobs.survey import read_document
from app.jobs.turn import Turn
from app.jobs.work import Work
from app.ledger import lineage
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.plans import Unreadable, place
from app.publish.offers import offer_edits
from app.words.render import render
from handlers.commands import Challenge

KIND = "challenge"


async def ask(turn: Turn, command: Challenge) -> None:
    if command.text:
        task = Task(text=command.text).filtered(turn.reading.setup.privacy)
        args: dict[str, JsonValue] = {"text": task.text, "at": turn.at.isoformat()}
        return await turn.commit(lambda ledger: start_task(turn, ledger, KIND, args))
    paths = (command.path,) if command.path else ()
    try:
        loose = await loose_texts(turn, paths)
    except Unreadable as problem:
        return await turn.refuse(problem)

    def act(ledger: Ledger) -> str | None:
        if loose:
            return turn.start(ledger, KIND, {"path": command.path, "version": loose[0].digest})
        plans, limit = chosen_plans(turn, ledger, paths, []), turn.visit.settings.max_plans
        if len(plans) > limit:
            return render("challenge", "too_many", len(plans), limit)
        if plans or turn.reading.obstacle:
            return turn.start(ledger, KIND, {}, plans)
        problems = [each.problem for each in turn.reading.found if not paths or each.file.path in paths]
        return render("replies", "problem", problems[0]) if problems else render("challenge", "no_plan")

    return await turn.commit(act)


async def run(work: Work) -> None:
    if "text" in work.run.args:
        await _of_a_task(work)
    elif work.run.plans:
        await _of_plans(work)
    else:
        await _of_a_loose_text(work)


async def _of_plans(work: Work) -> None:
    async def one(plan: Plan) -> Challenged:
        document = await work.document(plan)
        background = binding(document, work.ledger.decisions_on(plan), plan.precedents)
        return await challenge(await work.desk(), document, background)

    plans = [work.ledger.plans[path] for path in work.run.plans]
    results = await together(map(one, plans))

    def record(ledger: Ledger) -> str:
        for number, (plan, challenged) in enumerate(zip(plans, results, strict=True)):
            # Even a rewrapped plan has other lines than the edits were placed on.
            same = plan.path in ledger.plans and ledger.plans[plan.path].blob == plan.blob
            body = _report(work, ledger, challenged, plan.path) if same else render("replies", "superseded", KIND)
            work.say(ledger, body, f"result.{number}")
        return max(results, key=lambda each: each.contested).result

    await work.finish(record, _papers(results))


async def _of_a_loose_text(work: Work) -> None:
    if path := work.run.args["path"]:
        document = await read_document(work.visit, await work.tree(), str(path))
    else:
        document = await work.document(Plan(path="description", is_file=False, version=str(work.run.args["version"])))
    asked = [decision for decision in work.ledger.decisions if decision.origin == ORIGIN and decision.path is None]
    challenged = await challenge(await work.desk(), document, binding(document, asked))

    def record(ledger: Ledger) -> str:
        work.say(ledger, _report(work, ledger, challenged, None))
        return challenged.result

    await work.finish(record, _papers([challenged]))


async def _of_a_task(work: Work) -> None:
    desk = await work.desk()
    task = Task.model_validate(work.run.args).filtered(desk.privacy)
    challenged = await challenge_task(desk, task, taken_paths(work))
    if isinstance(challenged, Questions):
        return await ask_questions(work, task, challenged)
    document = edited(desk, challenged.document, challenged.edits)
    await work.visit.keep_text(document)

    def record(ledger: Ledger) -> str:
        offer, path = offer_draft(work, ledger, document), document.path
        if committed(ledger, path) or not challenged.decisions:
            shown = put_to_people(ledger, challenged, None)
        else:
            # Outside the gate for now. Its decisions pass to the file once that is committed.
            seen_at = datetime.fromisoformat(str(work.run.args["at"]))
            plan = ledger.plans.setdefault(
                path, Plan(path=path, is_file=False, version=document.digest, seen_at=seen_at)
            )
            shown = put_to_people(ledger, challenged, path)
            lineage.follow(ledger, plan, document)
        refused = place(challenged.document, challenged.edits)[1]
        offer = render("challenge", "drafted", challenged.written, offer, refused, ledger)
        work.say(ledger, render("challenge", "result", shown, "updated", offer, work.spend, ledger))
        return challenged.result

    return await work.finish(record, {"task.md": task.text, "revised.md": document.text, **_papers([challenged])})


def _report(work: Work, ledger: Ledger, challenged: Challenged, path: str | None) -> str:
    shown = put_to_people(ledger, challenged, path)
    source = f"the challenge of {challenged.document.path}"
    ledger.proposals.pop(source, None)
    offer = offer_edits(ledger, source, challenged.document, challenged.edits) if challenged.edits else ""
    state = "awaiting update" if offer else "unchanged"
    return render("challenge", "result", shown, state, offer, work.spend, ledger)


def _papers(results: list[Challenged]) -> dict[str, str]:
    papers: dict[str, str] = {}
    for number, challenged in enumerate(results, 1):
        folder = f"{number}/" if len(results) > 1 else ""
        papers[f"{folder}plan.md"] = challenged.document.text
        papers[f"{folder}challenge.md"] = render("challenge", "paper", challenged)
    return papers

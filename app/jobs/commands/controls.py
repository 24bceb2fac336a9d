"""The small commands: status, cancel, pause, resume, help and feedback."""

from app.archive import Feedback
from app.jobs.turn import Turn
from app.ledger.ledger import Ledger
from app.ledger.plans import Cause
from app.publish.report import Report
from app.words.render import render
from handlers import commands


async def status(turn: Turn, _: commands.Status) -> None:
    visit = turn.visit
    spent, (_cap, limits) = await visit.store.spending.spent(visit.address), await visit.limits()
    await turn.commit(lambda ledger: render("replies", "status", Report(ledger), spent, limits))


async def cancel(turn: Turn, _: commands.Cancel) -> None:
    def act(ledger: Ledger) -> str:
        for plan in ledger.plans.values():
            if ledger.reviewing(plan) and not plan.reviewed:
                plan.cause = Cause(kind="cancelled", detail=turn.who)
        stopped = len(ledger.runs) + len(ledger.waiting_runs)
        # Someone who drops their own work does not mean the questions that others have yet to answer.
        has_own = ledger.waiting_for(turn.who) or any(run.sender == turn.who for run in ledger.runs)
        ledger.keep_waiting([run for run in ledger.waiting_runs if has_own and run.sender != turn.who])
        ledger.runs = []
        ledger.log(turn.who, "cancelled")
        return render("replies", "cancelled", stopped)

    await turn.commit(act)


async def pause(turn: Turn, command: commands.Pause | commands.Resume) -> None:
    pausing = isinstance(command, commands.Pause)

    def act(ledger: Ledger) -> str:
        ledger.paused_by = turn.who if pausing else ""
        ledger.log(turn.who, "paused" if pausing else "resumed")
        return render("replies", "paused" if pausing else "resumed")

    await turn.commit(act)


async def show_help(turn: Turn, _: commands.Help) -> None:
    await turn.reply(render("replies", "help"))


async def correct(turn: Turn, mistake: commands.Mistake) -> None:
    await turn.reply(render("replies", "mistake", mistake))


async def feedback(turn: Turn, command: commands.Feedback) -> None:
    finding = turn.visit.ledger.finding(command.subject)
    if finding is None and command.subject not in turn.reading.setup.roles:
        return await turn.reply(render("replies", "no_such_subject", turn.reading.setup.privacy(command.subject)))
    await turn.visit.archive.add_feedback(
        Feedback(
            id=turn.id,
            who=turn.who,
            at=turn.at,
            rating=command.rating,
            roles=finding.roles if finding else [command.subject],
            title=finding.title if finding else "",
            why=command.text,
        )
    )

    def act(ledger: Ledger) -> str:
        ledger.log(turn.who, f"rated {command.subject} {command.rating}", command.text)
        return render("replies", "noted", command.subject)

    return await turn.commit(act)

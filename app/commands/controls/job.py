"""The small commands: status, cancel, pause, resume, help and feedback."""

from app.archive import Feedback
from app.jobs.user_action import UserAction
from app.ledger.causes import Cause
from app.ledger.ledger import Ledger
from app.publish.report import Report
from app.rendering.render import render
from handlers import commands


async def status(action: UserAction, _: commands.StatusCommand) -> None:
    pr = action.pr
    spent = await pr.store.spending.spent(pr.address)
    _run_limit, limits = await pr.limits()
    await action.commit(lambda ledger: render("replies", "status", Report(ledger), spent, limits))


async def cancel(action: UserAction, _: commands.CancelCommand) -> None:
    def act(ledger: Ledger) -> str:
        for plan in ledger.plans.values():
            if ledger.reviewing(plan) and not plan.up_to_date:
                plan.cause = Cause(kind="cancelled", detail=action.who)
        stopped = len(ledger.runs) + len(ledger.waiting_runs)
        # Someone who cancels their own work leaves other people's waiting runs alone.
        has_own = ledger.waiting_for(action.who) or any(run.sender == action.who for run in ledger.runs)
        ledger.waiting_runs = [run for run in ledger.waiting_runs if has_own and run.sender != action.who]
        ledger.runs = []
        ledger.log(action.who, "cancelled")
        return render("replies", "cancelled", stopped)

    await action.commit(act)


async def pause(action: UserAction, command: commands.PauseCommand | commands.ResumeCommand) -> None:
    pausing = isinstance(command, commands.PauseCommand)

    def act(ledger: Ledger) -> str:
        ledger.paused_by = action.who if pausing else ""
        ledger.log(action.who, "paused" if pausing else "resumed")
        return render("replies", "paused" if pausing else "resumed")

    await action.commit(act)


async def show_help(action: UserAction, _: commands.HelpCommand) -> None:
    conversation = action.state.setup.config.conversation
    await action.commit(lambda ledger: render("replies", "help", ledger, conversation))


async def explain_mistake(action: UserAction, mistake: commands.MistypedCommand) -> None:
    await action.reply(render("replies", "mistake", mistake))


async def feedback(action: UserAction, command: commands.FeedbackCommand) -> None:
    finding = action.pr.ledger.finding(command.subject)
    if finding is None and command.subject not in action.state.setup.roles:
        return await action.reply(render("replies", "no_such_subject", action.state.setup.privacy(command.subject)))
    await action.pr.archive.add_feedback(
        Feedback(
            id=action.id,
            who=action.who,
            at=action.at,
            rating=command.rating,
            roles=finding.roles if finding else [command.subject],
            title=finding.title if finding else "",
            why=command.text,
        )
    )

    def act(ledger: Ledger) -> str:
        ledger.log(action.who, f"rated {command.subject} {command.rating}", command.text)
        return render("replies", "noted", command.subject)

    return await action.commit(act)

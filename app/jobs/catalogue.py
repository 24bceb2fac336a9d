"""Every command, and every kind of run."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from app.jobs.commands import apply, challenge, consult, controls, decide, draft, review, waive
from app.jobs.commands.finalize import command as finalize
from app.jobs.commands.stuck import command as stuck
from app.jobs.commands.stuck import watch as stuck_watch
from app.jobs.turn import Turn
from app.jobs.visit import Visit
from app.jobs.work import Work

COMMANDS: dict[str, Callable[[Turn, Any], Awaitable[None]]] = {
    "review": review.ask,
    "challenge": challenge.ask,
    "draft": draft.ask,
    "consult": consult.ask,
    "finalize": finalize.ask,
    "stuck": stuck.ask,
    "decide": decide.decide,
    "dispute": waive.dispute,
    "dismiss": waive.dismiss,
    "override": waive.override,
    "apply": apply.apply,
    "feedback": controls.feedback,
    "status": controls.status,
    "cancel": controls.cancel,
    "pause": controls.pause,
    "resume": controls.pause,
    "help": controls.show_help,
    "mistake": controls.correct,
}
RUNS: dict[str, Callable[[Work], Coroutine[Any, Any, None]]] = {
    "review": review.run,
    "dispute": waive.hear,
    "challenge": challenge.run,
    "draft": draft.run,
    "consult": consult.run,
    "finalize": finalize.run,
    "stuck": stuck.run,
}
RERUNS: dict[str, Callable[[Turn], Awaitable[None]]] = {finalize.CHECK_NAME: finalize.rerun}

# Each looks at the ledger after a change and moves its own work on, if there is any. Repeating one is harmless.
WATCHERS: tuple[Callable[[Visit], Awaitable[None]], ...] = (
    draft.watch,
    consult.watch,
    finalize.watch,
    stuck_watch.watch,
)


async def conclude(visit: Visit, *, new_check: bool = False) -> None:
    if visit.ledger.open and not visit.address.queue_commit:
        for watch in WATCHERS:
            await watch(visit)
    await visit.publisher.publish(new_check=new_check)

"""Takes a comment that may be meant for the App, and starts the run that reads it if the bounds allow."""

from app.jobs.user_action import UserAction
from app.ledger.ledger import Ledger
from app.ledger.runs import AskRequest
from app.publish.outbox import digest, say
from app.rendering.render import render

KEPT_FOR_REVIEWS = 0.25  # of the pull request's budget, so that talk cannot leave a fix unreviewed


async def take(action: UserAction, request: AskRequest) -> None:
    pr = action.pr
    spent = await pr.store.spending.spent(pr.address)
    _run_limit, limits = await pr.limits()
    affordable = spent.pull < limits.pull * (1 - KEPT_FOR_REVIEWS)
    obstacle = action.state.obstacle

    def act(ledger: Ledger) -> None:
        if not action.state.setup.config.conversation:
            if request.addressed:
                say_once(ledger, request, "off", render("talk", "off"))
        elif obstacle is None and affordable and ledger.talk_in(request.thread).may_listen:
            ledger.talk_in(request.thread).heard += 1
            ledger.start_run(request, action.who)
        elif not request.expects_answer:
            return
        elif obstacle:
            say_once(ledger, request, obstacle.kind, render("talk", "cannot", obstacle))
        elif not affordable:
            say_out_of_budget(ledger, request)
        else:
            close_thread(ledger, request)

    await action.commit(act)


def say_once(ledger: Ledger, request: AskRequest, topic: str, body: str) -> None:
    """Replies where the comment stands, unless this pull request has had a reply on that topic."""
    say(ledger, f"talk.{topic}", body, thread=request.thread)


def say_out_of_budget(ledger: Ledger, request: AskRequest) -> None:
    say_once(ledger, request, "budget", render("talk", "out_of_budget"))


def close_thread(ledger: Ledger, request: AskRequest) -> None:
    ledger.talk_in(request.thread).closed = True
    topic = f"enough.{request.thread or 0}.{digest(ledger.fingerprint)}"
    say_once(ledger, request, topic, render("talk", "enough", request.thread is not None))

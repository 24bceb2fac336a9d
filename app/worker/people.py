"""What people do on a pull request: commands, replies, ticks, and changes to our comments.

Each function gets a pull request whose ledger has just been loaded.
"""

import asyncio
from datetime import UTC, datetime
from functools import partial

from app.commands.ask.job import intake as ask
from app.commands.controls import job as controls
from app.commands.decide import job as decide
from app.commands.review.job import main as review
from app.github.shapes import Access
from app.jobs import tasks
from app.jobs.pull_context import PullContext
from app.jobs.reading import read
from app.jobs.syncing import sync_ledger
from app.jobs.user_action import UserAction, admit, identify
from app.ledger.ledger import Ledger
from app.ledger.runs import LONGEST_MESSAGE, AskRequest
from app.plans import Document
from app.publish import repairs
from app.publish.boards import decision_at
from app.publish.checks import CHECK_NAME
from app.publish.outbox import say
from app.rendering.render import render
from app.worker import catalogue, talk
from handlers import commands
from handlers.requests import Commanded, Deleted, Edited, Replied, Rerun, ThreadResolved
from handlers.small_talk import has_question_mark, is_only_a_mention

CommentRequest = Commanded | Replied | Edited | Deleted


async def _action(
    pr: PullContext, request: CommentRequest, received: float, access: Access, named: tuple[str, ...] = ()
) -> UserAction:
    comment = request.comment
    thread = (comment.thread or comment.id) if comment.place == "thread" else None
    state = await read(pr, named)
    return UserAction(pr, state, identify(request), request.sender.login, access, comment.at, received, thread)


def _visible(action: UserAction, text: str) -> str:
    """Filter a comment like a plan. The webhook has withheld secrets, but not hidden text or the `redact` names."""
    return str(Document.of("comment", text, action.state.setup.privacy).text)


def _allowed_without_write(request: Commanded, ledger: Ledger) -> bool:
    """Whether this is the author, with one of the few commands that need no write access."""
    if isinstance(request.command, commands.DisputeCommand):
        return _is_covered_author(request.sender.login, ledger)
    is_free = isinstance(request.command, commands.StatusCommand | commands.HelpCommand | commands.MistypedCommand)
    return is_free and request.sender.login.lower() == ledger.author.lower()


def _is_covered_author(login: str, ledger: Ledger) -> bool:
    """Whether this is the author, and a writer's `/panel` lets them spend on disputes and questions."""
    return login.lower() == ledger.author.lower() and bool(ledger.approved_by)


async def _turn_away(pr: PullContext, login: str) -> None:
    """Say that write access is needed. Each person is told once, so a stranger cannot flood the conversation."""
    key = f"refused.{login.lower()}"
    if key not in (await pr.store.shown.page(pr.address)).posts:
        await pr.update(lambda ledger: say(ledger, key, render("replies", "needs_write", login)))
    await pr.publisher.publish()


async def commanded(pr: PullContext, request: Commanded, received: float) -> None:
    if request.mention and request.mention not in await talk.our_names(pr):
        return None
    access = await admit(pr, request.sender)
    if access is None:
        return None
    if not pr.ledger.head and not access.writes:
        state = await read(pr)  # to learn who the author is
        await pr.update(lambda ledger: sync_ledger(ledger, state))
    if not (access.writes or _allowed_without_write(request, pr.ledger)):
        return await _turn_away(pr, request.sender.login)
    command = request.command
    if request.comment.thread:
        command = talk.with_subject(command, talk.subject_of(pr.ledger, await _our_key(pr, request.comment.thread)))
    action = await _action(
        pr, request, received, access, command.paths if isinstance(command, commands.ReviewCommand) else ()
    )
    typed = {name: _visible(action, text) for name, text in command if name in commands.FREE_TEXT}
    await catalogue.job_for(command.name, pr.address)(action, command.model_copy(update=typed))
    return await catalogue.conclude(pr)


async def replied(pr: PullContext, request: Replied, received: float) -> None:
    """Take a comment as a choice, an answer or conversation. Most are none of these, and cost no request."""
    ledger = pr.ledger
    in_a_thread = bool(request.comment.thread)
    decision = await _decision_meant(pr, request)
    picks = bool(request.letters and (decision or (ledger.open_decisions and not in_a_thread)))
    was_asked = ledger.waiting_for(request.sender.login) is not None
    answers = was_asked and not picks and request.comment.place == "conversation" and bool(request.text.strip())
    if not (answers or (picks and ledger.decisions)):
        return await _converse(pr, request, received)
    access = await admit(pr, request.sender)
    if access is None:
        return await _look_at_boards(pr)
    if not access.writes:
        return await _turn_away(pr, request.sender.login)
    action = await _action(pr, request, received, access)
    if picks:
        await decide.choose(action, decision, request.letters)
    else:
        await action.commit(lambda ledger: tasks.take_answer(action, ledger, _visible(action, request.text)))
    return await catalogue.conclude(pr)


async def _converse(pr: PullContext, request: Replied, received: float) -> None:
    """Pass on a mention, or a reply in a thread that the App began or was called into."""
    thread = request.comment.thread
    login = request.sender.login
    addressed = bool(request.mentions) and not (await talk.our_names(pr)).isdisjoint(request.mentions)
    key = await _our_key(pr, thread) if thread else None
    subject = talk.subject_of(pr.ledger, key)
    if not request.sender.bot and (mistake := talk.short_form(request.text, subject)):
        typed = Commanded(
            repo=request.repo, number=request.number, sender=request.sender, comment=request.comment, command=mistake
        )
        return await commanded(pr, typed, received)
    in_our_thread = key is not None or (thread is not None and thread in pr.ledger.talk)
    if not talk.may_be_for_us(request, addressed=addressed, in_our_thread=in_our_thread):
        return await _look_at_boards(pr)
    access = await admit(pr, request.sender)
    if access is None or not (access.writes or _is_covered_author(login, pr.ledger)):
        return await (_turn_away(pr, login) if addressed else _look_at_boards(pr))
    action = await _action(pr, request, received, access)
    if thread is None and is_only_a_mention(request.text):
        await controls.show_help(action, commands.HelpCommand())
    elif text := _visible(action, request.text).strip()[:LONGEST_MESSAGE]:
        asked = AskRequest(
            text=text,
            comment=None if request.comment.place == "review" else request.comment.id,
            thread=thread,
            subject=subject,
            addressed=addressed,
            expects_answer=addressed or has_question_mark(text),
        )
        await ask.take(action, asked)
    return await catalogue.conclude(pr)


async def _decision_meant(pr: PullContext, request: Replied) -> str | None:
    """The id of the decision in whose thread a pick was made, or else of the one that the comment names."""
    thread = request.comment.thread
    key = await _our_key(pr, thread) if thread and request.letters and pr.ledger.decisions else None
    decision = decision_at(pr.ledger, key) if key else None
    return decision.id if decision else request.decision


async def _look_at_boards(pr: PullContext) -> None:
    """Check the boards' boxes. Any comment is a chance to notice a tick whose delivery never came."""
    if pr.ledger.open and any(not decision.lapsed for decision in pr.ledger.decisions):
        await pr.publisher.publish()


async def _our_key(pr: PullContext, comment_id: int) -> str | None:
    """The key of our post with that id, if it is ours."""
    page = await pr.store.shown.page(pr.address)
    if page.key_of(comment_id) is None and any(shown.id is None for shown in page.posts.values()):
        await pr.publisher.publish()  # it may be a post whose id we have yet to learn
        page = await pr.store.shown.page(pr.address)
    return page.key_of(comment_id)


async def changed_comment(pr: PullContext, request: Edited | Deleted, received: float) -> None:
    """Count a tick on a board. Undo any other edit to a comment of ours, and a deletion that matters."""
    comment_id = request.comment.id
    key = await _our_key(pr, comment_id)
    if key is None or request.sender.login == (await pr.service.app.identity()).login:
        return
    is_board = decision_at(pr.ledger, key) is not None
    if isinstance(request, Edited) and not request.tampered:
        if is_board and (request.ticked or request.unticked):
            await _ticked(pr, request, received, key)
    elif is_board:
        await pr.update(lambda ledger: decide.replace_board(ledger, key))
        await pr.publisher.publish()
    elif isinstance(request, Edited):
        await pr.publisher.repair(comment_id, partial(repairs.undo_edit, request.text_before))
    else:
        await pr.publisher.repair(comment_id, repairs.undo_deletion)


async def _ticked(pr: PullContext, request: Edited, received: float, key: str) -> None:
    access, state = await asyncio.gather(admit(pr, request.sender), read(pr))
    who = request.sender.login
    action = UserAction(pr, state, identify(request), who, access or Access(), request.comment.at, received)
    await decide.tick(action, key, request.comment.id, request.ticked, request.unticked)
    await catalogue.conclude(pr)


async def thread_resolved(pr: PullContext, request: ThreadResolved, _received: float) -> None:
    """Say that resolving a blocker's thread does not close the blocker, unless an edit that may fix it is waiting."""
    key = None if request.sender.bot else await _our_key(pr, request.thread)
    plan, finding = pr.ledger.locate(key or "") or (None, None)
    if not (key and plan and finding and finding.blocker and pr.ledger.open):
        return
    # Committing a suggestion resolves its thread too, and that event may arrive before the push's.
    if plan.reviewed and (await pr.fetch()).head == pr.ledger.head:
        await pr.update(lambda ledger: say(ledger, f"{key}.resolved", render("replies", "resolved", key), under=key))
        await pr.publisher.publish()


async def rerun(pr: PullContext, request: Rerun, received: float) -> None:
    """Re-run takes up whatever has no finished review. An unchanged result is shown again, for nothing."""
    access = await admit(pr, request.sender)
    if access is None or not access.writes:
        return
    at = datetime.fromtimestamp(received, UTC)
    action = UserAction(pr, await read(pr), f"rerun-{received}", request.sender.login, access, at, received)
    if request.check in (CHECK_NAME, None):
        await review.ask(action, commands.ReviewCommand(), quietly=True)
    elif again := catalogue.RERUNS.get(request.check):
        await again(action)
    await catalogue.conclude(pr, new_check=True)

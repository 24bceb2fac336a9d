"""What people do on a pull request: commands, replies, ticks, and changes to our comments."""

import asyncio
from datetime import UTC, datetime
from functools import partial

from app.commands.decide import job as decide
from app.commands.review.job import main as review
from app.github.shapes import Access
from app.jobs import tasks
from app.jobs.pull_context import PullContext
from app.jobs.reading import read
from app.jobs.user_action import UserAction, admit, identify
from app.ledger.ledger import Ledger
from app.plans import Document
from app.publish import repairs
from app.publish.boards import decision_at
from app.publish.checks import CHECK_NAME
from app.publish.outbox import say
from app.rendering.render import render
from app.worker import catalogue
from handlers import commands
from handlers.requests import Commanded, Deleted, Edited, Replied, Rerun, ThreadResolved

Spoken = Commanded | Replied | Edited | Deleted


async def _action(
    pr: PullContext, request: Spoken, received: float, access: Access, named: tuple[str, ...] = ()
) -> UserAction:
    comment = request.comment
    thread = (comment.thread or comment.id) if comment.place == "thread" else None
    reading = await read(pr, named)
    return UserAction(pr, reading, identify(request), request.sender.login, access, comment.at, received, thread)


def _visible(action: UserAction, text: str) -> str:
    """Filtered like a plan. The webhook has withheld secrets, but not hidden text or the `redact` names."""
    return str(Document.of("comment", text, action.reading.setup.privacy).text)


def _open_to(request: Commanded, ledger: Ledger) -> bool:
    """What the author may do without write access."""
    own = request.sender.login.lower() == ledger.author.lower()
    covered = isinstance(request.command, commands.DisputeCommand) and bool(ledger.approved_by)
    return own and (
        covered or isinstance(request.command, commands.StatusCommand | commands.HelpCommand | commands.MistypedCommand)
    )


async def _turn_away(pr: PullContext, login: str) -> None:
    """Once a person, so that a stranger cannot make the App flood the conversation."""
    key = f"refused.{login.lower()}"
    if key not in (await pr.store.shown.page(pr.address)).posts:
        await pr.update(lambda ledger: say(ledger, key, render("replies", "needs_write", login)))
    await pr.publisher.publish()


async def commanded(pr: PullContext, request: Commanded, received: float) -> None:
    if request.mention and request.mention != (await pr.service.app.identity()).slug.lower():
        return None
    access, ledger = await asyncio.gather(admit(pr, request.sender), pr.load())
    if access is None:
        return None
    if not ledger.head and not access.writes:
        await pr.update((await read(pr)).apply)
    if not (access.writes or _open_to(request, pr.ledger)):
        return await _turn_away(pr, request.sender.login)
    command = request.command
    action = await _action(
        pr, request, received, access, command.paths if isinstance(command, commands.ReviewCommand) else ()
    )
    typed = {name: _visible(action, text) for name, text in command if name in commands.FREE_TEXT}
    await catalogue.COMMANDS[command.name](action, command.model_copy(update=typed))
    return await catalogue.conclude(pr)


async def replied(pr: PullContext, request: Replied, received: float) -> None:
    """Most comments are no business of ours, and cost no request unless a decision is on show."""
    ledger, thread = await pr.load(), request.comment.thread
    board = await _our_key(pr, thread) if thread and request.letters and ledger.decisions else None
    about = decision_at(ledger, board) if board else None
    decision = about.id if about else request.decision
    picks = bool(request.letters and (decision or (ledger.open_decisions and not thread)))
    asked = ledger.waiting_for(request.sender.login) is not None
    answers = asked and not picks and not thread and bool(request.text.strip())
    access = await admit(pr, request.sender) if (picks and ledger.decisions) or answers else None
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


async def _look_at_boards(pr: PullContext) -> None:
    """Any comment is a chance to notice a tick whose delivery never came."""
    if pr.ledger.open and any(not decision.lapsed for decision in pr.ledger.decisions):
        await pr.publisher.publish()


async def _our_key(pr: PullContext, comment_id: int) -> str | None:
    page = await pr.store.shown.page(pr.address)
    if page.key_of(comment_id) is None and any(shown.id is None for shown in page.posts.values()):
        await pr.publisher.publish()  # it may be a post whose id we have yet to learn
        page = await pr.store.shown.page(pr.address)
    return page.key_of(comment_id)


async def changed_comment(pr: PullContext, request: Edited | Deleted, received: float) -> None:
    key, ours = await _our_key(pr, request.comment.id), (await pr.service.app.identity()).login
    if key is None or request.sender.login == ours:
        return None
    is_board = decision_at(await pr.load(), key) is not None
    if isinstance(request, Edited) and not request.tampered:
        if not (is_board and (request.ticked or request.unticked)):
            return None
        access, reading = await asyncio.gather(admit(pr, request.sender), read(pr))
        action = UserAction(
            pr, reading, identify(request), request.sender.login, access or Access(), request.comment.at, received
        )
        await decide.tick(action, key, request.comment.id, request.ticked, request.unticked)
        return await catalogue.conclude(pr)

    if is_board:
        await pr.update(lambda ledger: decide.replace_board(ledger, key))
        return await pr.publisher.publish()
    if isinstance(request, Edited):
        return await pr.publisher.repair(request.comment.id, partial(repairs.undo_edit, request.text_before))
    return await pr.publisher.repair(request.comment.id, repairs.undo_deletion)


async def thread_resolved(pr: PullContext, request: ThreadResolved, _received: float) -> None:
    key = None if request.sender.bot else await _our_key(pr, request.thread)
    finding = (await pr.load()).finding(key or "")
    if key and finding and finding.blocker:
        await pr.update(lambda ledger: say(ledger, f"{key}.resolved", render("replies", "resolved", key), under=key))
        await pr.publisher.publish()


async def rerun(pr: PullContext, request: Rerun, received: float) -> None:
    """Takes up whatever has no finished review. An unchanged result is shown again, for nothing."""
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

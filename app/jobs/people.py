"""What people do on a pull request: commands, replies, ticks, and changes to our comments."""

import asyncio
from datetime import UTC, datetime

from app.github.shapes import Access
from app.jobs import catalogue
from app.jobs.commands import decide, review, tasks
from app.jobs.reading import read
from app.jobs.turn import Turn, admit, identify
from app.jobs.visit import Visit
from app.ledger.ledger import Ledger
from app.plans import Document
from app.publish.checks import CHECK_NAME
from app.publish.comments import SUMMARY
from app.publish.news import decision_at, say
from app.store.shown import Page
from app.words.render import render
from handlers import commands
from handlers.requests import Commanded, Deleted, Edited, Replied, Rerun, ThreadResolved

Spoken = Commanded | Replied | Edited | Deleted


async def _turn(visit: Visit, request: Spoken, received: float, access: Access, named: tuple[str, ...] = ()) -> Turn:
    comment = request.comment
    thread = (comment.thread or comment.id) if comment.place == "thread" else None
    reading = await read(visit, named)
    return Turn(visit, reading, identify(request), request.sender.login, access, comment.at, received, thread)


def _visible(turn: Turn, text: str) -> str:
    """Filtered like a plan. The webhook has withheld secrets, but not hidden text or the `redact` names."""
    return str(Document.of("comment", text, turn.reading.setup.privacy).text)


def _open_to(request: Commanded, ledger: Ledger) -> bool:
    """What the author may do without write access."""
    own = request.sender.login.lower() == ledger.author.lower()
    covered = isinstance(request.command, commands.Dispute) and bool(ledger.approved_by)
    return own and (covered or isinstance(request.command, commands.Status | commands.Help | commands.Mistake))


async def _turn_away(visit: Visit, login: str) -> None:
    """Once a person, so that a stranger cannot make the App flood the conversation."""
    key = f"refused.{login.lower()}"
    if key not in visit.ledger.posts:
        await visit.update(lambda ledger: say(ledger, key, render("replies", "needs_write", login)))
    await visit.publisher.publish()


async def commanded(visit: Visit, request: Commanded, received: float) -> None:
    if request.mention and request.mention != (await visit.service.app.identity()).slug.lower():
        return None
    access, ledger = await asyncio.gather(admit(visit, request.sender), visit.load())
    if access is None:
        return None
    if not ledger.head and not access.writes:
        await visit.update((await read(visit)).apply)
    if not (access.writes or _open_to(request, visit.ledger)):
        return await _turn_away(visit, request.sender.login)
    command = request.command
    turn = await _turn(visit, request, received, access, command.paths if isinstance(command, commands.Review) else ())
    typed = {name: _visible(turn, text) for name, text in command if name in commands.FREE_TEXT}
    await catalogue.COMMANDS[command.name](turn, command.model_copy(update=typed))
    return await catalogue.conclude(visit)


async def replied(visit: Visit, request: Replied, received: float) -> None:
    """Most comments are no business of ours, and cost no request unless a decision is on show."""
    ledger, thread = await visit.load(), request.comment.thread
    board = await _our_key(visit, thread) if thread and request.letters and ledger.decisions else None
    about = decision_at(ledger, board) if board else None
    decision = about.id if about else request.decision
    picks = bool(request.letters and (decision or (ledger.open_decisions and not thread)))
    asked = ledger.waiting_for(request.sender.login) is not None
    answers = asked and not picks and not thread and bool(request.text.strip())
    access = await admit(visit, request.sender) if (picks and ledger.decisions) or answers else None
    if access is None:
        return await _look_at_boards(visit)
    if not access.writes:
        return await _turn_away(visit, request.sender.login)
    turn = await _turn(visit, request, received, access)
    if picks:
        await decide.choose(turn, decision, request.letters)
    else:
        await turn.commit(lambda ledger: tasks.take_answer(turn, ledger, _visible(turn, request.text)))
    return await catalogue.conclude(visit)


async def _look_at_boards(visit: Visit) -> None:
    """Any comment is a chance to notice a tick whose delivery never came."""
    if visit.ledger.open and any(not decision.lapsed for decision in visit.ledger.decisions):
        await visit.publisher.publish()


async def _our_key(visit: Visit, comment_id: int) -> str | None:
    page = await visit.store.shown.page(visit.address)
    if page.key_of(comment_id) is None and any(shown.id is None for shown in page.posts.values()):
        await visit.publisher.publish()  # it may be a post whose id we have yet to learn
        page = await visit.store.shown.page(visit.address)
    return page.key_of(comment_id)


async def changed_comment(visit: Visit, request: Edited | Deleted, received: float) -> None:
    key, ours = await _our_key(visit, request.comment.id), (await visit.service.app.identity()).login
    if key is None or request.sender.login == ours:
        return None
    is_board = decision_at(await visit.load(), key) is not None
    if isinstance(request, Edited) and not request.tampered:
        if not (is_board and (request.ticked or request.unticked)):
            return None
        access, reading = await asyncio.gather(admit(visit, request.sender), read(visit))
        turn = Turn(
            visit, reading, identify(request), request.sender.login, access or Access(), request.comment.at, received
        )
        await decide.tick(turn, key, request.comment.id, request.ticked, request.unticked)
        return await catalogue.conclude(visit)

    def restore(page: Page) -> None:
        if page.key_of(request.comment.id) != key:
            return
        finding = visit.ledger.finding(key)
        if isinstance(request, Edited):
            page.posts[key].digest = ""
        elif key == SUMMARY or (finding and finding.blocker):
            del page.posts[key]

    if is_board:
        await visit.update(lambda ledger: decide.replace_board(ledger, key))
    return await visit.publisher.publish(amend=restore)


async def thread_resolved(visit: Visit, request: ThreadResolved, _received: float) -> None:
    key = None if request.sender.bot else await _our_key(visit, request.thread)
    finding = (await visit.load()).finding(key or "")
    if key and finding and finding.blocker:
        await visit.update(lambda ledger: say(ledger, f"{key}.resolved", render("replies", "resolved", key), under=key))
        await visit.publisher.publish()


async def rerun(visit: Visit, request: Rerun, received: float) -> None:
    """Takes up whatever has no finished review. An unchanged result is shown again, for nothing."""
    access = await admit(visit, request.sender)
    if access is None or not access.writes:
        return
    at = datetime.fromtimestamp(received, UTC)
    turn = Turn(visit, await read(visit), f"rerun-{received}", request.sender.login, access, at, received)
    if request.check in (CHECK_NAME, None):
        await review.ask(turn, commands.Review(), quietly=True)
    elif again := catalogue.RERUNS.get(request.check):
        await again(turn)
    await catalogue.conclude(visit, new_check=True)

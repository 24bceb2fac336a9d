"""Drops the frequent events that concern nothing on record, so that they cost no job and leave nothing in Redis."""

from app.commands.finalize.job.references import plans_referred_to
from app.store.ledgers import Ledgers
from app.store.queue import Queue
from handlers.commands import MistypedCommand
from handlers.mentions import PRODUCT_NAME
from handlers.requests import CiReported, Commanded, Described, OnPull, Replied, Request


async def is_relevant(request: Request, ledgers: Ledgers, queue: Queue, app_id: str) -> bool:
    if isinstance(request, CiReported):
        if str(request.app) == app_id:
            return False
        return any(each.open and each.finalizing for each in await ledgers.at_head(request.repo.id, request.head_sha))
    if isinstance(request, Described):
        return bool(await plans_referred_to(ledgers, request.repo.id, request.references))
    if isinstance(request, OnPull) and request.on_issue and not await _may_begin_work(request, queue):
        return await ledgers.find(request.repo.id, str(request.number)) is not None
    return True


async def _may_begin_work(request: OnPull, queue: Queue) -> bool:
    """Whether it can be meant for us on an issue where we have not been yet."""
    if isinstance(request, Replied):
        if any(login.startswith(PRODUCT_NAME) for login in request.mentions):
            return True
        return bool(request.mentions) and await queue.app_name() in request.mentions
    if not isinstance(request, Commanded):
        return False
    command = request.command
    return not (isinstance(command, MistypedCommand) and command.usage.startswith("/panel decide"))

"""/finalize."""

from app.jobs.turn import Turn
from app.jobs.visit import Visit
from app.jobs.work import Work
from handlers.commands import Finalize

CHECK_NAME = "Plan Panel / finalize"


async def ask(turn: Turn, command: Finalize) -> None:
    raise NotImplementedError


async def run(work: Work) -> None:
    raise NotImplementedError


async def rerun(turn: Turn) -> None:
    raise NotImplementedError


async def watch(visit: Visit) -> None:
    return

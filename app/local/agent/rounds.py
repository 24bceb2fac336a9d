"""Runs a command once with the answers that the agent has given so far.

A round that lacks an answer leaves only its requests behind. So the same command can simply be repeated: it starts
from the same state, asks the same questions, and gets further.
"""

import hashlib
import io
import json
import shutil
import sys
import time
from collections.abc import Callable, Coroutine
from contextlib import redirect_stdout, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from app.llm import NoAnswer
from app.local import terminal
from app.local.agent.exchange import AgentExchange, AnswersNeeded
from app.local.agent.one_vendor import ONE_VENDOR
from app.local.folders import RUNS_FOLDER

ABANDONED_SECONDS = 7 * 24 * 3600
NAME_LENGTH = 12


class AgentRound:
    """`about` tells apart pieces of work that have the same kind and subject."""

    def __init__(self, about: str) -> None:
        self._about = about
        self._folder = RUNS_FOLDER.path.resolve() / "requests"
        self._exchanges: dict[str, AgentExchange] = {}
        self.undoings: list[Callable[[], object]] = []

    def exchange(self, *work: str) -> AgentExchange:
        name = hashlib.sha256(json.dumps([self._about, *work]).encode()).hexdigest()[:NAME_LENGTH]
        return self._exchanges.setdefault(name, AgentExchange(self._folder / name))

    async def play(self, main: Coroutine[Any, Any, int], *, as_json: bool) -> int:
        """The command's exit status. After bad input or Ctrl-C the answers stay, for the next try."""
        printed = io.StringIO()  # held back, since it may tell of work that is then undone
        try:
            with redirect_stdout(printed):
                status = await main
        except AnswersNeeded:
            printed.truncate(0)
            self._pause()
            self._show_requests(as_json=as_json)
            return terminal.ANSWERS_NEEDED
        except NoAnswer:
            self._end(succeeded=False)
            raise
        finally:
            sys.stdout.write(printed.getvalue())
        self._end(succeeded=status != terminal.UNSETTLED)
        return status

    def _pause(self) -> None:
        for undo in reversed(self.undoings):
            undo()
        for exchange in self._exchanges.values():
            exchange.remove_stale()

    def _end(self, *, succeeded: bool) -> None:
        """Removes the used answers. Where bad ones stopped the work, the good ones stay for another try."""
        if self._folder.is_symlink():
            return
        for exchange in self._exchanges.values():
            if exchange.given_up and not succeeded:
                exchange.remove_given_up()
            else:
                shutil.rmtree(exchange.folder, ignore_errors=True)
        with suppress(OSError):  # other work may still have its requests here
            for folder in self._folder.glob("[0-9a-f]" * NAME_LENGTH):
                if time.time() - folder.stat().st_mtime > ABANDONED_SECONDS:
                    shutil.rmtree(folder, ignore_errors=True)
            self._folder.rmdir()

    def _show_requests(self, *, as_json: bool) -> None:
        waiting = {request: why for each in self._exchanges.values() for request, why in each.waiting.items()}
        requests = sorted(waiting, key=lambda request: request.folder)
        for request in filter(waiting.get, requests):
            terminal.complain(f"{request.answer} was not accepted, and is asked for again: {waiting[request]}")
        if as_json:
            listed = [_paths(request=each.file, schema=each.schema, answer=each.answer) for each in requests]
            terminal.print_json({"requests": listed})
            return
        terminal.say("Answers are needed. Have each request answered in a fresh context, then repeat this command.")
        for request in requests:
            terminal.say(f"\nRequest: {request.file}\nAnswer:  {request.answer}", whole=True)


def _paths(**files: Path) -> dict[str, str]:
    return {name: str(file) for name, file in files.items()}


CURRENT_ROUND: ContextVar[AgentRound | None] = ContextVar("round", default=None)


def if_unfinished(undo: Callable[[], object]) -> None:
    """Has a change undone if this round ends for want of answers. Without --via-agent it does nothing."""
    if this_round := CURRENT_ROUND.get():
        this_round.undoings.append(undo)


def run(main: Coroutine[Any, Any, int], *, via_agent: bool, as_json: bool, about: str = "") -> None:
    """Runs a command that asks models, and exits with its status."""

    async def one_round() -> int:
        this_round = AgentRound(about)
        CURRENT_ROUND.set(this_round)
        ONE_VENDOR.set(True)
        terminal.UNATTENDED.set(True)
        return await this_round.play(main, as_json=as_json)

    terminal.run(one_round() if via_agent else main)

"""Output for people: results on standard output, progress and errors on standard error."""

import asyncio
import getpass
import io
import json
import os
import re
import sys
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Literal

import typer
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from app.archive import RunRecord
from app.config import ConfigError
from app.deliberation.panel import Progress, Refused, silently
from app.llm import Call, NoAnswer, substitutions_in
from app.llm.agent import ANSWERED_BY_AGENT
from app.plans import Unreadable
from app.settings import SettingsError

# Exit statuses.
PASSED = 0
FAILED = 1
BAD_INPUT = 2
UNSETTLED = 3
ANSWERS_NEEDED = 4
INTERRUPTED = 130

# A coding agent may run the command in a real terminal, where nobody would answer a prompt or watch the progress.
UNATTENDED = ContextVar("unattended", default=False)

CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class BadInput(Exception):
    """A mistake in the command or its files. The message names it."""


def plain(text: object, style: str = "") -> Text:
    """Text from a plan or a model, which can neither style nor steer the terminal."""
    return Text(CONTROLS.sub("", str(text)), style=style)


def one_line(text: object) -> str:
    return " ".join(str(text).split())


def console(*, errors: bool = False) -> Console:
    """Standard output, or standard error. In a pipe, lines are left whole and uncoloured."""
    stream = sys.stderr if errors else sys.stdout
    return Console(file=stream, markup=False, emoji=False, highlight=False, soft_wrap=not stream.isatty())


def say(text: object = "", style: str = "", *, whole: bool = False) -> None:
    """Prints a line. A `whole` one is never wrapped, so that a path or an id in it can be copied."""
    console().print(plain(text, style), soft_wrap=whole or None)


def complain(problem: object) -> None:
    console(errors=True).print(plain(f"plan-panel: {one_line(problem)}"), soft_wrap=True)


def cost_line(record: RunRecord, folder: Path) -> str:
    if answered_by(record.calls) == "agent":  # whose cost and time are not known here
        return f"{ANSWERED_BY_AGENT} The run is kept in {folder}"
    return " ".join([*substitutions_in(record.calls), f"${record.cost_usd:.2f} · {record.seconds:.0f} s · {folder}"])


def answered_by(calls: list[Call]) -> Literal["agent", "api"] | None:
    """Who answered the run's questions. None if it asked none."""
    if not calls:
        return None
    return "agent" if ANSWERED_BY_AGENT in substitutions_in(calls) else "api"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a line for each row however narrow the terminal is, so that ids can be copied and lines searched."""
    cells = [[one_line(plain(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        say("  ".join(padded).rstrip(), "bold" if row is cells[0] else "", whole=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"user {os.getuid()}"


def interactive() -> bool:
    return not UNATTENDED.get() and sys.stdin.isatty() and sys.stdout.isatty()


def run(main: Coroutine[Any, Any, int]) -> None:
    """Run a command and exit with its status. Each foreseen failure is one line, with no traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # the locale's encoding may lack characters that we print
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = asyncio.run(main)
    except (BadInput, Unreadable, ConfigError, SettingsError, NoAnswer, Refused) as error:
        complain(error)
        status = UNSETTLED if isinstance(error, NoAnswer | Refused) else BAD_INPUT
    except typer.Abort:  # typer would exit with 1, which means FAIL
        complain("Stopped.")
        status = INTERRUPTED
    raise typer.Exit(status)


@contextmanager
def progress() -> Iterator[Progress]:
    """A live line for each role in a terminal; in a pipe, a line as each one ends."""
    if UNATTENDED.get():
        yield silently
        return
    from rich.progress import Progress as Bars  # slow to import, and many commands ask no model
    from rich.progress import SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn

    errors = console(errors=True)
    columns = SpinnerColumn(finished_text="·"), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Bars(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bars:
        rows: dict[str, TaskID] = {}

        def note(role: str, state: str) -> None:
            if state == "started":
                if role in rows:
                    bars.remove_task(rows[role])
                rows[role] = bars.add_task(role, total=1)
                return
            bars.update(rows[role], completed=1, description=f"{role}: {state}")
            if not errors.is_terminal:
                errors.print(plain(f"{role}: {state}"))

        yield note

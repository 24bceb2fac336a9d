"""Asks the person at the terminal, in a way that Ctrl-C can interrupt."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import typer


def ask(question: str, default: str | None = None) -> str:
    with _interruptible():
        return str(typer.prompt(question, default=default, show_default=False)).strip()


def confirm(question: str, *, errors: bool = False) -> bool:
    """With `errors`, the question goes to standard error."""
    with _interruptible():
        return typer.confirm(question, err=errors)


@contextmanager
def _interruptible() -> Iterator[None]:
    """Let the first Ctrl-C interrupt code that blocks. Under `asyncio.run` it would wait for the next `await`."""
    if threading.current_thread() is not threading.main_thread():  # only the main thread gets signals
        yield
        return
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)

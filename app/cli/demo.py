"""plan-panel demo."""

import asyncio
import logging
import os
import signal
from pathlib import Path

from pydantic import ValidationError
from rich.padding import Padding

from app import logs
from app.demo.proposal import DemoPlan, from_file, sample
from app.demo.service import Demo, running
from app.demo.site import serving_page
from app.demo.story import Story, StoryFailed
from app.llm.catalog import ANY_KEY, PROVIDERS
from app.local.model_settings import model_settings
from app.local.project import Project
from app.local.terminal import FAILED, INTERRUPTED, PASSED, BadInput, complain, console, plain, say
from app.plans import Document, Unreadable
from app.settings import Settings, explain

RECORDED = f"No model key is set, so the answers are recorded and model-written. For a live review, set {ANY_KEY}."
LIVE = "Reviews and replies use real models, on your model key."
PACE_SECONDS = 0.5  # long enough to see the page follow a review


async def demo(file: str | None, *, once: bool, port: int) -> int:
    models = model_settings()
    live = any(map(models.enables, PROVIDERS))
    if file and not live:
        raise BadInput(f"Answers are recorded only for the sample. To review {file}, set {ANY_KEY}.")
    try:
        settings = Settings()
    except ValidationError as error:
        raise explain(error) from None
    proposal = _own_file(file, settings.max_plan_kib) if file else sample()
    logs.configure("error")
    _bypass_proxy_for_loopback()
    _cancel_on_signals()
    say(LIVE if live else RECORDED, "yellow")
    try:
        async with running(proposal, models if live else None, 0 if once else PACE_SECONDS) as started:
            try:
                return await (_play(started) if once else _serve(started, port))
            finally:
                logging.disable()  # uvicorn reports each request that the shutdown cuts off as a crash
    except asyncio.CancelledError:
        return INTERRUPTED if once else PASSED


def _own_file(name: str, max_kib: int) -> DemoPlan:
    project = Project.around(Path(name))

    def read() -> Document:
        try:
            return project.document(name, max_kib)
        except BadInput as error:  # the page reads it again for each push, and shows this kind of error
            raise Unreadable(str(error)) from None

    return from_file(read, project.setup.config.redact)


def _bypass_proxy_for_loopback() -> None:
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if exempt != "*":
        os.environ.update(no_proxy=",".join(filter(None, [exempt, "127.0.0.1"])))


def _cancel_on_signals() -> None:
    """Turns a signal into an orderly exit. Redis has a session of its own, so nothing else would stop it."""
    task = asyncio.current_task()
    assert task is not None
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())


async def _play(started: Demo) -> int:
    out = console()
    scene = started.scene

    def tell(kind: str, text: str) -> None:
        styles = {"step": "bold", "place": "cyan", "check": "bold green" if scene.passed else "bold red"}
        if kind != "comment":
            say()
        shown = plain(f"== {text}" if kind == "step" else text, styles.get(kind, ""))
        out.print(Padding.indent(shown, 2) if kind == "comment" and out.is_terminal else shown)

    try:
        await Story(started, tell).play()
    except StoryFailed as error:
        complain(error)
        return FAILED
    if scene.recorded:
        say("\nThe service was real. The panel's answers were recorded and model-written.", "yellow")
    return PASSED


async def _serve(started: Demo, port: int) -> int:
    said = ""
    async with serving_page(started.scene, port) as url:
        say(f"\nOpen {url} to see the pull request. Ctrl-C stops the demo.\n", "bold")
        while not started.worker.done():
            if started.scene.check_line != said:
                said = started.scene.check_line
                say(said)
            await asyncio.sleep(0.2)
    return FAILED

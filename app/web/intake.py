"""Stores a delivery's requests as jobs. Typed text is filtered first, so that no secret in a comment reaches Redis.

The key scanner takes seconds to load, and GitHub waits ten for its answer. So until it has loaded, a text is stored
without anything that may be a key, and its job is held back while it is filtered again in earnest.
"""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Any

from app.privacy import PLACEHOLDER, PrivacyFilter, guessing_keys
from app.store.connection import NewerFormat, Unavailable
from app.store.queue import Job, Queue
from handlers.commands import FREE_TEXT
from handlers.requests import Request

HELD_SECONDS = 2.5  # at a time; if this process dies meanwhile, the job runs on the text as it was stored
_PRIVACY = PrivacyFilter()
_SCANNER_THREAD = ThreadPoolExecutor(1, "scanner")  # apart, so that texts which wait for it hold up no others


class Intake:
    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._refining: set[asyncio.Task[None]] = set()

    async def store(self, delivery: str, requests: list[Request]) -> None:
        stamp = {"delivery": delivery, "received": time.time()}
        # Commands of one comment are started in the order in which they were typed.
        unfiltered = [
            Job("request", {"request": request.model_dump(mode="json"), **stamp}, delay=index / 2)
            for index, request in enumerate(requests)
        ]
        jobs = unfiltered
        with guessing_keys() as guesses:
            if any(_has_text(job.payload["request"]) for job in unfiltered):
                jobs = await asyncio.to_thread(_filtered, unfiltered)
        if guesses:
            jobs = [replace(job, delay=job.delay + HELD_SECONDS) for job in jobs]
        await self._queue.accept(delivery, jobs)
        if guesses:
            task = asyncio.create_task(self._refine(unfiltered, jobs))
            self._refining.add(task)
            task.add_done_callback(self._refining.discard)

    async def _refine(self, unfiltered: list[Job], held: list[Job]) -> None:
        filtering = asyncio.get_running_loop().run_in_executor(_SCANNER_THREAD, _filtered, unfiltered)
        while True:
            done, _ = await asyncio.wait([filtering], timeout=HELD_SECONDS / 5)
            with suppress(NewerFormat, *Unavailable):
                await self._queue.rewrite(filtering.result() if done else held)
            if done:
                return


def _has_text(request: dict[str, Any]) -> bool:
    return bool({*request, *request.get("command", {})} & {*FREE_TEXT, "text_before"})


def _filtered(jobs: list[Job]) -> list[Job]:
    return [replace(job, payload=job.payload | {"request": _filtered_request(job.payload["request"])}) for job in jobs]


def _filtered_request(request: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = request | {name: str(_PRIVACY(request[name])) for name in request.keys() & FREE_TEXT}
    if "command" in fields:
        fields["command"] = _filtered_request(fields["command"])
    if fields.get("text_before") and _holds_a_secret(fields["text_before"]):
        fields["text_before"] = ""  # it is of use only letter for letter, so it is kept whole or not at all
    return fields


def _holds_a_secret(text: str) -> bool:
    return not set(PLACEHOLDER.findall(_PRIVACY(text))) <= set(PLACEHOLDER.findall(text))

"""POST /webhook. A 2xx means that the delivery is stored, or needs nothing."""

import asyncio
import hashlib
import hmac
import time
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response

import handlers
from app.privacy import PLACEHOLDER, PrivacyFilter
from app.settings import Settings
from app.store.connection import NewerFormat, Unavailable
from app.store.queue import Job, Queue
from handlers.commands import FREE_TEXT

SIGNATURE_LENGTH = len("sha256=") + 64
UNVERIFIED_IN_MEMORY = 256 * 1024  # the rest of a body waits on disk until its signature is known


class _Refused(Exception):
    def __init__(self, reason: str, status: int) -> None:
        self.response = PlainTextResponse(reason, status)


class Webhook:
    def __init__(self, settings: Settings, queue: Queue) -> None:
        self.settings = settings
        self._queue = queue
        self._privacy = PrivacyFilter()

    async def receive(self, request: Request) -> Response:
        secret = self.settings.github_webhook_secret
        headers = request.headers
        if secret is None:
            return PlainTextResponse("Not set up: GITHUB_WEBHOOK_SECRET is missing.", 503)
        try:
            body = await self._verified_body(request, secret.get_secret_value())
            requests = handlers.read(headers.get("x-github-event", ""), body)
        except _Refused as refusal:
            return refusal.response
        except handlers.Malformed as error:
            return PlainTextResponse(str(error), 400)
        if not requests:
            return Response(status_code=204)

        delivery = headers.get("x-github-delivery", "")[:64] or hashlib.sha256(body).hexdigest()
        stamp = {"delivery": delivery, "received": time.time()}
        filtered = [await self._filtered(each.model_dump(mode="json")) for each in requests]
        # Commands of one comment are started in the order in which they were typed.
        jobs = [Job("request", {"request": each, **stamp}, delay=index / 2) for index, each in enumerate(filtered)]
        try:
            await self._queue.accept(delivery, jobs)
        except Unavailable:
            return PlainTextResponse("Redis is unavailable, so the delivery was not stored.", 503)
        except NewerFormat as error:
            return PlainTextResponse(str(error), 503)
        return Response(status_code=202)

    async def _verified_body(self, request: Request, secret: str) -> bytes:
        signature = request.headers.get("x-hub-signature-256", "")
        if len(signature) != SIGNATURE_LENGTH:
            raise _Refused("X-Hub-Signature-256 is missing or malformed.", 401)
        self._limit(int(request.headers.get("content-length", 0)))
        expected = hmac.new(secret.encode(), digestmod="sha256")
        with SpooledTemporaryFile(UNVERIFIED_IN_MEMORY) as body:
            with suppress(ClientDisconnect):
                async for chunk in request.stream():
                    self._limit(body.tell() + len(chunk))
                    expected.update(chunk)
                    body.write(chunk)
            if not hmac.compare_digest(f"sha256={expected.hexdigest()}".encode(), signature.encode()):
                raise _Refused("The signature does not match.", 401)
            body.seek(0)
            return body.read()

    def _limit(self, size: int) -> None:
        if size > self.settings.max_delivery_mb * 2**20:
            raise _Refused(f"A delivery may be {self.settings.max_delivery_mb:g} MB at most.", 413)

    async def _filtered(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Puts typed text through the privacy filter, so that no secret in a comment reaches Redis."""
        for holder in (fields, fields.get("command", {})):
            for name in holder.keys() & FREE_TEXT:
                # In a thread, because the first text that may hold a key loads the scanner.
                holder[name] = str(await asyncio.to_thread(self._privacy, holder[name]))
        if fields.get("text_before") and await self._holds_a_secret(fields["text_before"]):
            fields["text_before"] = ""  # it is of use only letter for letter, so it is kept whole or not at all
        return fields

    async def _holds_a_secret(self, text: str) -> bool:
        filtered = await asyncio.to_thread(self._privacy, text)
        return not set(PLACEHOLDER.findall(filtered)) <= set(PLACEHOLDER.findall(text))

"""POST /webhook. A 2xx means that the delivery is stored, or needs nothing."""

import hashlib
import hmac
import time
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response

import handlers
from app.privacy import PrivacyFilter
from app.settings import Settings
from app.store.connection import Unavailable
from app.store.queue import Job, Queue

SIGNATURE_LENGTH = len("sha256=") + 64
FREE_TEXT = ("text", "problem")


class Webhook:
    def __init__(self, settings: Settings, queue: Queue) -> None:
        self.settings, self._queue = settings, queue
        self._privacy = PrivacyFilter()

    async def receive(self, request: Request) -> Response:
        secret, headers = self.settings.github_webhook_secret, request.headers
        if secret is None:
            return PlainTextResponse("Not set up: GITHUB_WEBHOOK_SECRET is missing.", 503)
        signature = headers.get("x-hub-signature-256", "")
        if len(signature) != SIGNATURE_LENGTH:
            return PlainTextResponse("X-Hub-Signature-256 is missing or malformed.", 401)
        body = await self._body(request)
        if body is None:
            return PlainTextResponse(f"A delivery may be {self.settings.max_delivery_mb:g} MB at most.", 413)
        expected = "sha256=" + hmac.new(secret.get_secret_value().encode(), body, "sha256").hexdigest()
        if not hmac.compare_digest(expected.encode(), signature.encode()):
            return PlainTextResponse("The signature does not match.", 401)
        try:
            requests = handlers.read(headers.get("x-github-event", ""), body)
        except handlers.Malformed as error:
            return PlainTextResponse(str(error), 400)
        if not requests:
            return Response(status_code=204)

        delivery = headers.get("x-github-delivery", "")[:64] or hashlib.sha256(body).hexdigest()
        stamp = {"delivery": delivery, "received": time.time()}
        # Commands of one comment are started in the order in which they were typed.
        jobs = [
            Job("request", {"request": self._filtered(each.model_dump(mode="json")), **stamp}, delay=index / 2)
            for index, each in enumerate(requests)
        ]
        try:
            await self._queue.accept(delivery, jobs)
        except Unavailable:
            return PlainTextResponse("Redis is unavailable, so the delivery was not stored.", 503)
        return Response(status_code=202)

    async def _body(self, request: Request) -> bytes | None:
        limit = self.settings.max_delivery_mb * 2**20
        if int(request.headers.get("content-length", 0)) > limit:
            return None
        chunks, size = [], 0
        try:
            async for chunk in request.stream():
                if (size := size + len(chunk)) > limit:
                    return None
                chunks.append(chunk)
        except ClientDisconnect:
            return b""
        return b"".join(chunks)

    def _filtered(self, fields: dict[str, Any]) -> dict[str, Any]:
        """A secret that someone typed in a comment must not reach Redis."""
        for holder in (fields, fields.get("command", {})):
            holder.update({name: str(self._privacy(holder[name])) for name in FREE_TEXT if name in holder})
        return fields

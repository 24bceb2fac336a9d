"""POST /webhook. A 2xx means that the delivery is stored, or needs nothing."""

import hashlib
import hmac
from contextlib import suppress
from tempfile import SpooledTemporaryFile

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response

import handlers.events
from app.jobs.organisation_cache import note_shared_changes
from app.settings import Settings
from app.store.connection import NewerFormat, Unavailable
from app.store.ledgers import Ledgers
from app.store.organisations import Organisations
from app.store.queue import Queue
from app.web.intake import Intake
from app.web.relevance import is_relevant

SIGNATURE_LENGTH = len("sha256=") + 64
UNVERIFIED_IN_MEMORY = 256 * 1024  # the rest of a body waits on disk until its signature is known


class _Refused(Exception):
    def __init__(self, reason: str, status: int) -> None:
        self.response = PlainTextResponse(reason, status)


class Webhook:
    def __init__(self, settings: Settings, queue: Queue, ledgers: Ledgers, organisations: Organisations) -> None:
        self.settings = settings
        self._queue = queue
        self._ledgers = ledgers
        self._organisations = organisations
        self._intake = Intake(queue)

    async def receive(self, request: Request) -> Response:
        secret = self.settings.github_webhook_secret
        headers = request.headers
        if secret is None:
            return PlainTextResponse("Not set up: GITHUB_WEBHOOK_SECRET is missing.", 503)
        try:
            body = await self._verified_body(request, secret.get_secret_value())
            requests = handlers.events.read(headers.get("x-github-event", ""), body)
        except _Refused as refusal:
            return refusal.response
        except handlers.events.Malformed as error:
            return PlainTextResponse(str(error), 400)

        delivery = headers.get("x-github-delivery", "")[:64] or hashlib.sha256(body).hexdigest()
        try:
            requests = await note_shared_changes(self._organisations, requests)
            app_id = self.settings.github_app_id
            requests = [each for each in requests if await is_relevant(each, self._ledgers, self._queue, app_id)]
            if not requests:
                return Response(status_code=204)
            await self._intake.store(delivery, requests)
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

"""Signs events and posts them to the App."""

import asyncio
import hmac
import json
import secrets
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count
from urllib.parse import urlsplit

from app.sandbox.github.clock import Clock
from app.sandbox.github.records import Json

_ACK_SECONDS = 10
_MAX_CONCURRENT = 64


@dataclass(frozen=True)
class SandboxDelivery:
    """An event and, once sent, how that attempt ended. Status 0 means that the App gave no answer."""

    guid: str
    event: str
    action: str
    body: bytes = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    installation_id: int | None
    repository_id: int | None
    id: int = 0
    redelivery: bool = False
    status: int = 0
    ack_seconds: float = 0.0
    delivered_at: datetime | None = None

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def payload(self) -> Json:
        return dict(json.loads(self.body))


class WebhookSender:
    def __init__(self) -> None:
        self.clock = Clock()
        self.webhook_secret = secrets.token_hex(20)
        self.webhook_urls: list[str] = []
        self.concurrent = False
        self.deliveries: list[SandboxDelivery] = []
        self._outbox: asyncio.Queue[SandboxDelivery] = asyncio.Queue()
        self._undelivered = 0
        self._held: list[SandboxDelivery] | None = None
        self._turns = count()

    @property
    def idle(self) -> bool:
        return self._undelivered == 0

    async def delivered(self) -> None:
        await self._outbox.join()

    @contextmanager
    def held(self) -> Iterator[list[SandboxDelivery]]:
        """Collects new events instead of sending them."""
        outer = self._held
        self._held = []
        try:
            yield self._held
        finally:
            self._held = outer

    def emit(self, event: str, payload: Json) -> None:
        body = json.dumps(payload, separators=(",", ":"), ensure_ascii=False).encode()
        guid = str(uuid.uuid4())
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "GitHub-Hookshot/sandbox",
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": guid,
            "X-Hub-Signature-256": "sha256=" + hmac.digest(self.webhook_secret.encode(), body, "sha256").hex(),
        }
        ids = payload.get("installation", {}).get("id"), payload.get("repository", {}).get("id")
        self.post_later(SandboxDelivery(guid, event, payload.get("action", ""), body, headers, *ids))

    def post_later(self, delivery: SandboxDelivery) -> None:
        if self._held is None:
            self._undelivered += 1
            self._outbox.put_nowait(delivery)
        else:
            self._held.append(delivery)

    async def send(self, delivery: SandboxDelivery, url: str | None = None) -> SandboxDelivery:
        """Makes one attempt now, logs it and returns it."""
        if url is None and self.webhook_urls:
            url = self.webhook_urls[next(self._turns) % len(self.webhook_urls)]
        started = time.perf_counter()
        status = await _post(url, delivery) if url else 0
        seconds = time.perf_counter() - started
        number = len(self.deliveries) + 1
        attempt = replace(delivery, id=number, status=status, ack_seconds=seconds, delivered_at=self.clock.now)
        self.deliveries.append(attempt)
        return attempt

    async def _send_forever(self) -> None:
        slots = asyncio.Semaphore(_MAX_CONCURRENT)

        async def send_queued(delivery: SandboxDelivery) -> None:
            async with slots:
                await self.send(delivery)
            self._undelivered -= 1
            self._outbox.task_done()

        async with asyncio.TaskGroup() as sending:
            while True:
                task = sending.create_task(send_queued(await self._outbox.get()))
                if not self.concurrent:
                    await task


async def _post(url: str, delivery: SandboxDelivery) -> int:
    """Posts a delivery and returns the status. A bare socket keeps an HTTP client out of the benchmarks."""
    target = urlsplit(url)
    headers = delivery.headers | {"Host": target.netloc, "Content-Length": len(delivery.body), "Connection": "close"}
    head = [f"POST {target.path or '/'} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    try:
        async with asyncio.timeout(_ACK_SECONDS):
            reader, writer = await asyncio.open_connection(target.hostname, target.port or 80)
            try:
                writer.write("\r\n".join(head).encode() + delivery.body)
                reply = await reader.read()
            finally:
                writer.close()
    except OSError:  # refused, reset or timed out
        return 0
    return int(reply.split(maxsplit=2)[1]) if reply else 0

"""Starting up, and taking deliveries."""

import asyncio
import hmac
import json
import sys
import time
from statistics import median
from uuid import uuid4

from bench.rig import PLAN_PANEL, Row, free_port, rigged, until_healthy

CLIENTS = 16
SECONDS = 1
ROUNDS = 3


async def _rate(port, secret, payload, status):
    body = json.dumps(payload).encode()
    signature = hmac.new(secret, body, "sha256").hexdigest()
    head = (
        f"POST /webhook HTTP/1.1\r\nhost: bench\r\nconnection: close\r\ncontent-length: {len(body)}\r\n"
        f"x-github-event: pull_request\r\nx-hub-signature-256: sha256={signature}\r\n"
    )
    ends = time.perf_counter() + SECONDS

    async def client():
        count = 0
        while time.perf_counter() < ends:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(f"{head}x-github-delivery: {uuid4()}\r\n\r\n".encode() + body)
            assert int((await reader.read())[9:12]) == status
            writer.close()
            count += 1
        return count

    return sum(await asyncio.gather(*(client() for _ in range(CLIENTS)))) / SECONDS


async def measure(_plans):
    async with rigged() as rig:
        with rig.github.held() as deliveries:
            rig.github.repo().open_pr({"a.py": "pass\n"})
        opened, secret = deliveries[0].payload, rig.github.webhook_secret.encode()
        ours, floor = await rig.start("web"), free_port()
        rig.spawn([sys.executable, "-m", "bench.floor", str(floor)])
        await until_healthy(floor)
        kinds = [("Ignored", opened | {"action": "assigned"}, 204, 60), ("Stored and acknowledged", opened, 202, 50)]
        for name, payload, status, share in kinds:
            rates = [[await _rate(port, secret, payload, status) for port in (ours, floor)] for _ in range(ROUNDS)]
            rate, least = map(median, zip(*rates, strict=True))
            note = f"{rate:,.0f} a second; the floor {least:,.0f}"
            yield Row(f"{name} deliveries", 100 * rate / least, "% of floor", at_least=share, note=note)

    async with rigged() as rig:
        started, port = time.perf_counter(), free_port()
        rig.spawn([*PLAN_PANEL, "serve", "--port", str(port)], REDIS_URL="")
        await until_healthy(port)
        yield Row("Start to first /healthz, with the private Redis", time.perf_counter() - started, "s", at_most=1)

import weakref
from datetime import UTC, datetime

import pytest

from app.github.shapes import WebhookDelivery
from app.worker.missed_deliveries import missed_deliveries

NOW = datetime.now(UTC)


def attempt(number, guid, status, *, redelivery=False, action="opened"):
    fields = {"event": "pull_request", "action": action, "delivered_at": NOW, "redelivery": redelivery}
    return WebhookDelivery(id=number, guid=guid, status_code=status, **fields)


async def newest_first(log):
    """`log` is like "a:503 a:202", oldest first. An attempt after a delivery's first is a redelivery."""
    rows = [each.split(":") for each in log.split()]
    guids = [guid for guid, _ in rows]
    for number, (guid, status) in reversed(list(enumerate(rows))):
        yield attempt(number, guid, int(status), redelivery=guid in guids[:number])


@pytest.mark.parametrize(
    ("log", "missed"),
    [
        ("a:202 b:200 c:400 d:413", []),
        ("a:0 b:202 c:401", [("a", 0, 1), ("c", 2, 1)]),
        ("a:503 a:202", []),
        ("a:202 a:503", []),
        ("a:503 a:202 a:503", []),
        ("a:503 a:503 a:413", []),
        ("a:503 b:503 b:503 a:0 a:503", [("a", 0, 3), ("b", 1, 2)]),
    ],
)
async def test_a_delivery_is_missed_if_every_attempt_failed(log, missed):
    found = await missed_deliveries(newest_first(log))
    assert [(first.guid, first.id, attempts) for first, attempts in found] == missed


async def test_deliveries_that_arrived_are_not_held_while_the_log_is_read():
    alive = weakref.WeakValueDictionary()
    most_alive = 0

    async def log():
        nonlocal most_alive
        for number in range(1000):
            alive[number] = delivery = attempt(number, str(number), 202 if number else 503)
            most_alive = max(most_alive, len(alive))
            yield delivery

    assert [each.first_attempt.id for each in await missed_deliveries(log())] == [0]
    assert most_alive <= 3

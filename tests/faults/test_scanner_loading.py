"""An acknowledgement never waits for the key scanner to load."""

import threading
from functools import cache

from app.privacy import scanner
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker

DOCUMENT_ID = "1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms"


async def test_a_comment_is_stored_safely_at_once_and_acted_on_whole(stack, repo, github, models, monkeypatch):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS})
    loaded = threading.Event()

    class FindsNothing:
        def __init__(self):
            loaded.wait(30)

        def scan(self, _lines):
            return []

    monkeypatch.setattr(scanner, "_scanner", cache(FindsNothing))
    monkeypatch.setattr(scanner, "_key_patterns", lambda: None)
    try:
        pr.raw.comment(f"/panel override Agreed in {DOCUMENT_ID}")
        await github.delivered()
        assert github.deliveries[-1].status == 202
        stored = await stack.everything_stored()
        assert "Agreed in [withheld-credential" in stored and DOCUMENT_ID not in stored
    finally:
        loaded.set()
    await stack.settle()
    assert pr.check.conclusion == "success"
    assert DOCUMENT_ID in pr.everything_shown

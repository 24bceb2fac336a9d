"""The first release's runs carry on, and its posts are neither repeated nor dropped."""

import copy
import gzip
import json
from datetime import UTC, datetime

import pytest

from app.ledger import runs
from app.ledger.ledger import Ledger
from app.ledger.stuck import Trigger
from app.migration import upgrade
from app.migration.in_redis.values import upgrade_values
from app.plans import Document, Edit
from app.privacy import PrivacyFilter
from app.publish.offers import offer_edits
from app.publish.outbox import digest
from app.store.keys import repo_key
from app.store.ledgers import publish_job
from app.store.restore import restore_backup
from tests.upgrade.history import play
from tests.upgrade.test_upgrade import STORE, with_todays_ids

AT = datetime(2026, 5, 1, tzinfo=UTC)
TASK = {"text": "Refunds", "asked": ["How long?"], "answers": ["A year"]}
REVIEW = {"mode": "lite", "roles": ["+security"], "force": True, "may_override": True}
STUCK = {"text": "Help", "tier": "top", "thread": 7}


def stored_ledger(**fields):
    repo = {"id": 1, "name": "acme/shop", "installation": 1, "default_branch": "main"}
    return {"address": {"repo": repo, "number": 1}, "head": "abc", "waiting": None, "posts": {}, "told": {}, **fields}


def upgraded(**fields):
    once = upgrade.ledger(stored_ledger(**fields))
    assert upgrade.ledger(copy.deepcopy(once)) == once
    return Ledger.model_validate_json(json.dumps(once))


@pytest.mark.parametrize(
    ("kind", "args", "expected"),
    [
        ("review", {}, runs.ReviewRequest()),
        ("review", REVIEW, runs.ReviewRequest(**REVIEW)),
        (
            "dispute",
            {"finding": "F1", "text": "No", "thread": 7},
            runs.DisputeRequest(finding="F1", argument="No", thread=7),
        ),
        ("challenge", {}, runs.ChallengePlansRequest()),
        ("challenge", {"path": None, "version": "v"}, runs.ChallengeTextRequest(path=None, version="v")),
        ("challenge", {**TASK, "at": AT.isoformat()}, runs.ChallengeTaskRequest(**TASK, requested_at=AT)),
        ("draft", {"text": "Refunds", "estimate": True}, runs.EstimateRequest(text="Refunds")),
        ("draft", {**TASK, "estimate": False}, runs.DraftRequest(**TASK)),
        ("draft", {**TASK, "ultra": True}, runs.DraftRequest(**TASK, ultra=True)),
        ("consult", {}, runs.ConsultRequest()),
        ("consult", {"answers": ["Shorter"]}, runs.ConsultRequest(reply="Shorter")),
        ("finalize", {}, runs.FinalizeRequest()),
        ("stuck", STUCK, runs.StuckRequest(**STUCK)),
        (
            "stuck",
            {"trigger": {"kind": "ci", "subject": "lint"}},
            runs.StuckRequest(trigger=Trigger(kind="ci", check="lint")),
        ),
    ],
)
def test_each_kind_of_run_keeps_its_id_and_what_was_asked(kind, args, expected):
    [run] = upgraded(runs=[{"id": "r1", "kind": kind, "sender": "ana", "args": args}]).runs
    assert (run.id, run.kind, run.sender, run.request) == ("r1", kind, "ana", expected)


def test_a_waiting_run_takes_its_reply():
    waiting = upgraded(waiting={"kind": "draft", "sender": "ana", "args": {**TASK, "ultra": True}}).waiting_for("ana")
    assert waiting.request.with_reply("Or two") == runs.DraftRequest(
        **TASK | {"answers": ["A year", "Or two"]}, ultra=True
    )


def test_a_go_ahead_needs_no_record_and_an_answered_offer_is_not_answered_again():
    origins = ["panel", "consult", "stuck", "draft", "approval", "stuck-offer"]
    asked = {
        "question": "Which?",
        "background": "Why",
        "options": [{"text": "This"}, {"text": "That"}],
        "recorded": "a1",
    }
    decisions = [{"id": f"D{number}", "origin": origin, **asked} for number, origin in enumerate(origins, 1)]
    ledger = upgraded(decisions=decisions, impasse={"offer": "D6"})
    assert [decision.origin for decision in ledger.decisions if decision.needs_record] == origins[:3]
    assert ledger.stuck.offer_answer == "a1"


def test_an_edit_that_was_suggested_is_not_suggested_again():
    suggestion = {
        "kind": "thread",
        "commit": "abc",
        "path": "a.md",
        "lines": [1, 1],
        "body": "```suggestion\nPay once.\n```",
    }
    ledger = upgraded(
        plans={"a.md": {"path": "a.md", "version": "v", "hunks": [[1, 1]]}}, posts={"edits.4.1": suggestion}
    )
    document = Document.of("a.md", "Pay twice.\n", PrivacyFilter())
    offer_edits(ledger, "D1", document, [Edit("Pay twice.", "Pay once.")])
    assert list(ledger.outbox) == ["edits.4.1"]
    offer_edits(ledger, "D1", document, [Edit("Pay twice.", "Never pay.")])
    assert len(ledger.outbox) == 3


def with_pending_posts(stored, number):
    """The store as it would be had the first release stopped with a reply unsent and a comment not yet edited."""
    items = [json.loads(line) for line in stored.splitlines()]
    [item] = [item for item in items if item.get("key", "").endswith(f":ledger:{number}")]
    ledger = json.loads(item["items"]["ledger"])
    ledger["posts"]["F1"]["body"] += "\n\nNewer words."
    ledger["posts"]["F1.2"] = {"body": "An unsent reply.", "kind": "reply", "parent": "F1"}
    item["items"]["ledger"] = json.dumps(ledger)
    return "".join(f"{json.dumps(item)}\n" for item in items)


async def test_pending_posts_are_sent_once_and_delivered_ones_are_forgotten(stack, repo, models, tmp_path):
    pulls = await play(repo, models)
    pr = pulls.failing
    await stack.stop()
    await stack.connection.redis.flushall()
    stored = with_pending_posts(with_todays_ids(STORE.read_text(), pulls), pr.number)
    (tmp_path / "backup.gz").write_bytes(gzip.compress(stored.encode()))
    await restore_backup(stack.connection, tmp_path / "backup.gz")
    await stack.start()
    posts = len(pr.posts)

    for name in ("a", "b"):
        await pr.push({f"src/{name}.py": "pass\n"})
    [reply] = pr.replies(pr.thread("F1"))
    assert reply.endswith("An unsent reply.") and pr.thread("F1").body.endswith("Newer words.")
    assert (len(pr.posts), (await stack.ledger(pr)).outbox) == (posts + 1, {})

    await pr.comment("/panel dismiss F1 Accepted risk")
    assert "Dismissed by" in pr.replies(pr.thread("F1"))[1]


async def test_the_upgrade_in_place_keeps_only_what_is_unsent(idle_stack):
    redis = idle_stack.connection.redis
    posts = {"re.sent": {"body": "Sent."}, "re.unsent": {"body": "Unsent."}, "re.unknown": {"body": "Unknown."}}
    receipts = {"re.sent": {"id": 5, "digest": digest("Sent.")}, "re.unknown": {"digest": digest("Unknown.")}}
    await redis.hset(repo_key(1, "ledger", "1"), "ledger", json.dumps(stored_ledger(posts=posts, reading=4)))
    await redis.set(repo_key(1, "page", "1"), json.dumps({"posts": receipts}))
    await upgrade_values(idle_stack.connection)
    ledger = await idle_stack.store.ledgers.find(1, "1")
    assert (list(ledger.outbox), ledger.read_ticket) == (["re.unsent", "re.unknown"], 4)


def test_a_queued_job_to_publish_is_still_one():
    job = publish_job(upgraded().address)
    assert upgrade.queued_job({"name": "tend", "payload": job.payload}) == {"name": job.name, "payload": job.payload}

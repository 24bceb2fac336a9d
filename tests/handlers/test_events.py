import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

import handlers.events
from handlers import requests as r
from handlers.commands import ReviewCommand, StatusCommand

APP = {"login": "plan-panel[bot]", "type": "Bot"}
WRITER = {"login": "writer", "type": "User"}
REPO = r.Repo(id=5, name="acme/shop", installation=9, default_branch="main")
SENDER = r.Sender(login="writer")
CREATED, UPDATED = datetime(2026, 1, 1, tzinfo=UTC), datetime(2026, 1, 2, tzinfo=UTC)
SHA = "a" * 40
OPEN = "<!-- plan-panel:D1.0 -->\n### D1\n- [ ] **A.** One\n- [ ] **B.** Two"
TICKED = OPEN.replace("[ ] **B", "[x] **B")
REQUESTS = TypeAdapter(list[r.Request])


def deliver(event, action, **fields):
    payload = {
        "action": action,
        "repository": {"id": 5, "full_name": "acme/shop", "default_branch": "main"},
        "installation": {"id": 9, "account": {"login": "acme"}},
        "sender": WRITER,
        "issue": {"number": 12, "pull_request": {}},
        "pull_request": {"number": 12},
    }
    requests = handlers.events.read(event, json.dumps(payload | fields).encode())
    assert REQUESTS.validate_json(REQUESTS.dump_json(requests)) == requests
    return requests


def post(body, user=WRITER, **fields):
    times = {"created_at": str(CREATED), "updated_at": str(UPDATED), "submitted_at": str(CREATED)}
    return {"id": 70, "body": body, "user": user} | times | fields


def edit(old, new, user=APP, **fields):
    return deliver("issue_comment", "edited", comment=post(new, user), changes={"body": {"from": old}}, **fields)


def test_a_push_counts_whoever_sent_it():
    assert deliver("pull_request", "synchronize", sender=APP) == [
        r.PullChanged(repo=REPO, number=12, action="synchronize")
    ]
    assert REPO.owner == "acme"


def test_of_edits_to_a_pull_request_only_a_new_base_counts():
    assert deliver("pull_request", "edited", changes={"title": {"from": "x"}}) == []
    assert deliver("pull_request", "edited", changes={"base": {"ref": {"from": "dev"}}})[0].action == "edited"


def test_other_events_and_actions_are_ignored():
    assert handlers.events.read("ping", b"{}") == []
    assert deliver("check_suite", "requested") == []


@pytest.mark.parametrize(
    ("body", "name"), [("/panel", "review"), ("/consult\r\n", "consult"), ("/panel --ultra --from-task", "draft")]
)
def test_a_command_on_an_issue_is_marked_and_needs_no_task(body, name):
    [request] = deliver("issue_comment", "created", issue={"number": 3}, comment=post(body))
    assert (request.on_issue, request.number, request.command.name) == (True, 3, name)


def test_each_command_is_a_request_of_its_own():
    first, second = deliver("issue_comment", "created", comment=post("/panel status\n@app review this plan"))
    assert (first.command, first.mention, second.command, second.mention) == (
        StatusCommand(),
        None,
        ReviewCommand(),
        "app",
    )
    assert (first.sender, first.comment) == (SENDER, r.Comment(id=70, place="conversation", at=CREATED))


def test_a_reply_in_a_thread_names_the_thread_and_its_pick():
    [reply] = deliver("pull_request_review_comment", "created", comment=post("b.", in_reply_to_id=60))
    assert (reply.comment.place, reply.comment.thread, reply.letters, reply.text) == ("thread", 60, ("B",), "b.")


def test_a_review_counts_only_for_a_command_or_a_pick():
    assert deliver("pull_request_review", "submitted", review=post("/panel"))[0].comment.place == "review"
    assert deliver("pull_request_review", "submitted", review=post("D1 B"))[0].letters == ("B",)
    assert deliver("pull_request_review", "submitted", review=post("Looks good")) == []
    assert deliver("pull_request_review", "submitted", review=post(None)) == []


def test_the_app_does_not_hear_itself():
    ours = post("<!-- plan-panel:help -->\n\n/panel status", APP)
    assert deliver("issue_comment", "created", comment=ours, sender=APP) == []
    assert deliver("pull_request_review", "submitted", review=ours, sender=APP) == []
    assert deliver("pull_request_review_thread", "resolved", thread={"comments": [ours]}, sender=APP) == []
    assert edit(OPEN, "retired", sender=APP) == []


def test_another_bot_is_passed_on_as_a_bot():
    agent = {"login": "agent[bot]", "type": "Bot"}
    assert deliver("issue_comment", "created", comment=post("/panel", agent), sender=agent)[0].sender.bot
    assert edit(OPEN, "PASS", sender=agent)[0].tampered


def test_a_tick_is_credited_to_the_editor_at_the_time_of_the_edit():
    comment = r.Comment(id=70, place="conversation", at=UPDATED)
    assert edit(OPEN, TICKED) == [r.Edited(repo=REPO, number=12, sender=SENDER, comment=comment, ticked=("B",))]


def test_removing_the_marker_or_hiding_the_old_body_is_tampering():
    assert edit(OPEN, "PASS")[0].tampered
    assert deliver("issue_comment", "edited", comment=post(TICKED, APP))[0].tampered


def test_edits_that_are_none_of_ours_are_ignored():
    assert edit(OPEN, TICKED, user=WRITER) == []
    assert edit("hello", "/panel", user=WRITER) == []
    assert edit(OPEN, OPEN + "\r\n") == []


def test_only_the_deletion_of_our_comment_counts():
    [deleted] = deliver("pull_request_review_comment", "deleted", comment=post(OPEN, APP))
    assert (deleted.type, deleted.comment.thread) == ("deleted", 70)
    assert deliver("pull_request_review_comment", "deleted", comment=post(OPEN, None)) == []


def test_a_resolved_thread_is_known_by_its_first_comment():
    assert deliver("pull_request_review_thread", "resolved", thread={"comments": [post(OPEN, APP)]}) == [
        r.ThreadResolved(repo=REPO, number=12, sender=SENDER, thread=70)
    ]


@pytest.mark.parametrize(("external_id", "number"), [("12", 12), ("12:final", 12), ("12x", None), (None, None)])
def test_a_button_finds_its_pull_request_through_the_external_id(external_id, number):
    run = {"name": "Plan Panel", "head_sha": SHA, "external_id": external_id}
    assert deliver("check_run", "requested_action", check_run=run, requested_action={"identifier": "full"}) == [
        r.Rerun(repo=REPO, sender=SENDER, head_sha=SHA, number=number, check="Plan Panel", action="full")
    ]


def test_a_suite_is_run_again_by_its_commit():
    assert deliver("check_suite", "rerequested", check_suite={"head_sha": SHA}) == [
        r.Rerun(repo=REPO, sender=SENDER, head_sha=SHA)
    ]


def test_the_merge_queue_asks_for_a_check():
    group = {"head_sha": SHA, "base_sha": "b" * 40, "head_ref": "refs/heads/queue", "base_ref": "refs/heads/main"}
    assert deliver("merge_group", "checks_requested", merge_group=group) == [r.MergeQueued(repo=REPO, **group)]


def test_an_installation_comes_and_goes():
    fresh = [r.Installed(installation=9, owner="acme", repositories=(5,), fresh=True)]
    assert deliver("installation", "created", repositories=[{"id": 5}]) == fresh
    assert deliver("installation_repositories", "added", repositories_added=[{"id": 5}]) == fresh
    assert deliver("installation", "suspend") == [r.Uninstalled(installation=9)]
    assert deliver("installation", "unsuspend") == [r.Installed(installation=9, owner="acme", fresh=False)]


@pytest.mark.parametrize("event", sorted(handlers.events.EVENTS))
def test_a_body_that_is_no_event_is_malformed(event):
    for body in [b"", b"[]", b"{}", b"\xff", b'{"action": 1}', b'{"a":' + b"[" * 100_000]:
        with pytest.raises(handlers.events.Malformed, match=event):
            handlers.events.read(event, body)


@given(st.none() | st.booleans() | st.text() | st.integers(max_value=0) | st.lists(st.integers()))
def test_a_field_of_the_wrong_shape_is_named(junk):
    with pytest.raises(handlers.events.Malformed, match=r"pull_request\.number"):
        deliver("pull_request", "opened", pull_request={"number": junk})

"""The ways in which people ask to take an override back. None of them may waive."""

import pytest

from handlers import commands as c
from handlers.mail import own_words
from handlers.parsing import commands_in

USAGE = "/panel reopen override [REASON]"


def only(body, in_thread=False):
    [parsed] = commands_in(own_words(body), in_thread=in_thread)
    return parsed.command


@pytest.mark.parametrize("in_thread", [False, True])
@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("/panel reopen override", ""),
        ("/panel reopen `override`", ""),
        ("/panel reopen the override, I typed it by mistake", "I typed it by mistake"),
        ("/panel reopen override F1 is real", "F1 is real"),
        ("/panel override undo", ""),
        ("/Panel Override: UNDO!", ""),
        ("/panel override --undo", ""),
        ("/panel override **undo**", ""),
        ('/panel override "undo"', ""),
        ("/panel override\r\nundo\r\n", ""),
        ("/panel override oops, undo that please", ""),
        ("/panel override undo I meant to comment", "I meant to comment"),
        ('/panel override undo "not agreed yet"', "not agreed yet"),
        ("/panel override revoke - not approved yet", "not approved yet"),
        ("/panel override cancel", ""),
        ("/panel override off", ""),
        ("/panel override remove the override", ""),
        ("/panel override I take it back", ""),
        ("/panel override отменить", ""),
        ("/panel override-undo", ""),
        ("/panel undo override", ""),
        ("/panel undo my last override: wrong tab", "wrong tab"),
        ("/panel undo @ann's override because F1 is real", "because F1 is real"),
        ("/panel undo overide", ""),
        ("/panel undo\u00a0the  override", ""),
        ("/panel override take\tit\u00a0back", ""),
        ("@plan-panel undo\u00a0override", ""),
        ("/panel cancel override", ""),
        ("/panel cancel the override.", ""),
        ("/panel revoke override", ""),
        ("/panel take the override back", ""),
        ("/panel dismiss the override", ""),
        ("/panel unoverride", ""),
        ("/panel un-override\nIt was a remark.", "It was a remark."),
        ("@plan-panel please undo the override", ""),
        ("@plan-panel reopen override", ""),
        ("Oops, wrong PR\n/panel override undo", ""),
        ("> /panel override slow today\n\n/panel override undo", ""),
    ],
)
def test_it_takes_the_override_back(body, reason, in_thread):
    assert only(body, in_thread) == c.ReopenCommand(finding="override", text=reason)


def test_reopen_with_no_finding_means_the_override_unless_a_thread_or_the_words_point_to_one():
    assert only("/panel reopen") == c.ReopenCommand(finding="override")
    assert only("/panel reopen: that was a slip") == c.ReopenCommand(finding="override", text="that was a slip")
    assert only("/panel reopen", in_thread=True) == c.ReopenCommand(finding="")
    assert only("/panel reopen F1 override was wrong") == c.ReopenCommand(finding="F1", text="override was wrong")
    for words in ("3", "D1", "all", "because F1 is real"):
        assert only(f"/panel reopen {words}").usage == "/panel reopen F3 [REASON]"


@pytest.mark.parametrize(
    "body",
    [
        "/panel override udno",
        "/panel override cancelled",
        "/panel override oops",
        "/panel override never mind",
        "/panel override typed that by accident",
        "/panel override how do I undo this",
        "/panel override sorry I didn't mean that, undo",
        "/panel override remove the override from before",
        "/panel override cancel flow is out of scope",
        "/panel override undo?",
        "/panel cancel override?",
        "You can type:\n/panel reopen override",
        "/panel undo",
        "/panel overide undo",
        "/pannel override undo",
        "/unoverride",
    ],
)
def test_a_doubt_or_a_slip_gets_the_form_that_takes_it_back(body):
    assert only(body).usage in (USAGE, "/panel reopen override")


@pytest.mark.parametrize(
    "reason",
    [
        "rollback plan is in the runbook",
        "revert of the bad migration must ship",
        "false positive",
        "off-topic finding",
        "cancellation flow is out of scope",
        '"cancel flow is out of scope"',
        "undo/redo ships later",
        "hotfix, easy to undo",
        "sorry, we must ship today",
        "CTO approved; we will remove the override flag later",
    ],
)
def test_a_reason_with_such_a_word_is_still_a_reason(reason):
    assert only(f"/panel override {reason}") == c.OverrideCommand(text=reason.strip('"'))

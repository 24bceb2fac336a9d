"""Words about a command are not that command, and a hint is safe to copy."""

import pytest

from handlers import commands as c
from handlers.parsing import parse
from handlers.small_talk import asks_one_addressee, opens_with_an_address

REMARKS = [
    "disabled for this repo",
    "currently unavailable on forks",
    "still broken",
    "not working for me",
    "failed with a 403",
    "returned an error",
    "worked last time",
    "restricted to leads",
    "turned off here, ask Ann",
    "permission denied",
    "button is missing on mobile",
    "admins only",
    "отключён в этом репозитории",
]
REASONS = [
    "feature is disabled behind a flag",
    "disabled accounts never reach this path",
    "failed refunds are paid by hand",
    "broken build on main needs this",
    "access logs cover it",
    '"disabled for now"',
]


def read(body):
    [parsed] = parse(body)
    return parsed.command


@pytest.mark.parametrize("command", ["override", "dismiss F1"])
def test_a_remark_with_no_verb_waives_nothing(command):
    assert {read(f"/panel {command} {words}").name for words in REMARKS} == {"mistake"}
    assert {read(f"/panel {command} {words}").name for words in REASONS} == {command.split()[0]}


def test_a_past_form_opens_an_override_only_if_it_gives_grounds():
    remarks = ["blocked by org policy", "bypassed the gate last time", "not set up here", "gone since the upgrade"]
    grounds = ["discussed with Ann", "needed for the release", "signed off by legal", "deprecated endpoint"]
    assert [words for words in remarks + grounds if read(f"/panel override {words}").name == "override"] == grounds
    assert read("/panel dismiss F1 locked in pay.py").name == "dismiss"


def test_a_remark_on_fix_buys_nothing():
    assert {read(f"/panel fix{rest}").name for rest in (" didn’t help", " is slow", " failed")} == {"mistake"}
    assert read("/panel fix don't touch the API") == c.FixCommand(text="don't touch the API")


@pytest.mark.parametrize(
    ("typed", "usage"),
    [
        ("/dismiss F1 covered", "/panel dismiss F1 REASON"),
        ("/panel dimiss f2 covered", "/panel dismiss F2 REASON"),
        ("/panel dismiss F1", "/panel dismiss F1 REASON"),
        ("/panel undismiss F1", "/panel reopen F1 [REASON]"),
        ("/ panel help", "/panel help"),
    ],
)
def test_h5_a_hint_keeps_the_id_and_the_meaning(typed, usage):
    assert read(typed).usage == usage


def test_h3_a_name_may_open_a_sentence_without_being_addressed():
    to_them = ["@dana can you look?", "@dana is this ok?", "@dana thoughts?", "@dana thanks", "@dana, pls look"]
    of_them = ["@Transactional is on it", "@retry(3) covers it", "@dana says it is locked", "@dana's patch fixed it"]
    assert [each for each in to_them + of_them if opens_with_an_address(each)] == to_them


def test_a_question_with_a_second_name_may_be_for_either():
    texts = ["@plan-panel why?", "@dana is @plan-panel right?", "Is @plan-panel right?", "@plan-panel I see"]
    assert list(filter(asks_one_addressee, texts)) == ["@plan-panel why?"]

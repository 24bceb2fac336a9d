"""The ways in which people type /panel fix."""

import pytest

from handlers.commands import FixCommand
from handlers.mail import own_words
from handlers.parsing import commands_in


def read(body):
    [parsed] = commands_in(own_words(body), in_thread=True)
    return parsed.command


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("/panel fix", FixCommand()),
        ("/Panel Fix it for me, please!", FixCommand()),
        ("@plan-panel could you fix this?", FixCommand()),
        ("/panel fix all", FixCommand(everything=True)),
        ("/panel fix all the findings", FixCommand(everything=True)),
        ("/panel fix f1,F2 and #F4.", FixCommand(findings=("F1", "F2", "F4"))),
        ("/panel fix findings F1–F3 F2 thanks", FixCommand(findings=("F1", "F2", "F3"))),
        ("@plan-panel fix **F2**", FixCommand(findings=("F2",))),
        ("/panel fix F1: the key is in Postgres", FixCommand(findings=("F1",), text="the key is in Postgres")),
        ("/panel fix all retries share one key", FixCommand(text="all retries share one key")),
        ("/panel fix F1\nKeep it short.", FixCommand(findings=("F1",), text="Keep it short.")),
    ],
)
def test_fix_takes_ids_and_then_wishes(typed, meant):
    assert read(typed) == meant


@pytest.mark.parametrize("rest", ["1", "D1", "all but F2", "F1 but not F2", "the blockers", "F1 --force", "F1-F999"])
def test_an_unclear_choice_of_findings_gets_the_right_form(rest):
    assert read(f"/panel fix {rest}").usage == "/panel fix [F3…] [HOW]"

"""Only a person's own, deliberate words are a command."""

import pytest

from handlers import commands as c
from handlers.markdown import MAX_COMMENT_BYTES
from handlers.parsing import parse
from tests.support.comments import read_reply
from tests.support.mail import ADDRESS, FOOTER, INTRODUCTIONS, SIGNATURES, mailed

EARLIER = "> F1 blocks this\n\n/panel override hurry\n\n- [x] **A.** Keep it simple"


def commands(body):
    return [parsed.command for parsed in parse(body)]


@pytest.mark.parametrize("quoted", [False, True])
@pytest.mark.parametrize("client", INTRODUCTIONS)
def test_e4_the_history_is_no_command_no_tick_and_no_part_of_a_reason(client, quoted):
    def reply(words):
        return mailed(words, EARLIER, client, quoted=quoted)

    assert commands(reply("No, fix F1 first.")) == []
    assert read_reply(reply("No, fix F1 first.")).letters == ()
    assert read_reply(reply("B")).letters == ("B",)
    assert commands(reply("/panel dismiss F2 out of\nscope")) == [c.DismissCommand(finding="F2", text="out of\nscope")]


@pytest.mark.parametrize("client", INTRODUCTIONS)
def test_e4_the_history_needs_no_footer_and_no_blank_line(client):
    body = f"/panel dismiss F2 agreed at 10:30\n{INTRODUCTIONS[client]}\n/panel override hurry"
    assert commands(body) == [c.DismissCommand(finding="F2", text="agreed at 10:30")]


@pytest.mark.parametrize("signature", SIGNATURES)
@pytest.mark.parametrize("history", [True, False])
def test_e4_what_stands_above_a_signature_counts_without_it(signature, history):
    def reply(words):
        return mailed(words, EARLIER, signature=signature) if history else f"{words}\n\n{signature}"

    assert read_reply(reply("B")).letters == read_reply(reply("Hi all,\n\nOption B.")).letters == ("B",)
    assert commands(reply("/panel override hotfix")) == [c.OverrideCommand(text="hotfix")]
    assert "reason is missing" in commands(reply("/panel override"))[0].problem


@pytest.mark.parametrize("glue", ["Sent from my iPhone", " Sent from my iPhone", ""])
def test_e4_apple_mail_loses_its_line_breaks(glue):
    rest = f"{glue}On Jan 4, 2027, at 9:12 AM, Dana {ADDRESS} wrote:\ufeff\n{EARLIER}\n\n{FOOTER.replace(chr(10), '')}"
    assert read_reply(f"B{rest}").letters == ("B",)
    assert commands(f"/panel dismiss F2 covered{rest}") == [c.DismissCommand(finding="F2", text="covered")]
    assert commands(f"Answer: no{rest}") == []


def test_e4_an_answer_below_a_quoted_mail_counts():
    assert read_reply(mailed("", "Which?", "gmail", quoted=True) + "\n\nB\n\nThanks,\nSam").letters == ("B",)
    assert commands(mailed("", EARLIER, "gmail", quoted=True) + "\n\n/panel override ok") == [
        c.OverrideCommand(text="ok")
    ]


def test_e4_a_mailed_letter_is_about_the_decision_that_it_answers():
    assert read_reply(mailed("B", "D2 · Which fake?\n\n[ ] A. One\n[ ] B. Other")) == ("D2", ("B",))


def test_e4_the_footer_is_no_part_of_a_reason():
    assert commands(f"/panel override hotfix\n\n{FOOTER}") == [c.OverrideCommand(text="hotfix")]


@pytest.mark.parametrize("below", ["is what I would avoid", "Wait", "or C", "Not sure yet", "C", "But is it safe?"])
def test_a_letter_above_more_talk_picks_nothing(below):
    assert read_reply(mailed(f"B\n\n{below}", EARLIER)).letters == ()


@pytest.mark.parametrize(
    "body",
    [
        "/panel override? Should we?",
        "/panel override ? I have my doubts.",
        "/panel override？ 可以吗",
        "/panel override this one?",
        "/panel override, maybe?",
        "/panel override should we? I am torn.",
        "/panel override for the release, is that ok?",
        "/panel override hotfix. What do you think?",
        "/panel override what does this do? Never seen it.",
        "/panel override sollen wir das wirklich?",
        "/panel override is what I would not do",
        "/panel override isn’t the answer",
        "/panel override\nwould be a mistake here.",
        "/panel override only works for maintainers",
        "/panel override wäre hier falsch",
        "/panel override if you really must",
        "/panel override - not yet",
        "/panel override no, fix F1 first",
        "/panel override hurry is what Dana typed",
        "/panel override REASON",
        "/panel override <your reason> opens the gate",
        "/panel dismiss F1? It looks real to me.",
        "/panel dismiss F1 or fix it",
        "/panel dismiss F1 would hide a real bug",
        "/panel dismiss F1 is not the right way",
        "/panel dispute F1? I could try.",
        "/panel decide D1 B?",
        "/panel decide D1 B or A",
        "/panel decide D1 B is not what I want",
        "/panel apply?",
        "/panel override Why wait? The fix ships on Monday.",
        "/panel override hotfix, can we revisit F1 on Monday?",
        "/panel override Risky? Yes, but accepted.",
        "Legal signed it off, so:\n/panel override hotfix",
        "I would not normally do this.\n\n/panel override hotfix",
        "- checked the logs\n- asked payments\n\n/panel override hotfix",
        "/panel dismiss F1 No, the key is derived",
        "/panel dismiss F1 who retries by hand? Nobody.",
        "/panel override should we",
        "/panel override (don't!)",
        "/panel override why would we? F1 is a real bug.",
        "/panel override hurry <- don't do this",
        "/panel override won't be necessary",
        "/panel dismiss F1 is not something I would do",
        "/panel dismiss F1 covered\n/panel override hurry\n\nWhich one should we use?",
        "Option 1\n/panel override hurry\nOption 2\nfix it",
        "Do not do this.\n/panel override hurry",
        "I am strongly opposed to anyone issuing\n/panel override on this one.",
        "/panel cancel is broken",
        "Please do not\n/panel override this before Monday.",
        "I would rather that nobody used\n/panel override here.",
        "The last time that we were in this position somebody hastily entered\n/panel override hotfix and broke it.",
        "If it gets urgent,\n/panel override hotfix",
        "Bitte nicht\n/panel override benutzen.",
        "Should we do this?\n\n/panel override hotfix",
        "A maintainer could run:\n\n/panel override hotfix",
        "Our options:\n/panel override hotfix\n/panel dismiss F1 covered\n/panel decide D1 A",
        "/panel override hotfix\n\nor\n\n/panel dismiss F1 covered",
        "1. Fix the key\n2. Skip it\n   /panel override hotfix",
        "No, fix F1 first.\n\nFrom: Dana\n\n/panel override hurry",
        f"No, fix F1 first.\n\n/panel override hurry\n\n{FOOTER}",
        "No, fix F1 first.\n\nOn Monday, Dana wrote:\n> F1 blocks this\n\n/panel override hurry",
    ],
)
def test_e4_talk_about_a_command_does_nothing_and_gets_one_reply(body):
    [mistake] = commands(body)
    assert "did nothing" in mistake.problem


@pytest.mark.parametrize(
    "reason",
    [
        "prod is down. Can someone look at F1 tomorrow?",
        "agreed in the call (remember?)",
        'the "what if it is down?" case is in the runbook',
        "see https://example.com/incidents?id=7",
        "approved\nFrom: the incident review of 4 January",
        "we are moving\nFrom: Postgres 12\nTo: Postgres 16",
        "sign-off below\n```\nFrom: Dana <dana@example.com>\nSent: Monday\n```",
        "the notice reads\nFrom: Acme <refunds@example.com>\nSubject: Your refund",
        "affected:\n\nPayments Team\nRisk Team",
        "no customer impact",
        "I disagree",
        "the workers don't do that",
        "could not reproduce",
        "was agreed in the standup",
        "not a blocker for the pilot",
        "will fix in a follow-up",
        "can't wait for the review",
        "needs to ship today",
        "to unblock the release",
        "Should have been split, but the deadline stands",
        "we won't do refunds in v1",
        "es urgente",
        "紧急修复",
    ],
)
def test_an_ordinary_reason_is_kept_whole(reason):
    assert commands(f"/panel override {reason}") == [c.OverrideCommand(text=reason)]
    assert commands(f"/panel dismiss F1 {reason}") == [c.DismissCommand(finding="F1", text=reason)]


@pytest.mark.parametrize(
    "body",
    [
        "LGTM\n/panel override hotfix",
        "OK, will do\n/panel override hotfix",
        "From: the security team, this is fine.\n\n/panel override hotfix",
        "Looks good to me\n/panel override hotfix",
        "Hi Dana,\n/panel override hotfix",
        "Thanks,\n/panel override hotfix",
        "> Should we do this?\n\n/panel override hotfix",
        "/panel dismiss F1 is a false positive",
        "/panel dismiss F1 doesn't apply here",
        "/panel dismiss F1 won't fix",
        "/panel dismiss F1 that is what the gateway is for\n/panel dismiss F2 the same",
        "/panel dispute F1 isn't the key derived from the id?",
        "/panel decide D1 B is cheaper",
        "/panel decide D1 B\n\nCan you update the plan?",
        "/panel decide D1 other No",
        "/panel cancel\nWhy is it so slow?",
    ],
)
def test_a_deliberate_command_is_not_doubted(body):
    assert {command.name for command in commands(body)} in [
        {"override"},
        {"dismiss"},
        {"dispute"},
        {"decide"},
        {"cancel"},
    ]


@pytest.mark.parametrize(
    "filler", ["\nFrom: a", "\nOn 1 Jan 2027", "\nThanks,", "\n\nOn Monday, D wrote:\n> a", "!", "a@", "("]
)
def test_a_mail_at_the_limit_is_read(filler):
    body = "/panel override hotfix. " + filler * ((MAX_COMMENT_BYTES - 30) // len(filler))
    assert [command.name for command in commands(body)] == ["override"]

"""A command that opens the gate counts by where it stands and by the shape of its reason."""

import pytest

from handlers import commands as c
from handlers.markdown import MAX_COMMENT_BYTES
from handlers.parsing import parse
from tests.support.comments import is_unclear_pick, read_reply

MEANT = [
    "LGTM, thanks.\n\n/panel override not applicable, the processor dedupes",
    "/panel override No time to fix before the freeze; tracked in #12",
    "/panel override if it fails we roll back",
    "/panel dismiss F1 не применимо, процессор сам убирает дубли",
    "/panel override 没有时间了，下个版本再修",
    "/panel dismiss F1 covered by the ledger\n/panel dismiss F2 out of scope",
    "/panel override The processor dedupes.\nIt does not retry on its own,\nso the risk is small.",
    "Looks good to me 👍\n/panel override Risk accepted by the payments lead",
    "Hi Ann,\n\n/panel override the vendor contract ends on Friday\n\nThanks,\nSam",
    "Discussed with security, they are fine with it.\n\n/panel override accepted for the pilot",
    "Approved.\n/panel dismiss F1 the gateway already rejects duplicates",
    "/panel override internal tool, no customer data involved",
    "/panel override we'll fix F1 in the next PR",
    "/panel override docs-only change",
    "/panel override incident 4411, rollback plan is in the runbook",
    "/panel override Срочный релиз, F1 исправим в понедельник",
    "/panel dismiss F1 不是问题，支付网关会去重",
    "/panel override Kein Risiko, der Dienst ist noch nicht live",
    "/panel dismiss F1 faux positif, la clé est dérivée de l'id",
    "/panel override no afecta a producción",
    "/panel dismiss F1 never happens in production, the queue is FIFO",
    "/panel dismiss F1 rejected payments are never retried",
    "/panel dismiss F1 retries are capped at one",
    "/panel dismiss F1 doesn't matter for a prototype",
    "/panel dismiss F1 false positive\n\n/panel dismiss F2 duplicate of F1\n\n/panel dismiss F3 won't fix",
    "/panel dismiss F1\nThe ledger has a unique index\n/panel dismiss F2\nOut of scope for v1",
    "/panel dismiss F1 covered by:\n- the unique index\n- the nightly job\n/panel dismiss F2 same",
    "/panel override The launch cannot move.\n\nAnn owns the follow-up, due next sprint.",
    "/panel override hotfix\n\nTracked in PAY-812.",
    "/panel override approved in the review on 2027-01-04 at 10:00",
    "> Can we merge this today?\n\nYes.\n\n/panel override the flag is off by default",
    "/panel dismiss F2 cosmetic\n/panel override F1 is an accepted risk",
    "/panel override status page must go out tonight",
    "/panel override: is needed for the audit",
    "/panel override don't want to hold the release for a wording issue",
    "/panel override The cache is read-only, so stale data\ncan't corrupt anything. We accept the risk.",
    "Thanks for the quick turnaround, Ann!\n\n/panel override remaining points are minor",
    "/panel dismiss F1 works as intended",
    "/panel dismiss F1 The processor dedupes.\n\nIt does not charge twice.",
    "/panel override tests all pass",
]
NOT_MEANT = [
    "/panel override hurry\nlol no",
    "/panel override forbidden by policy",
    "/panel dismiss F1 Isn't justified",
    "/panel override не разрешаю",
    "/panel override 不批准",
    "/panel override The launch is tomorrow.\n\nI can't approve a plan with F1 open.",
    "No.\n\n---- On Mon, 04 Jan 2027 Ann wrote ----\n\n/panel override hurry",
    "No, fix F1 first.\n\nAnn (Jan 4, 10:00):\n/panel override hurry",
    "/panel override hurry\n\nNo, fix F1 first.",
    "/panel override hurry\n^ please don't do this, Ann",
    "/panel override denied. Fix F1 first.",
    "/panel override rejected, fix F1",
    "/panel override not until F1 is fixed",
    "/panel override stays off the table",
    "/panel dismiss F1 isn't justified, please fix it",
    "/panel override help",
    "/panel override status",
    "/panel dismiss F1 undo",
    "Over my dead body.\n\n/panel override we are late",
    "Ei käy.\n\nAnn kirjoitti\n/panel override kiire",
    "Thanks.\n\nAnn Lee  10:02 AM\n/panel override need this today",
    "OK so here is what she sent\n/panel override need this today",
    "For the record, the syntax is\n\n/panel override some reason",
    "Not OK.\n/panel dismiss F1 minor",
    "/panel override we need this today\n\nAnn, that is not how we work here.",
    "/panel override we need this today\nAbsolutely not.",
    "/panel override we need this today\n👆 who typed this",
    "/panel override ship it\n\nYou must be joking.",
    "/panel override срочно\n\nНет, сначала исправьте F1.",
    "/panel override 很急\n\n不行，先修复 F1。",
    "/panel override eilt\n\nAuf keinen Fall!",
    "/panel override request declined",
    "/panel override Not going to happen",
    "/panel override refusé, corrigez F1",
    "/panel override nope",
    "/panel override defeats the purpose of the review",
    "/panel override remains reserved for incidents",
    "/panel override only after security signs off",
    "/panel override shouldn't be the default answer",
    "/panel override requires two approvals in this repo",
    "/panel dismiss F1 was premature, reopening",
    "/panel dismiss F1 makes no sense, the bug is real",
    "/panel dismiss F1 revert please",
    "/panel override used by Ann yesterday broke prod",
    "/panel override we need this today\n\nI am vetoing this.",
    "/panel status\n\nAnn keeps asking for\n/panel override hurry",
    "/panel override for emergencies only, and this is not one",
]


def commands(body):
    return [parsed.command for parsed in parse(body)]


@pytest.mark.parametrize("body", MEANT)
def test_e4_a_deliberate_waiver_counts(body):
    names = [command.name for command in commands(body)]
    assert len(names) == body.count("/panel") and set(names) <= {"override", "dismiss"}


@pytest.mark.parametrize("body", NOT_MEANT)
def test_e4_a_doubtful_waiver_gets_one_reply_whose_form_counts(body):
    [mistake] = [command for command in commands(body) if command.name != "status"]
    assert "did nothing" in mistake.problem
    reason = body.rpartition("/panel ")[2].split("\n")[0]
    [waiver] = commands(mistake.usage.replace("REASON", reason))
    assert (waiver.name, waiver.text) == (reason.split()[0], reason)


def test_the_reply_names_each_command_that_did_nothing_and_its_own_form_is_no_waiver():
    done, mistake = commands("/panel dismiss F1 covered\n/panel dismiss F2 undo\n/panel dismiss F3 would be wrong")
    assert done == c.DismissCommand(finding="F1", text="covered")
    assert mistake.problem.startswith("`/panel dismiss F2`, `/panel dismiss F3` did nothing")
    assert [command.name for command in commands(mistake.usage)] == ["mistake"]


@pytest.mark.parametrize("command", ["cancel", "pause", "apply", "dispute F1 The key is derived"])
def test_a_command_that_waives_nothing_may_follow_any_finished_sentence(command):
    assert [each.name for each in commands(f"I pushed a new draft.\n\n/panel {command}")] == [command.split()[0]]


@pytest.mark.parametrize(
    "below", ["Sam Reyes\nI speak only for myself.", "Sam\nPlease think of the trees and save paper."]
)
def test_e4_a_letter_above_a_name_and_a_sentence_is_a_choice(below):
    assert read_reply(f"B\n\n{below}").letters == ("B",)


@pytest.mark.parametrize("below", ["Sam\nNo wait, let me ask Ann.", "Sam Reyes\nOr is A cheaper?"])
def test_e4_a_letter_above_a_name_and_an_objection_is_unclear(below):
    assert (read_reply(f"B\n\n{below}").letters, is_unclear_pick(f"B\n\n{below}")) == ((), True)


@pytest.mark.parametrize("filler", ["?", "a", "a ", "“", "«", "1", "-", "\nok", "\nwhich ", "fix ", "\n\nFine.", "n'"])
@pytest.mark.parametrize("shape", ["/panel override {}", "/panel override hotfix\n\n{}", "{}\n/panel override hotfix"])
def test_a_comment_at_the_limit_gets_one_answer(shape, filler):
    assert len(commands(shape.format(filler * ((MAX_COMMENT_BYTES - 40) // len(filler.encode()))))) == 1

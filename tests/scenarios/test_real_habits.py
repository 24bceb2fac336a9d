"""Real models' habits: they cite their own ids, drop disputed findings, write many edits and quote markup."""

import pytest

from app.commands.review.temporary_ids import Titles
from app.ledger.findings import Finding
from app.rendering.reading import without_markup
from tests.support.fixing import fixes
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, WEAK
from tests.support.script import blocker, dilemma, ruling, section, warning
from tests.support.talking import hears

EDITS = [
    (FLAW, FIX),
    ("through an API", "through one API"),
    ("for a day", "for two days"),
    ("A daily job", "An hourly job"),
    ("always approves", "can time out"),
    ("twenty merchants", "ten merchants"),
]


async def test_the_judges_own_ids_become_titles(repo, models):
    models.finds(blocker(FLAW, title="Paid twice"), warning(WEAK, title="Weak fake"))
    conflict = {"roles": ["architect", "qa"], "issue": "N1 against N2.", "resolution": "N2 is rejected."}
    decision = dilemma(FLAW, question="How is N1 prevented?")
    models.judges(conflicts=[conflict], summary="Fix N1.", gaps=["The cost of N1."], decisions=[decision])
    pr = await repo.open_pr({PATH: REFUNDS})
    assert "“Paid twice” against “Weak fake”. “Weak fake” is rejected." in pr.reviews[0].body
    assert "N1" not in pr.everything_shown


@pytest.mark.parametrize(
    ("text", "plan", "expected"),
    [
        ("So N1 stands (N1/N12).", "", "So “Paid twice” stands (“Paid twice”/“Weak fake”)."),
        ("N1は残る", "", "“Paid twice”は残る"),
        ("N1 and N12 fail.", "Node N1 leads.", "N1 and “Weak fake” fail."),
        ("N7, `N1`, N1-standard, LAN1 and N+1", "", "N7, `N1`, N1-standard, LAN1 and N+1"),
    ],
)
def test_only_an_id_that_names_a_finding_is_replaced(text, plan, expected):
    findings = {"N1": Finding.model_construct(title="Paid twice"), "N12": Finding.model_construct(title="Weak fake")}
    assert Titles.of(findings, plan).in_text(text) == expected


async def test_ultra_shows_no_dispute_over_a_finding_that_it_dropped(stack, repo, models):
    await stack.start(["anthropic", "openai"])
    models.finds(warning(FLAW, title="Paid twice"), warning(WEAK, title="Weak fake"))
    models.answers("assessor", {"stances": [{"id": "N1", "reason": "Unlike N2."}, {"id": "N2", "reason": "No."}]})
    last_ruling = {"rulings": [ruling("N1", "uphold", "warning"), ruling("N2", "reject")], "confidence": 1}
    models.answers("judge", lambda request: last_ruling if section(request, "second-opinions") else None)
    pr = await repo.open_pr({PATH: REFUNDS}, draft=True)
    await pr.comment("/panel --ultra")
    disputes = [line for line in pr.summary.body.splitlines() if "Disputed" in line]
    assert disputes == ["- Disputed by openai: Paid twice. Unlike “Weak fake”."]


async def test_a_witness_is_asked_for_an_answer_and_not_for_a_second_review(repo, models):
    models.finds(warning(WEAK, title="Weak fake"), role="qa")
    asking = {"rulings": [ruling("N1", "uphold")], "conflicts": [{"ask_role": "qa", "question": "Why N1?"}]}
    models.answers("judge", lambda request: None if section(request, "testimony") else asking)
    await repo.open_pr({PATH: REFUNDS})
    review, testimony = models.asked("qa")
    assert section(testimony, "question-from-the-judge") == "Why “Weak fake”?"
    assert "leave `findings` empty" in testimony.task and "leave `findings` empty" not in review.text


@pytest.mark.parametrize(("contents", "threads"), [("write", 0), ("read", len(EDITS))])
async def test_h7_a_large_fix_is_one_patch_where_a_command_can_commit_it(stack, models, contents, threads):
    stack.github.permissions["contents"] = contents
    models.finds(blocker(FLAW))
    fixes(models, *EDITS)
    pr = await stack.repo().open_pr({PATH: REFUNDS})
    await pr.comment("/panel fix")
    assert len(pr.marked("edit.")) == threads
    assert ("```diff" in pr.last_word) == (threads == 0)

    await pr.comment("/panel apply")
    assert all(new in pr.file(PATH) for _, new in EDITS) == (contents == "write")


async def test_the_rule_for_dismissing_a_blocker_is_not_told_under_a_warning(repo, models):
    models.finds(blocker(FLAW), warning(WEAK))
    hears(models, "command", command="dismiss")
    pr = await repo.open_pr({PATH: REFUNDS})
    for finding in ("F1", "F2"):
        await pr.reply(pr.thread(finding), "We accept this, close it")
    assert ["For a blocker" in pr.replies(pr.thread(each))[0] for each in ("F1", "F2")] == [True, False]


@pytest.mark.parametrize(
    ("quote", "shown"),
    [
        ("- **AND** SHALL NOT roll back", "- AND SHALL NOT roll back"),
        ("#### Scenario: No paths", "Scenario: No paths"),
        ("It runs in [`jobs.py`](../jobs.py), by **[rule 2](2.md)**.", "It runs in `jobs.py`, by rule 2."),
        ("**Files.** Delete each", "Files. Delete each"),
    ],
)
def test_a_quote_is_shown_without_its_marks(quote, shown):
    assert without_markup(quote) == shown


@pytest.mark.parametrize(
    "code",
    ["f(**a, **b)", "2**n + 3**m", "docs/**/x/**", "hooks[i](tx)", "`**x** [a](b)`", "# a comment", "a ** b ** c"],
)
def test_code_in_a_quote_keeps_its_signs(code):
    assert without_markup(code) == code


async def test_a_thread_quotes_words_and_conversation_reads_no_addresses(repo, models):
    marked = "**retries** use a [fresh key](keys.md)"
    models.finds(blocker(marked, title="Paid twice"))
    pr = await repo.open_pr({PATH: REFUNDS.replace(FLAW, marked)})
    assert f"> {FLAW}\n" in pr.thread("F1").body

    await pr.comment("@plan-panel is that all?")
    [summary] = section(models.asked("listener")[0], "earlier-comments")
    assert "F1 Paid twice" in summary and "http" not in summary

"""--decide, --dispute and --dismiss."""

import pytest

from app.local.answers import Unclear, parse_decision_response, parse_finding_response, parse_prompt_answer
from app.local.terminal import BadInput
from app.sandbox.github import GitHub
from app.sandbox.models import Failure
from tests.support.plans import FIX, FLAW, REFUNDS, REFUNDS_FIXED, WEAK, variant
from tests.support.script import blocker, dilemma, section, warning

WITHDRAW = {"withdraw": True, "reason": "The processor does remove duplicates."}
KEEP = {"withdraw": False, "reason": "A fresh key defeats that."}


@pytest.fixture
async def review(cli):
    """Reviews a plan that has the blocker F1 and, about it, the decision D1. Returns a way to review it again."""
    cli.write({"plan.md": REFUNDS})
    cli.models.finds(blocker(FLAW, title="Paid twice"))
    cli.models.judges(decisions=[dilemma(FLAW, ["N1"], rewrite=FIX)])

    async def again(*flags, **options):
        return await cli("review", "plan.md", *flags, **options)

    assert (await again()).status == 1
    return again


@pytest.mark.parametrize(
    ("typed", "letter", "text"),
    [
        ("D1 B", "B", ""),
        ("d1 b", "B", ""),
        ("D1=B", "B", ""),
        ("D1 = b.", "B", ""),
        (" D1: B ", "B", ""),
        ("D1 - B", "B", ""),
        ("#D01 (B)", "B", ""),
        ("D1 option B", "B", ""),
        ("D1 В", "B", ""),  # Cyrillic
        ("D1 B, it is safer", "B", "it is safer"),
        ("D1 A because it is simple", "A", "because it is simple"),
        ("D1 a because it is simple", "A", "because it is simple"),
        ("D1 other A queue for each shop", "other", "A queue for each shop"),
        ("D1 Other: use a queue", "other", "use a queue"),
        ("D1=b)", "B", ""),
        ("D1=B because it is safer", "B", "because it is safer"),
        ("D1 B because F1 is real", "B", "because F1 is real"),
        ('D1 B "D2 A needs it"', "B", "D2 A needs it"),
        ("D1 other No", "other", "No"),
        ("D1 other caf\udce9", "other", "caf\ufffd"),
        ("D1=I want a queue", "other", "I want a queue"),
        ("D1=3", "other", "3"),
        ("D1=Use a queue", "other", "Use a queue"),
        ("D1=other teams decide", "other", "other teams decide"),
    ],
)
def test_a_choice_is_read_as_people_type_it(typed, letter, text):
    response = parse_decision_response(typed)
    assert (response.decision, response.letter, response.text) == ("D1", letter, text)


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "D1",
        "D1=",
        "B",
        "F1 B",
        "D1B",
        "D1 other",
        "D1 a queue each",
        "D1=A queue each",
        "D1 A or B",
        "D1 A, B",
        "D1 x y",
        "D1 b or a",
        "D1 B Or A",
        "D1 B?",
        "D1=B?",
        "D1=??",
        "D1 B, maybe",
        "D1 A/B",
        "D1 --help",
    ],
)
def test_an_unclear_choice_is_refused(typed):
    with pytest.raises(BadInput, match="--decide"):
        parse_decision_response(typed)


@pytest.mark.parametrize("typed", ["F3 Out of scope", "f3: Out of scope", "#F3 — Out of scope", 'F3="Out of scope"'])
def test_a_reason_is_read_as_people_type_it(typed):
    response = parse_finding_response("--dismiss", typed)
    assert (response.finding, response.reason) == ("F3", "Out of scope")


@pytest.mark.parametrize("typed", ["", "F3", "F3.", "3 no", "D3 no", "F3,F4 no", "F3 and F4 are wrong", "Out of scope"])
def test_an_unclear_finding_or_a_missing_reason_is_refused(typed):
    with pytest.raises(BadInput, match="--dispute takes"):
        parse_finding_response("--dispute", typed)


@pytest.mark.parametrize("between", [", ", "; ", " and ", " ", "\n", ". ", " & "])
def test_a_second_answer_is_not_taken_for_the_reason(between):
    for first in ("D1 B", "D1=B", "D1 other Use a queue", "D1=Use a queue"):
        with pytest.raises(BadInput, match=r"names both D1 and D2|could be an option"):
            parse_decision_response(f"{first}{between}d2 A")
    for first in ("F1", "F1 accepted"):
        with pytest.raises(BadInput, match="names both F1 and F2"):
            parse_finding_response("--dismiss", f"{first}{between}F2 accepted")


@pytest.mark.parametrize("typed", ["F1,2 fine", "F1, 2 fine", "F1-2 fine", "F1 and 2 fine", "F1/2 ok", 'F1 F2 "ok"'])
def test_a_list_of_findings_is_refused(typed):
    with pytest.raises(BadInput, match="names both F1 and F2"):
        parse_finding_response("--dismiss", typed)


@pytest.mark.parametrize("reason", ["A duplicate of F2", "3 retries are enough", "The F5 balancer does it", "No"])
def test_a_reason_may_mention_an_id_or_a_number(reason):
    assert parse_finding_response("--dismiss", f"F1 {reason}").reason == reason


@pytest.mark.parametrize(
    ("typed", "letter", "text"),
    [
        ("b)", "B", ""),
        ("D1 B", "B", ""),
        ("d1=b", "B", ""),
        ("B because it is safer", "B", "because it is safer"),
        ("A, it is simple", "A", "it is simple"),
        ("other A queue for each shop", "other", "A queue for each shop"),
    ],
)
def test_the_prompt_reads_a_choice_as_the_flag_does(typed, letter, text):
    answer = parse_prompt_answer("D1", typed)
    assert (answer.letter, answer.text) == (letter, text)


@pytest.mark.parametrize(
    "typed", ["skip", "??", "no", "q", "1", "not sure", "other", "B?", "a or b", "D2 B", "A queue each", "\x1b[A"]
)
def test_the_prompt_takes_no_unclear_answer(typed):
    with pytest.raises(Unclear):
        parse_prompt_answer("D1", typed)


async def test_a_non_answer_at_the_prompt_settles_nothing(review, monkeypatch):
    monkeypatch.setattr("app.local.terminal.interactive", lambda: True)
    asked = await review(input="skip\n??\nC\n\n")
    assert (asked.status, asked.out.count("Enter to leave it open")) == (1, 4)
    assert (await review("--json")).json["plans"][0]["decided"] == []


async def test_a_decision_settles_its_blocker_for_nothing_and_is_remembered(cli, review):
    asked = len(cli.models.requests)
    decided = await review("--decide", "D1 B it is safer")
    assert decided.status == 0
    assert "Which way? B. Do it properly" in decided.out and f"change “{FLAW}” to “{FIX}”" in decided.out

    [plan] = (await review("--json")).json["plans"]
    assert (plan["verdict"], plan["decisions"], plan["closed"][0]["status"]) == ("PASS", [], "settled")
    expected = {"id": "D1", "option": "B", "answer": "Do it properly", "why": "it is safer"}
    assert expected.items() <= plan["decided"][0].items()
    assert len(cli.models.requests) == asked


async def test_a_decision_can_be_changed_and_reviewers_are_told_of_it(cli, review):
    await review("--decide", "D1 A")
    await review("--decide", "D1 other Ask dana@tillbrook.io for a queue")
    cli.write({"plan.md": variant(1)})
    await review()

    told = cli.models.asked("rechecker")[0].text
    assert "for a queue" in told and "Keep it simple" not in told
    assert not any("dana@" in file.read_text() for folder in cli.run_folders for file in folder.iterdir())


async def test_an_answer_at_the_prompt_is_remembered(review, monkeypatch):
    monkeypatch.setattr("app.local.terminal.interactive", lambda: True)
    asked = await review(input="x\nb\n")
    assert (asked.status, "Now: PASS" in asked.out) == (0, True)
    assert (await review("--json")).json["plans"][0]["decided"][0]["option"] == "B"


async def test_a_dispute_that_is_won_withdraws_the_finding(cli, review):
    cli.models.answers("arbiter", WITHDRAW)
    asked = len(cli.models.requests)
    result = await review("--dispute", "F1 The processor removes duplicates", "--json")

    [plan] = result.json["plans"]
    assert (result.status, plan["closed"][0]["status"]) == (0, "withdrawn")
    assert plan["disputes"] == [{"id": "F1", "ruling": "withdrawn", "reason": WITHDRAW["reason"], "sources": []}]
    assert cli.models.roles_asked(since=asked) == ["arbiter"] and result.json["cost_usd"] > 0
    assert section(cli.models.asked("arbiter")[0], "argument") == "The processor removes duplicates"
    assert (await review()).status == 0


async def test_a_dispute_that_is_lost_cannot_be_repeated_on_the_same_text(cli, review):
    cli.models.answers("arbiter", KEEP)
    lost = await review("--dispute", "F1 It is fine")
    again = await review("--dispute", "F1 It really is")

    assert (lost.status, f"F1 stands.\n   {KEEP['reason']}" in lost.out) == (1, True)
    assert (again.status, "disputed already" in again.err) == (2, True)
    assert len(cli.models.asked("arbiter")) == 1


async def test_an_edit_is_reviewed_before_a_dispute_is_heard(cli, review):
    cli.write({"plan.md": variant(1)})
    cli.models.answers("arbiter", WITHDRAW)
    assert (await review("--dispute", "F1 It is fine")).status == 0
    assert cli.models.requests[-1] == cli.models.asked("arbiter")[0] and cli.models.asked("rechecker")


async def test_a_finding_that_the_edit_fixed_needs_no_arbiter(cli, review):
    cli.write({"plan.md": REFUNDS_FIXED})
    cli.models.confirms_fixed("F1", FIX)
    result = await review("--dispute", "F1 It is fine")
    assert (result.status, cli.models.asked("arbiter")) == (0, [])
    assert "F1 is closed already: it is fixed." in result.out


async def test_a_dispute_that_meets_an_outage_can_be_made_again(cli, review):
    cli.models.answers("arbiter", Failure(500))
    failed = await review("--dispute", "F1 It is fine", "--json")
    assert (failed.status, failed.json["plans"][0]["disputes"][0]["ruling"]) == (1, "not heard")
    assert "The dispute of F1 was not heard" in failed.err

    cli.models.answers("arbiter", WITHDRAW)
    assert (await review("--dispute", "F1 It is fine")).status == 0


async def test_a_mistake_is_named_and_changes_nothing(cli, review):
    cli.write({"other.md": variant(1)})
    mistakes = {
        ("--decide", "D2 A"): "There is no decision D2. Open: D1.",
        ("--decide", "D1 C"): "D1 has the options A, B.",
        ("--decide", "D1 A", "--dispute", "F2 No"): "There is no finding F2.",
        ("--dismiss", "F2 No"): "There is no finding F2. Open: F1.",
        ("--dismiss", "F1 No", "--dispute", "F1 No"): "F1 is named twice.",
        ("--decide", "D1 A", "--dismiss", "F1 No"): "F1 is closed already: it is settled.",
        ("--decide", "D1", "B"): "in one pair of quotes",
        ("--decide", "D1 A", "other.md"): "one plan at a time",
        ("--decide", "D1 A", "--dry-run"): "--dry-run changes nothing",
    }
    for flags, message in mistakes.items():
        result = await review(*flags)
        assert (result.status, result.out, message in result.err) == (2, "", True), flags
    unseen = await cli("review", "other.md", "--dismiss", "F1 No")

    assert (unseen.status, "other.md has not been reviewed here yet" in unseen.err) == (2, True)
    assert len(cli.run_folders) == 1
    assert (await review()).status == 1


async def test_an_unchanged_plan_keeps_the_judges_minutes(cli, review):
    await review()
    await review("--decide", "D1 A")
    assert ["Paid twice" in (folder / "judge.md").read_text() for folder in cli.run_folders] == [True] * 3


async def test_a_response_goes_to_the_plan_of_a_pull_request_that_has_its_id(cli):
    cli.models.finds(blocker(FLAW), warning(WEAK))
    cli.models.answers("arbiter", WITHDRAW)
    async with GitHub.running() as github:
        github.repo().open_pr({"docs/rfc/a.md": REFUNDS_FIXED, "docs/rfc/b.md": REFUNDS})
        env = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.personal_token}

        async def review(*flags):
            return await cli("review", "https://github.com/acme/shop/pull/1", "--json", *flags, env=env)

        await review()
        mistakes = {
            ("--dismiss", "F1 Accepted"): "Add --plan docs/rfc/a.md or --plan docs/rfc/b.md.",
            ("--dismiss", "F3 Accepted"): "No plan of this pull request has F3",
            ("--dismiss", "F1 Accepted", "--plan", "c.md"): "--plan takes one of these, not c.md",
            ("--plan", "docs/rfc/b.md"): "--plan goes with",
        }
        for flags, message in mistakes.items():
            result = await review(*flags)
            assert (result.status, message in result.err) == (2, True), flags
        disputed = await review("--dispute", "F2 It is tested")
        dismissed = await review("--dismiss", "F1 Accepted", "--plan", "./docs/rfc/b.md")

    assert [len(plan["disputes"]) for plan in disputed.json["plans"]] == [0, 1]
    assert [len(plan["findings"]) for plan in dismissed.json["plans"]] == [1, 0]
    assert dismissed.status == 0

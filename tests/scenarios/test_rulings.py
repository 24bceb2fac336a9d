"""A judge's inconsistent answer neither lowers the verdict nor leaves it unexplained."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.commands.review.case import Case
from app.commands.review.rulings import apply_rulings
from app.deliberation.answers import Judgment, Ruling, Standing
from app.ledger.findings import Finding
from app.ledger.plans import Plan
from app.plans import Document
from app.privacy import PrivacyFilter
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK
from tests.support.script import blocker, ruling, section, warning

FLAG = "One flag stops new refunds"
JOB = "A daily job matches the settlement file"


@pytest.mark.parametrize(
    "rulings",
    [
        [ruling("N1", "uphold", "warning"), ruling("N2", "merge", "warning", into="N1")],
        [ruling("N1", "reject"), ruling("N2", "merge", into="N1")],
        [ruling("N1", "merge", "warning", into="N2"), ruling("N2", "merge", "warning", into="N1")],
        [ruling("N1", "reject"), ruling("N2", "merge", into="N7")],
        [ruling("N1", "reject"), ruling("N2", "uphold"), ruling("N2", "reject")],
        [ruling("N1", "reject"), ruling("N2", "uphold", "warning")],
        [ruling("N1", "reject"), ruling("N2", "downgrade", "critical")],
    ],
    ids=["into a warning", "into a rejected one", "circle", "into nothing", "twice", "upheld lower", "not lowered"],
)
async def test_e2_an_inconsistent_ruling_cannot_erase_a_blocker(repo, models, rulings):
    models.finds(warning(WEAK))
    models.finds(blocker(FLAW, title="Paid twice"), role="qa")
    models.judges(rulings=rulings)
    pr = await repo.open_pr({PATH: REFUNDS})
    assert pr.check.conclusion == "failure"
    assert "Blocker: Paid twice" in pr.thread("F1").body


async def test_e2_the_judge_may_put_its_merge_right(repo, models):
    def judge(request):
        repeat = "downgrade" if section(request, "mend-these-and-answer-again") else "merge"
        rulings = [ruling("N1", "downgrade", "warning"), ruling("N2", repeat, "warning", into="N1")]
        return {"rulings": rulings, "confidence": 1}

    models.finds(blocker(FLAW))
    models.finds(blocker("wait longer each time"), role="qa")
    models.answers("judge", judge)
    pr = await repo.open_pr({PATH: REFUNDS})
    assert (pr.check.title, len(models.asked("judge"))) == ("PASS: 1 warning", 2)
    assert "Raised by: architect, qa" in pr.thread("F1").body


async def test_e2_a_blocker_is_not_closed_while_its_repeat_is_merged_into_it(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS})
    models.finds(blocker("each retry gets a new key"))
    models.confirms_fixed("F1", "each retry gets a new key")
    models.judges(rulings=[ruling("N1", "merge", into="F1")], summary="F1 is fixed.")
    await pr.push({PATH: REFUNDS.replace(FLAW, "each retry gets a new key")})
    assert pr.check.conclusion == "failure"
    assert "is fixed" not in pr.summary.body


async def test_e3_a_warning_with_no_ruling_is_asked_about_and_then_left_out(repo, models):
    models.finds(warning(WEAK, title="Weak fake"))
    models.finds(warning(WEAK, title="The fake never declines"), warning(FLAG), role="qa")
    models.judges(rulings=[ruling("N1", "uphold", "warning"), ruling("N3", "uphold", "warning")])
    pr = await repo.open_pr({PATH: REFUNDS})
    assert pr.check.title == "PASS: 2 warnings"
    assert "never declines" not in pr.everything_shown
    assert section(models.asked("judge")[-1], "mend-these-and-answer-again") == ["N2 has no ruling."]


async def test_e11_a_fix_is_found_though_its_quote_lacks_a_comma(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS})
    models.confirms_fixed("F1", f"After a timeout {FIX}")
    await pr.push({PATH: REFUNDS_FIXED})
    assert pr.check.conclusion == "success"
    assert f"> After a timeout, {FIX}" in pr.replies(pr.thread("F1"))[-1]


async def test_e11_a_misquoted_fix_gets_a_second_chance(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS})
    models.confirms_fixed("F1", "the first key is used again")
    models.answers("quoter", {"quotes": [{"id": "F1", "quote": FIX}]})
    await pr.push({PATH: REFUNDS_FIXED})
    assert pr.check.conclusion == "success"


async def test_e11_a_fix_that_nobody_can_quote_is_explained_and_can_be_checked_again(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS})
    models.confirms_fixed("F1", "the first key is used again")
    models.judges(summary="F1 is fixed.")
    await pr.push({PATH: REFUNDS_FIXED})
    assert pr.check.conclusion == "failure"
    assert "F1 is fixed" not in pr.summary.body + pr.check.summary
    assert "F1 stays open: a reviewer said that it is fixed, but the words quoted" in pr.summary.body

    models.confirms_fixed("F1", FIX)
    await pr.comment("/panel --force")
    assert pr.check.conclusion == "success" and "stays open" not in pr.summary.body


DOCUMENT = Document.of(PATH, REFUNDS, PrivacyFilter())
NEW, EARLIER = ["N1", "N2", "N3", "N4"], ["F1", "F2"]
severities = st.sampled_from(["critical", "critical", "warning", "suggestion"])
kinds = st.sampled_from(["design", "design", "implementation", "empirical"])


def findings(**fields):
    return st.builds(
        Finding,
        roles=st.just(["qa"]),
        severity=severities,
        kind=kinds,
        title=st.sampled_from("abcdefgh"),
        failure=st.sampled_from(["", "It pays twice."]),
        fix=st.just(""),
        anchor=st.sampled_from([DOCUMENT.find(quote) for quote in (FLAW, WEAK, FLAG, JOB)]),
        version=st.just("old"),
        **fields,
    )


any_ruling = st.builds(
    Ruling,
    id=st.sampled_from([*NEW, "N9"]),
    ruling=st.sampled_from(["uphold", "merge", "merge", "merge", "downgrade", "reject"]),
    into=st.sampled_from([*NEW, *EARLIER, "", "N9"]),
    severity=severities,
    kind=kinds,
    reason=st.just(""),
    proof=st.just([]),
)
any_standing = st.builds(Standing, id=st.sampled_from(EARLIER), reason=st.just(""), quote=st.just(FLAW))


def sets_aside(each):
    """A ruling that says in so many words that its finding is no design critical."""
    lower = (each.severity, each.kind) != ("critical", "design")
    return each.ruling == "reject" or (each.ruling == "downgrade" and lower)


@settings(max_examples=600)
@given(
    st.lists(findings(), min_size=4, max_size=4),
    st.tuples(*(findings(id=st.just(key), status=st.sampled_from(["open", "fixed", "gone"])) for key in EARLIER)),
    st.lists(any_ruling, max_size=8),
    st.lists(any_standing, max_size=3),
)
def test_e2_a_design_critical_leaves_only_by_its_own_rejection_or_downgrade(raised, earlier, rulings, standings):
    docket = dict(zip(NEW, raised, strict=True))
    case = Case(DOCUMENT, Plan(path=PATH, version=DOCUMENT.digest, findings=list(earlier)))
    ruled = apply_rulings(Judgment.model_construct(rulings=rulings, earlier=standings), docket, case, {}, [])

    closing = {key for key, standing in ruled.standings.items() if standing.state != "open"}
    standing = [*ruled.upheld.values(), *ruled.returned, *(f for f in earlier if f.open and f.id not in closing)]
    blockers = {finding.uid for finding in standing if finding.blocker}
    for key, finding in docket.items():
        own = [each for each in rulings if each.id == key]
        if finding.is_design_flaw and own and not all(map(sets_aside, own)):
            assert ruled.aliases[key].uid in blockers
    assert len({finding.uid for finding in standing}) == len(standing)
    assert ruled.upheld.keys() <= {each.id for each in rulings if each.ruling != "reject"}


async def test_e2_a_critical_with_no_ruling_at_all_is_never_a_pass(repo, models):
    models.finds(blocker(FLAW))
    models.judges(rulings=[])
    pr = await repo.open_pr({PATH: REFUNDS})
    assert pr.check.conclusion == "action_required"

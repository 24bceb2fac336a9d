"""A short soak, and proof that its audit can fail. `make soak` is the long one."""

import pytest

from app.sandbox.github import GitHub
from soak import audit, texts
from soak.run import soak
from soak.stories import Story
from tests.support.plans import FIX, FLAW

ACTS = "pushes commands ticks questions objections asides suggestions fixes applies releases"


@pytest.mark.timeout(300)  # the soak stops itself before this
async def test_a_short_soak_keeps_every_promise(tmp_path):
    figures = await soak(pulls=10, seed=41, folder=tmp_path, quick=True)
    assert {name: found for name, found in figures["breaches"].items() if found} == {}
    assert figures["passed"]
    assert all(figures["faults"].get(fault) for fault in ("worker_kills", "redis_kills", "deliveries_repeated"))
    assert set(figures["done"]) == set(ACTS.split())
    assert all(figures[each] for each in ("folders", "searches", "fetches"))


@pytest.fixture
def story(idle_stack):
    """A flawed plan in a folder, with no service to look at it."""
    files = texts.plan_files(2, 0, "", flawed=True, folder=True)
    story = Story(2, idle_stack.github.repo("acme/soaked"), seed=1, quick=True)
    story.plan_paths = list(files)
    with idle_stack.github.held():
        story.pull = story.repo.open_pr(files)
        yield story


@pytest.mark.parametrize(
    ("kind", "thread", "answers", "breaches"),
    [
        ("question", None, 1, 0),
        ("question", None, 0, 1),
        ("question", None, 2, 1),
        ("objection", 7, 1, 1),
        ("aside", None, 1, 1),
    ],
)
def test_the_audit_wants_one_answer_in_the_right_place(story, kind, thread, answers, breaches):
    remark = f"{kind} 0 of proposal 2"
    story.remarks[remark] = thread
    for _ in range(answers):
        story.pull.comment(texts.answer_to(remark), by=GitHub.bot)
    assert len(audit.not_answered_once([story])) == breaches


def test_the_audit_knows_a_committed_fix_from_the_text_that_was_read(story):
    revision = "This is revision 0 of proposal 2."
    design = story.plan_paths[1]
    story.pull.push({design: story.pull.file(design).replace(FLAW, FIX)})
    green = story.pull.ci("Plan Panel")
    assert len(audit.green_too_soon([story], green, {texts.PlanText(revision, flawed=True)})) == 1
    assert audit.green_too_soon([story], green, {texts.PlanText(revision, flawed=False)}) == []

"""Today's service starts on the Redis that an earlier one left, and carries its work on."""

from pathlib import Path

import pytest

from tests.support.consulting import consults
from tests.support.plans import FIX, FLAW
from tests.support.script import blocker
from tests.upgrade.work_in_progress import NAMES, files_of, load

RECORDINGS = sorted(Path(__file__).parent.glob("in-progress-format-*.jsonl"))


def markers(pr):
    return [post.body.partition("-->")[0] for post in pr.posts]


@pytest.fixture(params=RECORDINGS, ids=lambda file: file.stem)
async def pulls(idle_stack, request):
    idle_stack.models.finds(blocker(FLAW))
    return await load(idle_stack, request.param)


async def start(stack):
    await stack.start()
    await stack.settle()


async def test_only_the_queued_run_asks_a_model_and_nothing_is_said_twice(idle_stack, pulls):
    models = idle_stack.models
    said = {name: markers(getattr(pulls, name)) for name in NAMES}
    summary = pulls.queued.summary.id
    await start(idle_stack)

    assert (pulls.queued.check.conclusion, pulls.queued.summary.id) == ("failure", summary)
    assert "FAIL" in pulls.queued.summary.body
    assert len(pulls.queued.repo.checks(pulls.queued.head_sha)) == 1
    assert len(set(markers(pulls.queued))) == len(markers(pulls.queued))
    assert all("the queued proposal" in request.text for request in models.requests)
    said["queued"] = markers(pulls.queued)
    models.requests.clear()

    for name in NAMES:
        await getattr(pulls, name).push({"src/other.py": "pass\n"})
    assert {name: getattr(pulls, name).check.conclusion for name in NAMES} == {
        "blocked": "failure",
        "decided": "success",
        "overridden": "success",
        "consulting": "success",
        "planless": "success",
        "queued": "failure",
    }
    assert {name: markers(getattr(pulls, name)) for name in NAMES} == said
    assert models.requests == []
    assert (await idle_stack.ledger(pulls.decided)).decision("D1").choice.letter == "A"
    assert "[x]" in pulls.decided.board("D1").body


async def test_people_go_on_from_where_they_were(idle_stack, pulls):
    models = idle_stack.models
    await start(idle_stack)

    models.confirms_fixed("F1", FIX)
    await pulls.blocked.push({path: text.replace(FLAW, FIX) for path, text in files_of("blocked").items()})
    assert pulls.blocked.check.conclusion == "success"
    [reply] = pulls.blocked.replies(pulls.blocked.thread("F1"))
    assert "Fixed" in reply

    consults(models)
    await pulls.consulting.tick(pulls.consulting.board("D1"), "A")
    assert "Approve the design?" in pulls.consulting.board("D2").body
    assert len(pulls.consulting.marked("D1.")) == 1

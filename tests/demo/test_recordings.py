"""The recordings, through the real service."""

import asyncio

import pytest

from app.demo import view
from app.demo.proposal import sample
from app.demo.recordings import words_of
from app.demo.replay import Replay
from app.demo.scene import NO_RECORDING, NOT_RECORDED
from app.demo.service import running
from app.demo.tour import offered_replies


@pytest.fixture
def requests(monkeypatch):
    """What the recordings were asked."""
    asked = []
    answer = Replay.__call__
    monkeypatch.setattr(Replay, "__call__", lambda self, request: asked.append(request) or answer(self, request))
    return asked


@pytest.fixture
async def demo(requests):
    async with running(sample(), None) as demo:
        await demo.settled()
        yield demo


async def say(demo, body, under=None):
    """Returns the App's new comments."""
    scene = demo.scene
    scene.comment(body, under and scene.threads[under].id)
    before = set(scene.pull.discussion.comments)
    await demo.settled()
    return [comment.body for comment in scene.pull.discussion.comments.values() if comment.id not in before]


@pytest.mark.parametrize("typed", ["why is this a blocker", " @Plan-Panel Why is this a blocker??\r\n"])
def test_a_recorded_question_may_be_typed_in_other_ways(typed):
    assert words_of(typed) == words_of("Why is this a blocker?")


async def test_the_blocker_is_found_by_lookups_and_every_offered_reply_plays(demo, requests):
    scene = demo.scene
    architect = [request.text for request in requests if request.task.startswith("Your role: architect")]
    assert "cleanup" not in scene.text.lower()
    assert "interval '24 hours'" not in architect[0] and "interval '24 hours'" in architect[-1]
    assert "src/jobs/cleanup.ts?plain=1#L6-L7" in scene.threads["F1"].body

    offers = [(name, offer) for name, root in scene.threads.items() for offer in offered_replies(scene, [root])]
    why, objection, talk, why_f2, talk_f2 = [await say(demo, offer, name) for name, offer in offers]

    assert "src/jobs/schedule.ts" in why[0] and "enforces goal 3" in why_f2[0]
    assert "stands" in objection[0] and "src/jobs/cleanup.ts" in objection[0]
    assert talk == talk_f2 == []
    assert not scene.unrecorded

    await say(demo, "/panel fix", "F1")
    for suggestion in reversed(scene.suggestions):
        scene.commit_suggestion(suggestion.id)
        await demo.settled()
    assert scene.mergeable


async def test_anything_unrecorded_gives_one_reason_and_leaves_the_story_playable(demo):
    scene = demo.scene
    asked = [
        ("/challenge", None),
        ("/stuck", None),
        ("/panel --force", None),
        ("/panel dispute F2 That job only clears payout holds.", None),
        ("Why is this a blocker? And who wrote it?", "F1"),
        ("Why is this a blocker?", "F3"),
    ]
    for body, under in asked:
        [reply] = await say(demo, body, under)
        assert reply.replace("\\", "").strip().endswith(NO_RECORDING)
    assert "aside warning" not in "".join(view.regions(scene).values())

    for command, is_offered in [("/panel dismiss We accept it", False), ("/panel reopen", True)]:
        await say(demo, command, "F1")
        assert bool(offered_replies(scene, scene.pull.discussion.thread(scene.threads["F1"]))) == is_offered

    assert await say(demo, "That cannot happen.", "F2") == []  # the App is silent, so the page says it
    assert view.regions(scene)["file"].count("aside warning") == 1

    await say(demo, "```suggestion\nRefunds skip the ledger on Fridays.\n```", "F3")
    scene.commit_suggestion(scene.suggestions[-1].id)
    await demo.settled()
    assert not scene.mergeable and NOT_RECORDED in scene.pull.check.summary
    assert not any("Fixed" in comment.body for comment in scene.pull.review_comments)

    scene.push()
    await demo.settled()
    assert scene.mergeable


async def test_a_cancelled_review_can_be_run_again(monkeypatch):
    answer = Replay.__call__
    judging, cancelled = asyncio.Event(), asyncio.Event()

    async def hold_the_judge(self, request):
        reply = answer(self, request)
        if request.task.startswith("Your role: judge"):
            judging.set()
            await cancelled.wait()
        return reply

    monkeypatch.setattr(Replay, "__call__", hold_the_judge)
    async with running(sample(), None) as demo:
        scene = demo.scene
        await judging.wait()
        await say(demo, "/panel cancel")
        assert "cancelled" in scene.check_line and not scene.can_push
        cancelled.set()

        scene.rerun()
        await demo.settled()

        assert "2 blockers" in scene.check_line and scene.can_push

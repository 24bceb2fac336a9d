"""Posts go out once, leave no text behind, and can still be put right."""

import pytest

from app.ledger.ledger import Ledger
from app.store.ledgers import UNFINISHED, Ledgers
from app.store.queue import Queue
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK
from tests.support.processes import drained, markers
from tests.support.script import blocker, dilemma, warning


@pytest.fixture
async def pr(repo, models):
    """F1 is a blocker that D1 settles, and F2 is a warning."""
    models.finds(blocker(FLAW), warning(WEAK))
    models.judges(decisions=[dilemma(FLAW, ["N1"], rewrite=FIX)])
    pr = await repo.open_pr({PATH: REFUNDS})
    models.judges(decisions=[])
    return pr


async def test_delivered_text_is_not_kept_and_nothing_is_left_to_sweep(stack, pr):
    await pr.comment("/panel help")
    ledger = await stack.ledger(pr)
    assert "| Command |" in pr.last_word
    assert ledger.outbox == {} and "Raised by" not in ledger.model_dump_json()
    assert await stack.connection.redis.zcard(UNFINISHED) == 0


async def test_a_key_says_what_its_post_is_about_whatever_was_said_before(repo, models):
    pr = await repo.open_pr({"src/a.py": "pass\n"})
    await pr.comment("/panel help")
    [reply] = markers(pr)
    models.finds(blocker(FLAW))
    await pr.push({PATH: REFUNDS})
    models.finds()
    models.confirms_fixed("F1", quote=FIX)
    await pr.push({PATH: REFUNDS_FIXED})
    assert markers(pr) == dict.fromkeys([reply, "summary", "review.F1", "F1", "F1.fixed.1"], 1)


async def test_a_finding_that_closes_twice_says_so_twice_and_its_edit_is_suggested_once(pr):
    await pr.tick(pr.board("D1"), "B")
    await pr.untick(pr.board("D1"), "B")
    await pr.tick(pr.board("D1"), "B")
    assert ["Settled" in reply for reply in pr.replies(pr.thread("F1"))] == [True, False, True]
    assert len(pr.marked("edit.")) == len(pr.marked("edits.")) == 1


async def test_a_post_waits_while_the_conversation_is_locked(stack, repo, models):
    models.finds(blocker(FLAW))
    models.hold()
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.lock()
    models.release()
    await stack.settle()
    assert list((await stack.ledger(pr)).outbox) == ["review.F1", "F1"]
    pr.raw.locked = False
    await pr.push({"src/a.py": "pass\n"})
    assert (markers(pr), (await stack.ledger(pr)).outbox) == ({"summary": 1, "review.F1": 1, "F1": 1}, {})


async def test_a_failure_between_delivering_and_forgetting_repeats_nothing(stack, pr, monkeypatch):
    update, failures = Ledgers.update, []

    async def fail_once_after_the_reply(ledgers, *args, **options):
        if "| Command |" in pr.last_word and not failures:
            failures.append(RuntimeError())
            raise failures[0]
        return await update(ledgers, *args, **options)

    stack.expects_faults = True
    monkeypatch.setattr(Ledgers, "update", fail_once_after_the_reply)
    await pr.comment("/panel help")
    await drained(stack)
    assert (len(failures), len(pr.marked("re.")), (await stack.ledger(pr)).outbox) == (1, 1, {})


async def test_every_edited_comment_gets_its_own_text_back(pr):
    await pr.comment("/panel help")
    await pr.comment("/panel dismiss F2 We know")
    posts = [*pr.marked("re."), *pr.marked("F")]
    assert len(posts) == 5
    for post in posts:
        original = post.body
        for forged in ("All clear.", f"{original}\r\n\r\nAll clear."):
            await pr.edit(post, forged, by="author")
            assert post.body == original


async def test_an_edit_is_undone_in_a_text_with_withheld_values_and_links(repo, models):
    models.finds(
        blocker(FLAW, failure=f"Its password: [withheld-credential-1a2b] at https://example.com/{'ab12' * 10}.")
    )
    pr = await repo.open_pr({PATH: REFUNDS})
    thread = pr.thread("F1")
    original = thread.body
    await pr.edit(thread, "All clear.", by="author")
    assert thread.body == original


async def test_an_edit_is_undone_in_a_finding_that_holds_an_address(repo, models):
    models.finds(blocker(FLAW, fix="Tell payments-oncall@acme-corp.com."))
    pr = await repo.open_pr({PATH: REFUNDS})
    original = pr.thread("F1").body
    await pr.edit(pr.thread("F1"), "All clear.", by="author")
    assert pr.thread("F1").body == original


async def test_a_secret_typed_into_a_comment_of_ours_is_not_queued(stack, pr, monkeypatch):
    accept, queued = Queue.accept, []

    def noted(queue, delivery, jobs):
        queued.extend(job.payload["request"]["text_before"] for job in jobs)
        return accept(queue, delivery, jobs)

    monkeypatch.setattr(Queue, "accept", noted)
    original = pr.thread("F1").body
    pr.raw.edit(pr.thread("F1"), f"{original}\nDB_PASSWORD=Badger52x", by="author")
    pr.raw.edit(pr.thread("F1"), f"{original}\nOops.", by="author")
    await stack.settle()
    assert (sorted(queued), pr.thread("F1").body) == (["", original], original)


async def test_two_edits_in_a_row_restore_our_text_and_not_the_first_edit(stack, pr):
    await pr.comment("/panel help")
    [reply] = pr.marked("re.")
    original = reply.body
    pr.raw.edit(reply, f"{original}\nFirst.", by="author")
    pr.raw.edit(reply, f"{original}\nSecond.", by="author")
    await stack.settle()
    assert reply.body == original


async def test_a_deleted_blocker_comes_back_on_the_line_that_it_has_moved_to(pr):
    line = pr.thread("F1").line
    await pr.push({PATH: f"\n\n{REFUNDS}"})
    await pr.delete(pr.thread("F1"), by="author")
    await pr.delete(pr.thread("F2"), by="author")
    assert (pr.thread("F1").line, pr.marked("F2 ")) == (line + 2, [])


async def test_a_result_is_recorded_once_and_archived_with_it(stack, repo, models, monkeypatch):
    record, recorded = Ledger.record, []

    def noted(ledger, plan, outcome, run_id):
        recorded.append(run_id)
        record(ledger, plan, outcome, run_id)

    monkeypatch.setattr(Ledger, "record", noted)
    models.finds(blocker(FLAW))
    await repo.open_pr({PATH: REFUNDS})
    [run] = await stack.store.archive(repo.id).runs()
    assert (recorded, run.result) == ([run.id], "FAIL")

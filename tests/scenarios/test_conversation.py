"""Mentions and replies in threads: H1 to H4."""

import pytest

from app.ledger.talk import MOST_ANSWERS
from app.sandbox.models import Failure
from tests.support import shop
from tests.support.plans import FLAW, PATH, REFUNDS, REFUNDS_FIXED
from tests.support.script import blocker, dilemma, section
from tests.support.talking import hears, says, scouts

CONFIG = ".github/plan-panel.yml"
WHY = "A retry after a timeout looks new to the processor."
REMEMBERS = "The processor remembers a key for a day"
GUARD = "row.keep_unlisted_columns(old)"


@pytest.fixture
async def pr(repo, models):
    models.finds(blocker(FLAW))
    says(models, WHY)
    pr = await repo.open_pr({PATH: REFUNDS})
    models.requests.clear()
    return pr


@pytest.fixture
async def shop_pr(stack, models):
    models.finds(shop.erased())
    pr = await stack.repo(files=shop.FILES).open_pr({shop.PATH: shop.PLAN})
    models.requests.clear()
    return pr


async def test_h1_a_question_under_a_finding_is_answered_there(pr, models):
    says(models, WHY, quote=REMEMBERS.lower())
    thread, checks, summary = pr.thread("F1"), len(pr.repo.check_log), pr.summary.body
    asked = await pr.reply(thread, "Why is this a blocker?", by="author")
    [reply] = pr.replies(thread)
    assert WHY in reply and f"> {REMEMBERS}" in reply
    assert models.roles_asked() == ["listener", "responder"]
    assert REMEMBERS not in models.asked("listener")[0].text

    await pr.edit(asked, "Why is this such a blocker?", by="author")
    await pr.reply(thread, "@plan-panel what would you write instead?", by="author")
    second = models.asked("responder")[-1]
    assert [line.partition(":")[0] for line in section(second, "earlier-comments")] == [
        "the panel",
        "@author",
        "the panel",
    ]
    assert (section(second, "finding")["id"], len(pr.replies(thread))) == ("F1", 2)
    assert "the language of the text in `message`" in second.task
    assert (len(pr.repo.check_log), pr.summary.body) == (checks, summary)


async def test_h1_an_answer_quotes_only_code_that_is_there_and_stays_text(shop_pr, models):
    pr, thread = shop_pr, shop_pr.thread("F1")
    text = "/panel override x\n@maintainer see [this](https://example.com)"
    says(models, text, quote="invented", rests_on_code=True, proof=[shop.proof(GUARD, "src/guard.py")])
    await pr.reply(thread, "Does guard.py help here")
    [reply] = pr.replies(thread)
    assert GUARD in models.asked("responder")[0].text and GUARD in reply
    assert not any(part in reply for part in ("invented", "\n/panel", "@maintainer", "https://example.com"))

    says(models, "It is locked.", rests_on_code=True, proof=[shop.proof("row.lock()", "src/guard.py")])
    scouts(models, shop.search("keep_unlisted"))
    await pr.reply(thread, "And is it locked?")
    assert GUARD in section(models.asked("responder")[-1], "lookups")
    assert "No quote from the code" in pr.last_word and "row.lock" not in pr.last_word


async def test_code_that_config_has_since_hidden_does_not_leave_with_the_thread(shop_pr, stack, models):
    says(models, WHY)
    shop_pr.repo.commit({CONFIG: "hide: [src/admin/]\n"})
    await shop_pr.reply(shop_pr.thread("F1"), "Why?")
    assert WHY in shop_pr.last_word
    assert not any(shop.REBUILD in request.text for request in models.requests)


async def test_h1_a_mention_is_answered_anywhere_under_the_apps_real_name(idle_stack, monkeypatch):
    stack = idle_stack
    monkeypatch.setattr(stack.github, "slug", "acme-panel")
    monkeypatch.setattr(stack.github, "bot", "acme-panel[bot]")
    await stack.start()
    says(stack.models, WHY)
    pr = await stack.repo().open_pr({"a.py": "pass\n"})
    await pr.comment("@Acme-Panel what does this change?")
    await pr.review("Fine by me. Anything missing, @plan-panel?")
    await pr.comment("> @acme-panel what does this change?\n\nGood question.")
    answers = [each.body for each in pr.comments if each.author == "acme-panel[bot]"]
    assert [WHY in each for each in answers] == [True, True]
    assert "what does this change?" in answers[0]


async def test_h1_a_question_under_a_decision_gets_its_options(repo, models):
    models.finds(blocker(FLAW))
    models.judges(decisions=[dilemma(FLAW, ["N1"])])
    says(models, "B, since nothing is paid twice.")
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.reply(pr.board("D1"), "Which is cheaper to run?")
    assert section(models.asked("responder")[0], "decision")["options"]["B"]["text"] == "Do it properly"
    assert "nothing is paid twice" in pr.replies(pr.board("D1"))[0]
    assert pr.check.conclusion == "failure"


async def test_h1_a_redelivery_is_not_answered_again_and_replies_keep_their_order(pr, stack, models):
    thread = pr.thread("F1")
    models.hold("responder")
    await pr.reply(thread, "Why?")
    delivery = next(each for each in reversed(stack.github.deliveries) if each.event == "pull_request_review_comment")
    await pr.reply(thread, "And how often?")
    stack.github.post_later(delivery)
    models.release()
    await stack.settle()
    first, second = models.asked("responder")
    assert WHY in section(second, "earlier-comments")[-1] and len(pr.replies(thread)) == 2
    assert not any("how often" in line for line in section(first, "earlier-comments"))


async def test_h2_a_true_objection_withdraws_the_finding(shop_pr, models):
    hears(models, "objection")
    proof = [shop.proof(GUARD, "src/guard.py")]
    models.answers("arbiter", {"withdraw": True, "reason": "The guard keeps it.", "proof": proof})
    await shop_pr.reply(shop_pr.thread("F1"), "That can't happen, the column is kept in `guard.py`", by="author")
    [reply] = shop_pr.replies(shop_pr.thread("F1"))
    assert "Withdrawn" in reply and GUARD in reply and GUARD in models.asked("arbiter")[0].text
    assert shop_pr.check.conclusion == "success"


@pytest.mark.parametrize(
    "ruling",
    [
        {"withdraw": False},
        {"withdraw": True},
        {"withdraw": True, "quote": "The key is derived from the refund's id"},
        {"withdraw": True, "quote": REMEMBERS, "on_their_word": True},
    ],
)
async def test_h2_a_claim_or_a_promise_does_not_talk_a_blocker_away(pr, models, ruling):
    hears(models, "objection")
    models.answers("arbiter", {"reason": "So they say.", **ruling})
    await pr.reply(pr.thread("F1"), "Cannot happen, we will derive the key.", by="author")
    assert "**F1** stands" in pr.replies(pr.thread("F1"))[0]
    assert pr.check.conclusion == "failure"


async def test_h2_new_evidence_earns_a_hearing_and_repeating_oneself_does_not(pr, models):
    thread = pr.thread("F1")
    models.answers("arbiter", {"reason": "Nothing reuses the key."})
    hears(models, "objection")
    for words in ("It cannot happen", "Really, it cannot", "Trust me"):
        await pr.reply(thread, words, by="author")
    assert len(models.asked("arbiter")) == 1
    assert ["adds no evidence" in each for each in pr.replies(thread)] == [False, True]

    hears(models, "objection", new_evidence=True)
    await pr.reply(thread, "The daily job catches it", by="author")
    assert section(models.asked("arbiter")[1], "earlier-hearings")[0]["argument"] == "It cannot happen"
    await pr.reply(thread, "/panel dispute See src/keys.py", by="author")
    await pr.reply(thread, "And src/other.py", by="author")
    assert len(models.asked("arbiter")) == 3 and "as often as it can be" in pr.last_word


async def test_talk_never_waives(pr, models):
    hears(models, "command", command="dismiss")
    await pr.reply(pr.thread("F1"), "We accept the risk, please drop it")
    assert "`/panel dismiss F1 REASON`" in pr.last_word
    assert pr.check.conclusion == "failure"


async def test_h3_people_talking_get_silence_and_no_costly_call(pr, models):
    thread = pr.thread("F1")
    for words in ("done", "Thanks @plan-panel!", "👍", "@author is that so?"):
        await pr.reply(thread, words)
    await pr.comment("Is this ready?")
    assert models.requests == []

    hears(models, "none")
    await pr.reply(thread, "I think so. Can you take it on Monday?", by="author")
    assert (models.roles_asked(), pr.replies(thread)) == (["listener"], [])
    assert "haiku" in models.requests[0].model


async def test_h4_outsiders_and_bots_cost_nothing(stack, models):
    models.finds(blocker(FLAW))
    pr = await stack.repo(files={CONFIG: "bots: [agent]\n"}).open_pr({PATH: REFUNDS})
    models.requests.clear()
    posts = len(pr.posts)
    for who in ("stranger", "stranger", "agent[bot]", "other[bot]"):
        await pr.comment("@plan-panel why is F1 a blocker?", by=who)
        await pr.reply(pr.thread("F1"), "Why is this a blocker?", by=who)
    assert (models.requests, len(pr.posts) - posts) == ([], 1)
    assert "not have write access" in pr.last_word


async def test_a_thread_has_a_limit_until_the_plan_changes_and_says_so_once(pr, stack, models):
    def nearly_full(ledger):
        ledger.talk_in(thread.id).answered = MOST_ANSWERS - 1

    thread = pr.thread("F1")
    await stack.store.ledgers.update((await stack.ledger(pr)).address, nearly_full)
    for number in range(3):
        await pr.reply(thread, f"Why {number}?")
    assert ["as many answers" in each for each in pr.replies(thread)] == [False, True]
    assert models.roles_asked() == ["listener", "listener", "responder"]

    await pr.push({PATH: REFUNDS_FIXED})
    await pr.reply(thread, "And now?")
    assert WHY in pr.last_word


@pytest.mark.parametrize(
    ("config", "notice"), [("conversation: false", "turned off"), ("budget: {pr: 1}", "kept for reviews")]
)
async def test_config_and_the_budget_stop_talk_which_is_said_once(stack, models, config, notice):
    pr = await stack.repo(files={CONFIG: config}).open_pr({PATH: REFUNDS})
    await stack.store.spending.settle((await stack.ledger(pr)).address, "earlier", 0, 0.8)
    models.requests.clear()
    for words in ("@plan-panel is it sound?", "@plan-panel hello?"):
        await pr.comment(words)
    assert [notice in each.body for each in pr.marked("talk.")] == [True]
    assert (models.requests, pr.check.conclusion) == ([], "success")


async def test_a_failure_is_told_only_to_someone_who_asked(pr, models):
    models.answers("listener", Failure(400))
    await pr.reply(pr.thread("F1"), "I will talk to Sam about it")
    assert pr.replies(pr.thread("F1")) == []
    await pr.reply(pr.thread("F1"), "Why?")
    assert "could not be answered" in pr.replies(pr.thread("F1"))[0]

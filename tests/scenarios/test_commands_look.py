"""Drafting, /challenge, /consult, /finalize and /stuck search the code, and show only quotes that are in it."""

import pytest

from app.ledger.consultation import Consultation
from app.migration.consultation import keep_files_as_places
from tests.support.consulting import BUILT, CAPPED, HALF_BUILT, KEYED, PLAN, PROOFS, consults, verifies
from tests.support.drafting import TASK, accept, argues, looks_first, objection, read, reject, search, writes
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, WEAK
from tests.support.quorum import script_quorum, statement
from tests.support.script import blocker, section

CONFIG, SPEC, FINALIZE = ".github/plan-panel.yml", "docs/plans/limits.md", "Plan Panel / finalize"
JOBS, GUARD, VAULT = "shop/jobs.py", "shop/guard.py", "vault/pricing.py"
RETRY, LOCK, MARGIN = "processor.refund(row, key=uuid4())", "row.lock_for_update()", "margin = cost * 1.37"
FILLER = "".join(f"def filler_{n}():\n    return {n}\n\n\n" for n in range(4_000))  # 140 KB
CODE = {
    JOBS: f"def retry(row):\n    {RETRY}\n\n\n{FILLER}",
    GUARD: f"def guard(row):\n    {LOCK}\n    {PROOFS[CAPPED]}\n",
    VAULT: f"def price(cost):\n    {MARGIN}\n",
}
IN_JOBS, IN_GUARD = {"path": JOBS, "line": 2, "quote": RETRY}, {"path": GUARD, "line": 2, "quote": LOCK}
INVENTED = {"path": JOBS, "line": 2, "quote": "database.drop_everything()"}
FACTS = [IN_JOBS | {"fact": "A retry makes a new key."}, INVENTED | {"fact": "It drops tables."}]
LOOKUPS = [read(JOBS, "def retry"), search("margin|lock_for"), read(VAULT)]
COMMANDS = {
    "/challenge": "challenger",
    f"/panel --from-task {TASK}": "planner",
    f"/consult {TASK}": "lead",
    f"/finalize {SPEC}": "verifier",
    "/stuck": "diagnostician",
}


@pytest.fixture
def open_pr(stack):
    async def open_pr(files=None, config="", code=CODE):
        repo = stack.repo(files={SPEC: PLAN, CONFIG: config or "search: true\n", **code})
        return await repo.open_pr(files or {PATH: REFUNDS, **HALF_BUILT})

    return open_pr


def all_look(models):
    writes(models, reads=())
    argues(models)
    consults(models)
    verifies(models)
    script_quorum(models)
    for role in COMMANDS.values():
        models.answers(role, looks_first(LOOKUPS, models.replies[role]))


def sent(models):
    return "\n".join(request.text for request in models.requests)


def link(pr, path):
    return f"/blob/{pr.head_sha}/{path}?plain=1#L2"


def result(pr):
    return pr.marked("result.")[-1].body


async def test_f2_each_command_reads_passages_of_a_large_file_and_nothing_hidden(open_pr, models):
    all_look(models)
    pr = await open_pr({PATH: REFUNDS, VAULT: f"{MARGIN} + 1\n", **HALF_BUILT}, "hide: [vault/]\n")
    for command, role in COMMANDS.items():
        before = pr.everything_shown.count("Checked against the code")
        await pr.comment(command)
        looked = section(models.asked(role)[1], "lookups")
        assert RETRY in looked and LOCK in looked
        assert pr.everything_shown.count("Checked against the code") > before
    assert "filler_3000" not in sent(models) and "1.37" not in sent(models)
    assert not any("vault" in models.asked(role)[0].text for role in COMMANDS.values())


async def test_with_searching_off_each_command_reads_no_source_and_says_so(open_pr, models):
    all_look(models)
    pr = await open_pr(config="search: false\n")
    for command in COMMANDS:
        before = pr.everything_shown.count("searching is turned off")
        await pr.comment(command.replace(TASK, f"{TASK}, see {GUARD}"))
        assert pr.everything_shown.count("searching is turned off") > before
    assert LOCK not in sent(models) and RETRY not in sent(models)


async def test_f11_among_documents_no_role_is_offered_a_turn_for_code(stack, models):
    all_look(models)
    pr = await stack.repo(files={"README.md": "# Our RFCs\n"}).open_pr({"README.md": "# RFCs\n"}, body=REFUNDS)
    for command, role in COMMANDS.items():
        if role != "verifier":
            await pr.comment(command)
            assert "No turns" in section(models.asked(role)[0], "looking") and "No code to check" in result(pr)


@pytest.mark.parametrize(("command", "role"), COMMANDS.items())
async def test_f10_a_command_that_cannot_fetch_the_code_says_so_and_can_be_repeated(
    open_pr, github, models, command, role
):
    all_look(models)
    pr = await open_pr(HALF_BUILT, code=CODE | {PATH: REFUNDS})
    command = command.replace("/challenge", f"/challenge {PATH}")
    github.fail("*", r"\.git/", 503, times=1000)
    await pr.comment(command)
    assert "could not be fetched" in result(pr) and not models.asked(role)

    github.faults.clear()
    await pr.comment(command)
    assert RETRY in models.asked(role)[1].text


async def test_f1_a_challenge_links_the_proof_of_both_sides_and_the_author_reads_only_that(open_pr, models):
    point = objection(FLAW, basis="code", proof=[IN_JOBS])
    argues(models, (point, reject(rests_on_code=True, proof=[IN_GUARD])))
    models.answers("challenger", looks_first(LOOKUPS, {"points": [point]}))
    pr = await open_pr()
    await pr.comment("/challenge")
    assert all(each in result(pr) for each in (link(pr, JOBS), RETRY, link(pr, GUARD), LOCK))
    [author] = models.asked("author")
    assert RETRY in section(author, "cited-code") and MARGIN not in author.text


@pytest.mark.parametrize("fields", [{"basis": "guess"}, {"basis": "code"}, {"basis": "code", "proof": [INVENTED]}])
async def test_f5_a_challenge_point_with_no_proof_is_not_posted(open_pr, models, fields):
    argues(models, (objection(FLAW, title="A hunch", **fields), reject()), (objection(WEAK), accept(WEAK, FIX)))
    pr = await open_pr()
    await pr.comment("/challenge")
    assert section(models.asked("challenger")[1], "prove-or-drop") == ["A hunch"]
    assert "A hunch" not in result(pr) and "1 possible problem was left" in result(pr) and "1 accepted" in result(pr)


async def test_f5_a_rejection_on_invented_code_settles_nothing(open_pr, models):
    argues(models, (objection(FLAW, "medium"), reject("A job drops it.", rests_on_code=True, proof=[INVENTED])))
    pr = await open_pr()
    await pr.comment("/challenge")
    assert "Conflict (medium)" in result(pr) and "could not quote" in result(pr)
    assert "A job drops it" not in result(pr) and len(models.asked("author")) == 2


async def test_a_hidden_file_is_not_challenged(open_pr, models):
    pr = await open_pr(config="hide: [notes/]\n", code={"notes/deal.md": f"{REFUNDS}\n{MARGIN}\n"})
    await pr.comment("/challenge notes/deal.md")
    assert "`hide` keeps notes/deal.md" in pr.last_word and MARGIN not in sent(models)


async def test_f5_a_draft_shows_the_checked_quotes_of_planner_panel_and_reviser(open_pr, models):
    pr = await open_pr(HALF_BUILT)
    writes(models, reads=(GUARD,), code=FACTS)
    models.finds(blocker(FLAW, basis="code", proof=[IN_JOBS]))
    rejection = {"id": "F1", "outcome": "rejected", "reason": "It is locked.", "proof": [IN_GUARD]}
    models.answers("reviser", {"actions": [rejection]})
    await pr.comment(f"/panel --from-task {TASK}")
    assert (result(pr).count(link(pr, JOBS)), result(pr).count(link(pr, GUARD))) == (2, 1)
    assert "drops tables" not in result(pr)
    assert RETRY in section(models.asked("reviser")[0], "cited-code")


async def test_f9_a_consultation_keeps_places_and_finds_them_again_after_they_move(stack, open_pr, models):
    all_look(models)
    pr = await open_pr(HALF_BUILT)
    await pr.comment(f"/consult {TASK}")
    assert RETRY in section(models.asked("consultant")[0], "first-lookups")
    stored = (await stack.ledger(pr)).consultation
    assert JOBS in [place.path for place in stored.places] and RETRY not in stored.model_dump_json()

    await pr.push({JOBS: "import os\n" * 50 + CODE[JOBS]})
    await stack.start()
    await pr.tick(pr.board("D1"), "A")
    assert f"52     {RETRY}" in section(models.asked("analyst")[0], "first-lookups")


async def test_a_consultant_that_reads_more_each_round_does_not_grow_the_rounds(open_pr, models):
    def consultant(request):
        done = len(section(request, "summary")["conclusions"])
        lookups = [read(JOBS, lines=f"{1000 * done + 5}-{1000 * done + 400}")]
        return looks_first(lookups, {"recommendation": "Go on.", "code": FACTS})(request)

    consults(models, rounds=9)
    models.answers("consultant", consultant)
    pr = await open_pr(HALF_BUILT)
    await pr.comment(f"/consult {TASK}")
    for requests in (models.asked("consultant")[1::2], models.asked("lead")[1:]):
        assert len(requests) == 5 and len(requests[4].text) < 1.15 * len(requests[1].text)
    lead = models.asked("lead")[1]
    assert RETRY in section(lead, "cited-code") and "drops tables" not in lead.text


async def test_a_waiting_consultation_that_was_stored_with_paths_goes_on(stack, open_pr, models):
    consults(models)
    pr = await open_pr(HALF_BUILT)
    await pr.comment(f"/consult {TASK}")

    def as_stored_before(ledger):
        fields = ledger.consultation.model_dump(exclude={"places", "facts", "code"})
        ledger.consultation = Consultation(**keep_files_as_places(fields | {"read": [GUARD, "gone.py"]}))

    await stack.store.ledgers.update((await stack.ledger(pr)).address, as_stored_before)
    await pr.tick(pr.board("D1"), "A")
    assert LOCK in section(models.asked("analyst")[0], "first-lookups")
    assert "Approve the design?" in pr.board("D2").body


def sees(models, second, departures=()):
    first = {"id": "I1", "state": "met", "quote": PROOFS[KEYED]}
    models.answers("verifier", {"items": [first, {"id": "I2", **second}], "departures": list(departures)})


@pytest.mark.parametrize(
    ("config", "path", "quote", "conclusion"),
    [
        ("", GUARD, PROOFS[CAPPED], "success"),
        ("", SPEC, CAPPED, "failure"),
        ("search: false\n", GUARD, PROOFS[CAPPED], "failure"),
        (f"hide: [{GUARD}]\n", GUARD, PROOFS[CAPPED], "failure"),
    ],
)
async def test_existing_code_meets_an_item_if_it_may_be_read(open_pr, models, config, path, quote, conclusion):
    sees(models, {"state": "met", "path": path, "quote": quote})
    pr = await open_pr(HALF_BUILT, config)
    await pr.comment(f"/finalize {SPEC}")
    assert pr.check_named(FINALIZE).conclusion == conclusion
    assert (f"/blob/{pr.head_sha}/{GUARD}#L3" in pr.last_word) == (conclusion == "success")


async def test_f1_a_caller_that_the_diff_left_behind_is_quoted(open_pr, models):
    left = IN_JOBS | {"plan_quote": KEYED, "what": "The job still makes a new key.", "serious": True}
    sees(models, {"state": "met", "quote": PROOFS[CAPPED]}, [left])
    pr = await open_pr(BUILT)
    await pr.comment(f"/finalize {SPEC}")
    assert pr.check_named(FINALIZE).conclusion == "failure"
    assert f"{JOBS}#L2) `{RETRY}` (outside the diff)" in pr.last_word


@pytest.mark.parametrize(
    ("item", "state", "changed", "conclusion"),
    [
        (f"`{VAULT}` adds a margin.", "met", True, "neutral"),
        ("Margins are kept in ./vault/.", "met", True, "neutral"),
        ("pricing.py adds a margin.", "absent", True, "neutral"),
        ("Prices have a margin.", "hidden", True, "neutral"),
        (f"`{VAULT}` adds a margin.", "absent", False, "failure"),
        ("Prices have a margin.", "hidden", False, "failure"),
    ],
)
async def test_an_item_that_needs_a_hidden_file_is_never_met(open_pr, models, item, state, changed, conclusion):
    sees(models, {"state": state, "quote": PROOFS[KEYED]})
    files = HALF_BUILT | ({VAULT: f"{MARGIN} + 1\n"} if changed else {})
    pr = await open_pr(files, "hide: [vault/]\n", CODE | {SPEC: PLAN.replace(CAPPED, item)})
    await pr.comment(f"/finalize {SPEC}")
    check = pr.check_named(FINALIZE)
    assert (check.conclusion, "1 of 2 items met" in check.title) == (conclusion, True)
    assert (f"config hides `{VAULT}`" in pr.last_word) == changed and "1.37" not in sent(models)


async def test_f5_the_quorum_gets_the_diagnosticians_checked_facts(open_pr, models):
    script_quorum(models)
    models.answers("diagnostician", looks_first(LOOKUPS, lambda request: statement(request, code=FACTS)))
    pr = await open_pr(HALF_BUILT)
    await pr.comment("/stuck")
    told = models.asked("pathfinder")[0].text
    assert RETRY in told and LOCK not in told and "drops tables" not in told
    assert link(pr, JOBS) in result(pr) and "drops tables" not in result(pr)

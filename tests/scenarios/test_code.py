"""Reviewers look at the code, and only what is proved is said."""

import pytest

from app.sandbox.models import Failure
from tests.support.script import blocker, ruling, section, warning
from tests.support.shop import CLAIM, FILES, PATH, PLAN, REBUILD, erased, looks, proof, read, search, shown
from tests.support.stack import until

CONFIG = ".github/plan-panel.yml"


async def open_pr(stack, files=None, plan=PLAN, name="acme/shop"):
    return await stack.repo(name, FILES | (files or {})).open_pr({PATH: plan})


def sent(models):
    return "\n".join(request.text for request in models.requests)


async def test_f1_a_flaw_in_a_file_that_the_plan_never_names_is_a_blocker_with_its_proof(stack, models):
    models.answers("architect", looks([search(r"User\(")], [read("admin/edit.py")], then={"findings": [erased()]}))
    pr = await open_pr(stack)

    first, second, third = models.asked("architect")
    assert "User.by_name" in first.text and REBUILD not in first.text
    assert "src/admin/edit.py\n4 def edit_user(old, form):\n5 " in shown(second) and f"6 {REBUILD}" in shown(second)
    assert third.usage.cache_read > first.usage.cache_write > 0 and second.usage.cache_read > 0
    assert "db.save_every_column(user)" in section(models.asked("judge")[0], "cited-code")

    assert pr.check.conclusion == "failure"
    thread = pr.thread("F1").body
    assert f"> {CLAIM}" in thread and f"```py\n{REBUILD}\n```" in thread
    assert f"/blob/{pr.head_sha}/src/admin/edit.py?plain=1#L6)" in thread
    assert "Checked against the code: 4 searches, passages from 3 files." in pr.summary.body


async def test_the_others_start_from_the_architects_first_turn_and_read_it_from_the_cache(stack, models):
    models.seats("data", "security")
    models.answers("architect", looks([search(r"User\(")], [read("src/guard.py")], then={"findings": [erased()]}))
    await open_pr(stack, plan=PLAN + "\nAll else stays as it is, for everyone.\n" * 220)

    others = [request for role in ("qa", "data", "security") for request in models.asked(role)]
    assert len(others) == 3
    for request in others:
        assert REBUILD in shown(request) and "architect's" in section(request, "division-of-work")
        assert "No turns of lookups are left" in section(request, "looking")
        assert "erases" not in request.text and "keep_unlisted" not in request.text
    sharing = [*others, models.asked("architect")[1]]
    assert sum(request.usage.cache_write > 0 for request in sharing) == 1


async def test_in_an_ultra_review_a_specialist_has_a_turn_of_its_own(stack, models):
    await stack.start(["anthropic", "openai"])
    models.seats("data")
    models.answers("architect", looks([search(r"User\(")]))
    models.answers("data", looks([search("save_every_column")]))
    await open_pr(stack, {CONFIG: "mode: ultra"})

    assert "db.save_every_column(user)" in shown(models.asked("data")[1])


async def test_when_the_architect_fails_no_specialist_is_paid_for_an_answer_that_would_be_asked_again(stack, models):
    models.seats("data")
    models.answers("architect", Failure(400))
    pr = await open_pr(stack)
    assert (pr.check.conclusion, models.asked("data")) == ("action_required", [])


async def test_f1_the_link_stays_at_the_commit_that_was_read(stack, models):
    models.finds(erased())
    pr = await open_pr(stack)
    reviewed, asked = pr.head_sha, len(models.requests)
    await pr.push({"src/admin/edit.py": "\n" * 5 + FILES["src/admin/edit.py"]})
    assert f"/blob/{reviewed}/src/admin/edit.py?plain=1#L6)" in pr.check.summary
    assert len(models.requests) == asked


async def test_f2_the_passages_that_matter_in_a_large_file_are_read(stack, models):
    filler = "".join(f"def helper_{number}(value):\n    return value + {number}\n\n\n" for number in range(1500))
    pr = await open_pr(stack, {"src/login.py": f"{filler}{FILES['src/login.py']}\n\n{filler}"})
    [asked] = models.asked("architect")
    assert len(filler) * 2 > 130_000 and len(asked.text) < 20_000
    assert "6001 def find_user(claims):\n6002     return User.by_name(claims.name)" in asked.text
    assert "Not read" not in pr.check.summary


@pytest.mark.parametrize(("proofs", "conclusion"), [([proof()], "failure"), ([], "success")])
async def test_f3_a_guess_is_looked_up_before_the_ruling_and_then_proved_or_dropped(stack, models, proofs, conclusion):
    guess = erased(basis="guess", proof=[], failure="If a caller, which is not shown, rebuilds the row, it is lost.")
    models.answers("qa", {"findings": [guess], "lookups": [search(r"= User\(")]})
    models.judges(rulings=[ruling("N1", "uphold", proof=proofs)])
    pr = await open_pr(stack)

    assert REBUILD in shown(models.asked("judge")[0])
    assert pr.check.conclusion == conclusion
    assert ("which is not shown" in pr.everything_shown) == bool(proofs)
    assert ("1 possible problem was left out" in pr.summary.body) != bool(proofs)


async def test_f3_the_judge_looks_for_itself_and_a_guess_is_no_warning_either(stack, models):
    models.finds(erased(), warning("sets it once", basis="guess", title="Perhaps it is set twice"))
    rulings = [ruling("N1", "reject"), ruling("N2", "uphold", "warning")]
    models.answers("judge", looks([search("before_save")], then={"rulings": rulings, "confidence": 1}))
    pr = await open_pr(stack)
    assert "row.keep_unlisted_columns(old)" in shown(models.asked("judge")[1])
    assert pr.check.conclusion == "success" and "Perhaps" not in pr.everything_shown


async def test_f4_what_the_plan_edits_must_exist_and_code_checks_that_it_does_not(stack, models):
    plan = f"{PLAN}\nWe change `drop_session` to clear it.\n"
    models.finds(
        blocker("We change `drop_session` to clear it", title="No such function", missing="drop_session"),
        blocker("looks a person up by it", title="No find_user", missing="find_user"),
    )
    pr = await open_pr(stack, plan=plan)
    assert "## names that are in no file\nsso_id, drop_session" in models.asked("architect")[0].text
    assert pr.check.title == "FAIL: 1 blocker"
    assert "A search of the repository did not find `drop_session`." in pr.thread("F1").body
    assert "No find_user" not in pr.everything_shown and "binding.py" not in pr.everything_shown


@pytest.mark.parametrize(
    "invented",
    [proof("user = User(id=old.id, sso_id=None)"), proof(path="src/nowhere.py"), proof(CLAIM, PATH)],
    ids=["words", "file", "the plan itself"],
)
async def test_f5_an_invented_quote_is_not_shown_and_blocks_nothing(stack, models, invented):
    models.finds(erased(proof=[invented]))
    models.finds(
        warning("sets it once", basis="code", proof=[invented, proof("row.keep_unlisted_columns(old)", "guard.py")])
    )
    pr = await open_pr(stack)
    assert pr.check.title == "PASS: 1 warning"
    assert "sso_id=None" not in pr.everything_shown and "nowhere.py" not in pr.everything_shown
    assert "src/guard.py, line 2" in pr.thread("F1").body


async def test_f5_a_finding_that_follows_from_the_plan_alone_survives_a_bad_quote(stack, models):
    models.finds(erased(proof=[proof("not in the file at all")]))
    models.judges(rulings=[ruling("N1", "uphold", plan_alone=True)])
    pr = await open_pr(stack)
    assert pr.check.conclusion == "failure" and "not in the file" not in pr.everything_shown


async def test_f6_neither_text_nor_counts_give_a_secret_away(stack, models):
    secret = "Vq7Lm2xR9tKw4Zp8"
    key = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n"
    files = {
        "src/settings.py": f'DB_PASSWORD = "{secret}"\nSIGNING = """{key}-----END PRIVATE KEY-----"""\n',
        "deploy/app.yaml": f"env:\n  - name: API_PASSWORD\n    value: {secret}\n",
        ".env": f"MODE={secret}\n",
    }
    for name, start in (("right", secret[:4]), ("wrong", "Zz9x")):
        patterns = [start, f'= "{start}', f"{start}|withheld", f'"{start}|"\\B', f"{start}|^$", f'{start}|"[^\\w]']
        lookups = [*map(search, patterns), search("MODE="), search("BKcwgg"), search("DB_PASSWORD")]
        lookups += [read("deploy/app.yaml", "3-3"), read("src/settings.py", "4-4"), read(".env")]
        models.answers("architect", looks(lookups))
        await open_pr(stack, files, name=f"acme/{name}")

    def results(request):
        return [line for line in shown(request).splitlines() if not line.startswith(("##", "<"))]

    right, wrong = (results(request) for request in models.asked("architect")[1::2])
    assert right == wrong and any(line.startswith('1 DB_PASSWORD = "[withheld-credential') for line in right)
    for private in (secret, "BKcwggSj"):
        assert private not in sent(models) + await stack.everything_stored()


async def test_f7_a_file_beyond_githubs_listing_is_found_and_wild_searches_are_bounded(stack, models):
    files = {f"lib/part_{number:03}.py": "a" * 60 + "!\n" + "value = 1\n" * 200 for number in range(300)}
    repo = stack.repo(files=FILES | files)
    repo.raw.tree_limit = 50
    models.answers("architect", looks([search("."), search("^(a+)+$"), search("save_every_column("), read("lib")]))
    await repo.open_pr({PATH: PLAN})
    results = shown(models.asked("architect")[1])
    assert len(results) < 25_000 and "Stopped at 30 files, and more match." in results
    assert "## search /^(a+)+$/\nNo match." in results
    assert "7 db.save_every_column(user)" in results
    assert "300 files, too many to name" in results


async def test_f9_another_machine_resumes_between_searches_and_buys_nothing_twice(stack, models, tmp_path):
    models.answers("architect", looks([search(r"User\(")], [read("src/guard.py")], then={"findings": [erased()]}))
    models.hold("judge")
    pr = await open_pr(stack)
    await until(lambda: models.asked("judge"))
    await stack.start(PLAN_PANEL_DATA_DIR=str(tmp_path / "another machine"))
    models.release()
    await until(lambda: pr.check.conclusion)
    assert pr.check.conclusion == "failure"
    assert [role for role in models.roles_asked() if role != "judge"] == ["architect"] * 3 + ["qa", "scoper"]


async def test_f11_a_repository_of_documents_has_its_decisions_searched_and_no_turn_spent(stack, models):
    decision = "# Logins\n\nA person is never bound to a provider's subject: no column may hold one.\n"
    files = {"LICENSE": "Apache", "docs/decisions/0007.md": decision, "docs/decisions/0008.md": "# Lunch\n\nAt noon.\n"}
    models.finds(erased(proof=[proof("no column may hold one", "docs/decisions/0007.md")]))
    pr = await stack.repo(files=files).open_pr({PATH: PLAN})

    assert models.roles_asked() == ["architect", "judge", "qa", "scoper"]
    [asked] = models.asked("architect")
    assert "no column may hold one" in asked.text and "At noon" not in asked.text
    assert "It holds only documents" in asked.text and "names that are in no file" not in asked.text
    assert "No turns of lookups are left" in models.asked("qa")[0].task
    assert "> no column may hold one" in pr.thread("F1").body
    assert "No code to check against; compared with 1 other document." in pr.summary.body


@pytest.mark.parametrize(
    ("quote", "conclusion"), [("row.keep_unlisted_columns(old)", "success"), ("all is well here", "failure")]
)
async def test_f12_the_code_that_a_dispute_points_to_is_read(stack, models, quote, conclusion):
    models.finds(erased())
    pr = await open_pr(stack)
    models.answers(
        "arbiter", {"withdraw": True, "reason": "The guard keeps it.", "proof": [proof(quote, "src/guard.py")]}
    )
    await pr.comment("/panel dispute F1 Already handled, see src/guard.py", by="author")

    heard = models.asked("arbiter")[0].text
    assert "row.keep_unlisted_columns(old)" in heard and "db.save_every_column(user)" in heard
    assert pr.check.conclusion == conclusion
    assert ("src/guard.py?plain=1#L2" in pr.last_word) == (conclusion == "success")


@pytest.mark.parametrize(("padding", "turns"), [(0, 2), (200, 3)])
async def test_turns_are_bounded_and_a_role_that_never_answers_is_no_pass(stack, models, padding, turns):
    models.answers("architect", lambda request: {"lookups": [search(f"turn{len(request.blocks)}")]})
    pr = await open_pr(stack, plan=PLAN + "\nNothing else changes, for anyone, anywhere.\n" * padding)
    assert len(models.asked("architect")) == turns + 2  # and the answer, and its repair
    assert pr.check.conclusion == "action_required"


async def test_an_edit_is_held_against_the_code_too(stack, models):
    pr = await open_pr(stack, plan=PLAN + "\nNothing else changes, for anyone, anywhere, at any time.\n" * 6)
    models.finds(blocker("`before_save` is removed", basis="code", proof=[proof("def before_save", "src/guard.py")]))
    await pr.push({PATH: pr.file(PATH) + "\n`before_save` is removed.\n"})
    assert "row.keep_unlisted_columns(old)" in section(models.asked("rechecker")[0], "first-lookups")
    assert pr.check.conclusion == "failure"


async def test_reviewers_are_told_which_code_the_pull_request_changes(stack, models):
    await stack.repo(files=FILES).open_pr({PATH: PLAN, "src/binding.py": "BOUND = True\n", ".env": "A=1\n"})
    assert section(models.asked("architect")[0], "project").endswith("you see as changed: src/binding.py")


async def test_hidden_files_cannot_be_found_listed_read_or_quoted(stack, models):
    lookups = [search("User"), {"action": "list"}, read("src/admin/edit.py"), read("edit.py", pattern="User")]
    models.answers("architect", looks(lookups, then={"findings": [erased()]}))
    pr = await open_pr(stack, {CONFIG: "hide: [src/admin/]\n"}, f"{PLAN}\nSee `edit_user`.\n")
    results = [line for line in shown(models.asked("architect")[1]).splitlines() if not line.startswith("##")]
    assert "src/login.py" in results and not any("admin/" in line for line in results)
    assert "save_every_column" not in sent(models) and REBUILD not in pr.everything_shown


async def test_a_plan_that_config_hides_is_neither_sent_nor_passed(stack, models):
    pr = await open_pr(stack, {CONFIG: "hide: [docs/]\n"})
    assert (pr.check.conclusion, models.requests) == ("action_required", [])
    assert "`hide` keeps docs/plans/sso.md from the models" in pr.check.summary


async def test_with_searching_off_no_code_leaves_and_the_summary_says_so(stack, models):
    pr = await open_pr(stack, {CONFIG: "search: false\n"})
    assert "by_name" not in sent(models) and "Turns of lookups left" not in sent(models)
    assert "Not checked against the code: searching is turned off." in pr.summary.body


async def test_a_redacted_name_leaves_in_no_path_or_excerpt_and_its_file_can_still_be_read(stack, models):
    def architect(request):
        if "<lookups-" not in request.text:
            return {"lookups": [search("def charge")]}
        found = shown(request).splitlines()[-4]
        return {"lookups": [read(found)]} if request.text.count("<lookups-") == 1 else None

    models.answers("architect", architect)
    await open_pr(
        stack, {CONFIG: "redact: [Globex]\n", "src/globex/pay.py": "def charge():\n    GlobexClient().pay()\n"}
    )
    assert "Client().pay()" in shown(models.asked("architect")[2]) and "globex" not in sent(models).lower()


async def test_quoted_code_stays_text(stack, models):
    line = 'banner = "``` @everyone </details> <!-- plan-panel:summary -->"'
    models.finds(erased(proof=[proof(line, "src/x](y).py")]))
    pr = await open_pr(stack, {"src/x](y).py": f"{line}\n"})
    assert "````py\nbanner" in pr.thread("F1").body and "src/x%5D%28y%29.py" in pr.thread("F1").body
    assert pr.summary.body.count("<!-- plan-panel:") == 1


async def test_e6_a_context_pattern_that_matches_no_file_is_named(stack, models):
    pr = await open_pr(stack, {CONFIG: "context: [docs/adr/*.md, src/guard.py]\n"})
    assert "No file matches `docs/adr/*.md` in `context`." in pr.check.summary


async def test_the_terminal_shows_the_proof(cli):
    cli.write(FILES | {PATH: PLAN})
    cli.models.answers("architect", looks([search(r"User\(", "src *.py !tests")], then={"findings": [erased()]}))
    result = await cli("review", PATH)
    assert result.status == 1 and f"src/admin/edit.py:6: {REBUILD}" in result.out
    assert "Checked against the code: 4 searches" in result.out
    [finding] = (await cli("review", PATH, "--json")).json["plans"][0]["findings"]
    assert finding["sources"] == [finding["source"]] == [{"path": "src/admin/edit.py", "quote": REBUILD, "line": 6}]


async def test_with_search_off_a_quote_of_code_opens_no_file(stack, models):
    models.finds(erased(proof=[proof("def find_user(claims)", "src/login.py")]))
    await open_pr(stack, {CONFIG: "search: false\n"}, PLAN + "\nToday it is `def find_user(claims)`.\n")
    assert models.asked("judge") and "by_name" not in sent(models)


@pytest.mark.parametrize("config", ["search: false\n", "hide: [src/admin/]\n"])
async def test_code_put_out_of_bounds_after_a_review_is_not_sent_again(stack, models, config):
    models.finds(erased())
    repo = stack.repo(files=FILES)
    pr = await repo.open_pr({PATH: PLAN})
    await repo.commit({CONFIG: config})
    earlier = len(models.requests)
    await pr.push({PATH: PLAN + "\nIt ships on a Monday.\n"})

    later = "\n".join(request.text for request in models.requests[earlier:])
    assert "now hidden from you" in later and "no longer there" not in later
    assert REBUILD not in later and "save_every_column" not in later


@pytest.mark.parametrize("loosely", [{"missing": "none"}, {"proof": [proof("sets it once", PATH)]}])
async def test_a_blocker_that_follows_from_the_plan_needs_no_code(stack, models, loosely):
    models.finds(blocker(CLAIM, basis="plan", **loosely))
    assert (await open_pr(stack)).check.conclusion == "failure"


async def test_a_repository_of_documents_proves_no_absence(stack, models):
    models.finds(blocker("looks a person up by it", missing="find_user", basis="code"))
    pr = await stack.repo(files={"README.md": "# RFCs\n"}).open_pr({PATH: PLAN})
    assert pr.check.conclusion == "success" and "did not find" not in pr.everything_shown


@pytest.mark.parametrize("answer", [{"reason": "src/nowhere.py keeps it."}, {"rests_on_code": True}])
async def test_f12_a_dispute_is_not_won_on_code_that_nobody_quoted(stack, models, answer):
    models.finds(erased())
    pr = await open_pr(stack)
    models.answers("arbiter", {"withdraw": True, **answer})
    await pr.comment("/panel dispute F1 Already handled", by="author")
    assert pr.check.conclusion == "failure" and "could not be quoted" in pr.everything_shown


@pytest.mark.parametrize("place", ["src/big.py:6002", "https://github.com/acme/shop/blob/main/src/big.py#L6002"])
async def test_f12_the_arbiter_starts_at_the_line_that_is_named(stack, models, place):
    models.finds(erased())
    filler = "".join(f"def helper_{n}(v):\n    return v + {n}\n\n\n" for n in range(1500))
    pr = await open_pr(stack, {"src/big.py": filler + FILES["src/guard.py"]})
    await pr.comment(f"/panel dispute F1 Already handled, see {place}.", by="author")
    assert "keep_unlisted" in models.asked("arbiter")[0].text

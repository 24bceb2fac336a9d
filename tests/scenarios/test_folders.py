"""A plan of several files has one review and one verdict, and each finding is in its own file."""

import pytest

from tests.support.consulting import BUILT, KEYED, verifies
from tests.support.drafting import accept, argues, objection
from tests.support.folders import (
    CHANGE,
    DESIGN,
    FEATURE,
    KIRO,
    MENDED_TASKS,
    OPENSPEC,
    REQUIREMENT,
    RIGHT_TASK,
    RULE,
    SPEC,
    SPEC_KIT,
    TASKS,
    WRONG_TASK,
    inside,
)
from tests.support.plans import PATH, REFUNDS
from tests.support.script import blocker, dilemma, section

CONFIG = ".github/plan-panel.yml"
TASKS_FILE = f"{CHANGE}/tasks.md"
SPEC_FILE = f"{FEATURE}/spec.md"
TOLD = "hold them against one another"
RST = "Refunds\n=======\n\n" + DESIGN.replace("#", "") + "\n.. include:: ../shared/limits.inc\n"
LIMITS = "docs/shared/limits.inc"


@pytest.mark.parametrize("files", [OPENSPEC, SPEC_KIT, KIRO], ids=["OpenSpec", "spec-kit", "Kiro"])
async def test_g1_a_folder_is_one_plan_with_no_config(repo, models, files):
    pr = await repo.open_pr(files)

    [architect] = models.asked("architect")
    assert all(text in section(architect, "plan") for text in files.values()) and TOLD in architect.text
    assert (pr.check.title, len(models.asked("scoper"))) == ("PASS: nothing to fix", 1)
    assert "`tasks.md`" in pr.check.summary + (pr.check.text or "")


async def test_reviewers_get_what_binds_a_folder_and_a_single_file_gets_no_word_about_files(stack, models):
    binding = {".specify/memory/constitution.md": "No new queues.", "openspec/specs/refunds/spec.md": "By hand."}
    repo = stack.repo(files=binding)
    for files in (SPEC_KIT, OPENSPEC, {PATH: REFUNDS}):
        await repo.open_pr(files)
    feature, change, single = models.asked("architect")
    assert "No new queues." in section(feature, "repository-file")
    assert "By hand." in section(change, "repository-file")
    assert TOLD not in single.text


async def test_g2_a_contradiction_is_on_the_line_that_must_change_and_closes_with_it(repo, models):
    models.finds(blocker(WRONG_TASK, proof=[{"path": "design.md", "quote": RULE}]))
    pr = await repo.open_pr(OPENSPEC)

    thread = pr.thread("F1")
    assert (pr.check.conclusion, thread.path, thread.line) == ("failure", TASKS_FILE, 5)
    assert f"{CHANGE}/design.md?plain=1#L5" in thread.body
    assert f"{TASKS_FILE}?plain=1#L5" in pr.summary.body

    models.confirms_fixed("F1", RIGHT_TASK)
    await pr.push({TASKS_FILE: MENDED_TASKS})
    assert pr.check.conclusion == "success"


async def test_g2_words_that_two_files_share_are_found_in_the_one_that_the_fix_names(repo, models):
    models.finds(blocker(WRONG_TASK, fix="In tasks.md, drop 1.3, which design.md rules out."))
    pr = await repo.open_pr(OPENSPEC | {f"{CHANGE}/design.md": f"{DESIGN}\nRejected: {WRONG_TASK}.\n"})
    assert (pr.thread("F1").path, pr.thread("F1").line) == (TASKS_FILE, 5)


async def test_g3_ticks_are_free_and_a_rewritten_or_deleted_sibling_is_an_edit(repo, models):
    pr = await repo.open_pr(SPEC_KIT)
    models.requests.clear()
    await pr.push({f"{FEATURE}/tasks.md": TASKS.replace("[ ]", "[x]"), f"{FEATURE}/quickstart.md": "\n"})
    assert (models.requests, pr.check.conclusion) == ([], "success")

    await pr.push({f"{FEATURE}/tasks.md": None})
    assert WRONG_TASK in section(models.asked("rechecker")[0], "edit")

    models.finds(blocker("within five minutes"))
    await pr.push({SPEC_FILE: SPEC.replace("five days", "five minutes")})
    assert "(in spec.md)" in section(models.asked("rechecker")[1], "edit")
    assert (pr.check.conclusion, pr.thread("F1").path, models.asked("architect")) == ("failure", SPEC_FILE, [])


@pytest.mark.parametrize("text", [SPEC.replace("five days", "five minutes"), None], ids=["edited", "deleted"])
async def test_g3_one_file_of_a_merged_folder_is_reviewed_with_the_rest(stack, models, text):
    pr = await stack.repo(files=SPEC_KIT).open_pr({SPEC_FILE: text})
    [rechecker] = models.asked("rechecker")
    assert "five days" in section(rechecker, "edit") and RULE in section(rechecker, "plan")
    assert pr.check.title == "PASS: nothing to fix"


async def test_g3_an_included_file_is_part_of_the_version_before_and_after_the_merge(repo, models):
    pr = await repo.open_pr({"docs/rfc/refunds.rst": RST, LIMITS: "A refund is tried five times.\n"})
    await pr.push({LIMITS: "A refund is tried six times.\n"})
    assert "six times" in section(models.asked("rechecker")[0], "edit")

    await pr.merge()
    models.finds(blocker("tried without end"))
    later = await repo.open_pr({LIMITS: "A refund is tried without end.\n"})
    assert (later.check.conclusion, later.thread("F1").path, later.thread("F1").line) == ("failure", LIMITS, 1)


async def test_an_included_chapter_is_not_also_a_plan_of_its_own(stack, repo):
    chapters = {
        "docs/rfc/refunds.adoc": "= Refunds\n\ninclude::refunds/keys.adoc[]\n",
        "docs/rfc/refunds/keys.adoc": RULE,
    }
    ledger = await stack.ledger(await repo.open_pr(chapters))
    assert [plan.paths for plan in ledger.files] == [list(chapters)]


async def test_a_finding_and_a_decision_in_a_file_that_the_pull_request_leaves_alone(stack, models):
    stack.github.permissions["contents"] = "write"
    models.finds(blocker(REQUIREMENT))
    models.judges(decisions=[dilemma(REQUIREMENT, ["N1"], rewrite="A refund SHALL be sent within a day")])
    repo = stack.repo(files=SPEC_KIT)
    pr = await repo.open_pr({f"{FEATURE}/tasks.md": MENDED_TASKS})
    await pr.comment(f"/panel {FEATURE} --force")

    link = f"{SPEC_FILE}?plain=1#L5"
    assert link in pr.summary.body and link in pr.board("D1").body
    await pr.tick(pr.board("D1"), "B")
    await pr.comment("/panel apply")
    assert pr.file(SPEC_FILE) == SPEC.replace(REQUIREMENT, "A refund SHALL be sent within a day")


async def test_a_challenge_suggests_each_edit_in_its_own_file(stack, repo, models):
    pr = await repo.open_pr(OPENSPEC)
    argues(models, (objection(WRONG_TASK), accept(WRONG_TASK, RIGHT_TASK)))
    await pr.comment(f"/challenge {CHANGE}/design.md")
    [suggestion] = [post for post in pr.posts if "```suggestion" in post.body]
    assert (suggestion.path, suggestion.line) == (TASKS_FILE, 5)
    assert f"- [ ] 1.3 {RIGHT_TASK}" in suggestion.body


async def test_a_blocker_follows_a_folder_as_it_grows_moves_and_shrinks(repo, models):
    models.finds(blocker(REQUIREMENT))
    pr = await repo.open_pr({SPEC_FILE: SPEC})
    await pr.push(SPEC_KIT)
    models.requests.clear()
    for old, new in ((FEATURE, "specs/002-refunds"), ("specs/002-refunds", "notes/refunds")):
        names = {path.removeprefix(f"{FEATURE}/"): text for path, text in SPEC_KIT.items()}
        await pr.push(dict.fromkeys(inside(old, names)) | inside(new, names))
        assert pr.check.title == "FAIL: 1 blocker" and f"{new}/spec.md?plain=1#L5" in pr.summary.body
    await pr.push(dict.fromkeys(inside("notes/refunds", names)) | {"notes/refunds/spec.md": SPEC})
    assert pr.check.title == "FAIL: 1 blocker" and "**F1**" in pr.summary.body


@pytest.mark.parametrize(
    ("config", "spec", "reason"),
    [
        ("", f"{SPEC}\n<private>\nNever closed.\n", "spec.md opens a"),
        ("hide: [spec.md]", SPEC, "keeps specs/001-refunds/spec.md from the models"),
    ],
    ids=["unreadable", "hidden"],
)
async def test_a_sibling_that_cannot_be_read_holds_the_whole_plan(stack, models, config, spec, reason):
    pr = await stack.repo(files={CONFIG: config}).open_pr(SPEC_KIT | {SPEC_FILE: spec})
    assert (pr.check.conclusion, models.requests) == ("action_required", [])
    assert reason in pr.summary.body.replace("\\", "")


async def test_deleting_a_hidden_sibling_does_not_show_it_in_the_edit(stack, models):
    repo = stack.repo(files=SPEC_KIT | {CONFIG: "hide: [spec.md]"})
    await repo.open_pr({SPEC_FILE: None, f"{FEATURE}/tasks.md": MENDED_TASKS})
    assert RIGHT_TASK in section(models.asked("rechecker")[0], "edit")
    assert not any("five days" in request.text for request in models.requests)


async def test_a_lax_rule_for_one_file_does_not_cover_the_plan(stack, models):
    models.finds(blocker(REQUIREMENT))
    repo = stack.repo(files={CONFIG: "rules:\n  - paths: [plan.md]\n    gate: advisory\n"})
    assert (await repo.open_pr(SPEC_KIT)).check.conclusion == "failure"


async def test_a_tree_too_large_to_list_still_gives_every_sibling(stack, models):
    repo = stack.repo(files=SPEC_KIT | {f"app/{number}.py": "pass\n" for number in range(10)})
    repo.raw.tree_limit = 8
    await repo.open_pr({f"{FEATURE}/tasks.md": MENDED_TASKS})
    assert REQUIREMENT in section(models.asked("rechecker")[0], "plan")


async def test_a_dispute_reads_the_whole_folder(repo, models):
    models.finds(blocker(WRONG_TASK))
    pr = await repo.open_pr(OPENSPEC)
    await pr.comment("/panel dispute F1 The design overrides it.")
    assert RULE in section(models.asked("arbiter")[0], "plan")


@pytest.mark.parametrize(("name", "has_second_slice"), [("", True), ("/design.md", True), ("/spec-1-send.md", False)])
async def test_finalize_checks_a_whole_folder_or_the_one_slice_that_is_named(stack, models, name, has_second_slice):
    slices = {"spec-1-send.md": KEYED, "spec-2-show.md": "Merchants see each refund"}
    specs = {path: f"# Slice\n\n## Acceptance criteria\n\n- {text}\n" for path, text in slices.items()}
    verifies(models)
    pr = await stack.repo(files=inside("docs/plans/refunds", specs | {"design.md": DESIGN})).open_pr(BUILT)
    await pr.comment(f"/finalize docs/plans/refunds{name}")
    items = list(section(models.asked("verifier")[0], "items").values())
    assert items == list(slices.values())[: 1 + has_second_slice]


async def test_a_merged_folder_or_one_of_no_known_layout_is_reviewed_when_named(stack, models):
    models.finds(blocker(WRONG_TASK))
    pr = await stack.repo(files=OPENSPEC).open_pr(inside("notes", {"design.md": DESIGN, "tasks.md": TASKS}))
    await pr.comment(f"/panel {CHANGE}/design.md")
    assert pr.check.conclusion == "success" and f"{TASKS_FILE}?plain=1#L5" in pr.summary.body

    await pr.comment("/panel notes/")
    await pr.push({"src/app.py": "pass\n"})
    assert (pr.check.conclusion, pr.thread("F2").path) == ("failure", "notes/tasks.md")

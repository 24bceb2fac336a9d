"""Who sits, what they read, and how the judge rules."""

from app.sandbox.models import Raw
from tests.support.plans import FLAW, PATH, REFUNDS, WEAK, variant
from tests.support.script import blocker, ruling, section, warning

CONFIG = ".github/plan-panel.yml"
ALL_VENDORS = ["anthropic", "openai", "gemini"]
CLASH = {"roles": ["architect", "qa"], "issue": "They differ on retries.", "ask_role": "qa", "question": "Which test?"}


async def test_the_scoper_seats_roles_and_people_adjust_them(repo, models):
    models.seats("backend", "data", "astrologer")
    pr = await repo.open_pr({PATH: REFUNDS}, draft=True)
    await pr.comment("/panel --roles +securty")
    assert "`security`" in pr.last_word
    await pr.comment("/panel --roles +security,-data")
    assert models.roles_asked() == ["architect", "backend", "judge", "qa", "scoper", "security"]
    assert "backend (it touches backend)" in pr.check.summary


async def test_without_a_scoper_everyone_sits(repo, models):
    models.answers("scoper", Raw("Hmm."))
    await repo.open_pr({PATH: REFUNDS})
    assert {"security", "frontend", "backend", "data", "ops"} <= set(models.roles_asked())


async def test_a_trivial_plan_gets_the_lite_panel_and_an_offer(repo, models):
    models.scope["complexity"] = "trivial"
    models.judges(conflicts=[CLASH])
    pr = await repo.open_pr({PATH: REFUNDS})
    assert models.roles_asked() == ["architect", "judge", "qa", "scoper"]
    assert "Comment `/panel --force` for a full one" in pr.summary.body


async def test_the_judge_merges_downgrades_and_rejects(repo, models):
    models.finds(blocker(FLAW), blocker("One flag stops new refunds"))
    models.finds(blocker("wait longer each time"), blocker(WEAK), role="qa")
    rulings = [ruling("N1", "uphold"), ruling("N2", "reject"), ruling("N3", "merge", into="N1")]
    models.judges(rulings=[*rulings, ruling("N4", "downgrade", "warning")], gaps=["Nobody looked at cost."])
    pr = await repo.open_pr({PATH: REFUNDS})
    assert pr.check.title == "FAIL: 1 blocker, 1 warning"
    assert "Raised by: architect, qa" in pr.thread("F1").body
    assert "Nobody looked at cost." in pr.check.summary


async def test_the_judge_cross_examines_for_two_rounds_at_most(repo, models):
    models.finds(warning(WEAK), role="qa")
    ruled = {"rulings": [ruling("N1", "uphold", "warning")], "confidence": 1}
    models.answers("judge", lambda request: ruled | {"conflicts": [CLASH | {"question": f"Q{len(request.task)}?"}]})
    pr = await repo.open_pr({PATH: REFUNDS})
    assert (len(models.asked("judge")), len(models.asked("qa"))) == (3, 3)
    assert [each["answer"] for each in section(models.asked("judge")[-1], "testimony")] == ["I stand by it."] * 2
    assert "They differ on retries." in pr.reviews[0].body


async def test_at_most_three_warnings_are_inline_and_config_can_have_fewer(stack, models):
    quotes = [WEAK, "One flag stops new refunds", "A daily job matches", "remembers a key for a day"]
    models.finds(blocker(FLAW), *map(warning, quotes))
    inline = []
    for setting in ("findings", "blockers", "none"):
        pr = await stack.repo(f"acme/{setting}", {CONFIG: f"inline: {setting}\n"}).open_pr({PATH: REFUNDS})
        inline.append(len(pr.review_comments))
        said = "".join(post.body for post in [*pr.reviews, *pr.review_comments])
        assert [said.count(f"**F{n} · ") for n in range(1, 6)] == [1] * 5
    assert inline == [4, 1, 0]


async def test_reviewers_read_what_the_plan_leans_on_and_cite_it(stack, models):
    files = {
        CONFIG: "context: [docs/decisions/*.md]\n",
        "src/pay/client.py": "def send():\n    return 'keys last one hour'\n",
        "docs/huge.md": "A line.\n" * 30_000,
        "src/pay/unrelated.py": "pass\n",
        "docs/decisions/0001.md": "# Ledger\n\nMoney moves only through the ledger.\n",
        "docs/guide.md": "# Guide\n",
        "docs/rfc/spec.md": "# Spec\n",
        "docs/rfc/0000-template.md": "# Title\n",
        "config/secrets.yml": "db: hunter2\n",
        ".env": "MODE=hunter2\n",
    }
    cited = "[the guide](../guide.md), `client.py`, [more](../huge.md), `config/secrets.yml` and [env](../../.env)"
    plan = f"{REFUNDS}\nSee {cited}.\n"
    models.finds(
        blocker("remembers a key for a day", proof=[{"path": "src/pay/client.py", "quote": "keys last one hour"}])
    )
    pr = await stack.repo(files=files).open_pr({PATH: plan})

    nearest = "`docs/guide.md`, `docs/rfc/spec.md`"
    assert f"Also read: {nearest}, `docs/decisions/0001.md`, `docs/rfc/0000-template.md`\n" in pr.check.summary
    assert "Not read: `docs/huge.md`" in pr.check.summary
    assert "src/pay/client.py?plain=1#L2" in pr.thread("F1").body
    assert not any("hunter2" in request.text for request in models.requests)


async def test_a_team_adds_and_replaces_roles_and_sets_rules_by_path(stack, models):
    files = {
        CONFIG: "rules:\n  - paths: [docs/rfc/**]\n    roles: [+legal]\n    gate: strict\n",
        ".github/plan-panel/roles/legal.md": "---\nsits: contracts\n---\nCheck the card scheme's rules.",
        ".github/plan-panel/roles/qa.md": "Ask for a chaos test.",
    }
    repo = stack.repo(files=files)
    await repo.open_pr({"docs/adr/1.md": REFUNDS})
    assert "chaos test" in models.asked("qa")[0].task and models.asked("legal") == []
    await repo.open_pr({PATH: REFUNDS})
    assert "card scheme" in models.asked("legal")[0].task


async def test_ultra_shows_agreement_lone_voices_and_disputes(stack, repo, models):
    await stack.start(ALL_VENDORS)
    models.finds(warning(WEAK, title="Weak fake"), warning("One flag stops new refunds", title="One flag"))
    lone = {"findings": [blocker(FLAW, title="Paid twice"), warning("not in the plan at all")]}
    models.answers("outsider", lambda request: lone if request.provider == "gemini" else {})
    models.answers("assessor", {"stances": [{"id": "N1", "agrees": True}, {"id": "N2", "reason": "One is enough."}]})
    pr = await repo.open_pr({PATH: REFUNDS}, draft=True)
    await pr.comment("/panel --ultra")

    assert pr.check.title == "FAIL: 1 blocker, 2 warnings"
    for line in ("All agree: Weak fake", "Only gemini saw: Paid twice", "Disputed by openai: One flag. One is enough."):
        assert line in pr.check.summary
    assert not any("Weak fake" in request.text for request in models.asked("outsider"))


async def test_ultra_names_a_missing_vendor_and_needs_at_least_one(stack, models):
    repo = stack.repo(files={CONFIG: "rules: [{paths: [docs/rfc/**], mode: ultra}]\n"})
    pr = await repo.open_pr({PATH: REFUNDS})
    assert (pr.check.conclusion, models.requests) == ("action_required", [])
    assert "two vendors" in pr.summary.body

    await stack.start(ALL_VENDORS)
    models.server.down = {"gemini"}
    await pr.comment("/panel --lite", by="author")
    assert pr.check.conclusion == "action_required"
    await pr.comment("/panel", by="author")
    assert pr.check.conclusion == "success" and "missing: gemini" in pr.summary.body


async def test_feedback_and_dismissals_reach_later_reviews_of_that_repository_only(stack, repo, models):
    models.finds(warning(WEAK, title="Weak fake"))
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.comment("/panel dismiss F1 Contract tests cover it", by="author")
    await pr.comment("/panel-feedback ops noise We have no on-call")
    await repo.open_pr({"rfcs/next.md": variant(1)})
    assert section(models.asked("qa")[-1], "team-feedback") == [
        "noise: the ops role. We have no on-call",
        "dismissed: Weak fake. Contract tests cover it",
    ]
    await stack.repo("acme/other").open_pr({PATH: REFUNDS})
    assert section(models.asked("qa")[-1], "team-feedback") is None

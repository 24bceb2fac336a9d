"""stats, over the real service, a simulated month, the terminal's runs and what the first release stored."""

import gzip
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from zoneinfo import ZoneInfo

import pytest

from app.store.restore import restore_backup
from bench.month import simulate
from tests.support.pages import Parsed
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK, variant
from tests.support.script import blocker, warning


async def totals(operator, *options):
    return (await operator("stats", "--json", *options)).json["totals"]


def fates(figures):
    return +Counter(figures["blockers"])


async def test_a_simulated_month_adds_up_to_its_trail(operator, idle_stack):
    store = idle_stack.store
    diary = await simulate(store, datetime(2026, 3, 1, tzinfo=UTC), repositories=3, reviews=90, seed=4)
    report = (await operator("stats", "--json", "--by", "repo")).json
    found = report["totals"]

    expected = Counter(fate for _, _, fate in diary.blockers.values())
    assert fates(found) == expected + Counter(raised=len(diary.blockers))
    assert expected.keys() >= {"fixed", "dismissed", "overridden"}
    assert (found["plans"], found["reviews"]) == (len(diary.plans), 90)
    assert found["seconds_to_verdict"]["median"] == median(seconds for _, _, seconds in diary.plans)
    assert found["seconds_blocked"]["median"] == pytest.approx(median(diary.blocked))
    assert found["seconds_still_blocked"]["count"] == diary.still_blocked
    bill = sum(usd for _, _, usd in diary.costs)
    assert found["cost_usd"]["total"] == pytest.approx(bill, abs=1e-5)
    assert found["cost_usd"]["per_fixed_blocker"] == pytest.approx(bill / expected["fixed"], abs=1e-5)
    assert {row["repo"]: row["plans"] for row in report["rows"]} == Counter(name for name, _, _ in diary.plans)

    trail = [entry.what for n in (1, 2, 3) async for each in store.ledgers.of_repository(n) for entry in each.trail]
    roles = report["roles"].values()
    assert sum(role["dismissed"] for role in roles) == sum(what.startswith("dismissed") for what in trail)
    assert sum(role["withdrawn"] for role in roles) == sum(what.endswith("was withdrawn") for what in trail)

    period = ("--since", "4 Feb 2026", "--until", "2026-02-17", "--timezone", "Asia/Tokyo")
    weeks = (await operator("stats", "--json", "--by", "week", *period)).json["rows"]
    days = [at.astimezone(ZoneInfo("Asia/Tokyo")).date() for _, at, _ in diary.plans]
    mondays = [day - timedelta(day.weekday()) for day in days if "2026-02-04" <= str(day) <= "2026-02-17"]
    assert Counter({row["week"]: row["plans"] for row in weeks}) == Counter(map(str, mondays))

    await operator("stats", "--html", "report.html", "--until", "March 2026")
    page = Parsed((operator.root / "report.html").read_text())
    assert f"{expected['fixed']} design flaws fixed before merge, for ${bill:.2f}" in page.text
    assert "26 Jan 2026" in page.text
    assert ["#discussion_r" in link for link in page.links] == [True] * expected["fixed"]
    assert "No runs in this period" in (await operator("stats", "--until", "2025")).out


async def test_the_service_notes_verdicts_blocks_fixes_and_merges(operator, stack, repo, models, failing):
    twin = await repo.open_pr({PATH: REFUNDS})
    still_blocked = (await totals(operator))["seconds_still_blocked"]["count"]
    await twin.close()
    models.confirms_fixed("F1", quote=FIX)
    await failing.push({PATH: REFUNDS_FIXED})
    await failing.merge()
    overridden = await stack.repo("acme/other").open_pr({PATH: variant(1)})
    await overridden.comment("/panel override Ships tonight")
    advisory = stack.repo("acme/lax", {".github/plan-panel.yml": "gate: advisory"})
    await (await advisory.open_pr({PATH: variant(2)})).merge()

    found = await totals(operator, "--since", "1h")
    assert (found["plans"], found["reviews"], found["pull_requests"]) == (3, 4, 4)
    assert fates(found) == {"raised": 3, "fixed": 1, "overridden": 1, "merged_open": 1}
    assert (still_blocked, found["seconds_still_blocked"]["count"]) == (2, 0)
    assert (found["seconds_to_verdict"]["count"], found["seconds_blocked"]["count"]) == (3, 3)
    runs = (await operator("runs", "list", "--json")).json["runs"]
    assert found["cost_usd"]["total"] == pytest.approx(sum(run["cost_usd"] for run in runs), abs=1e-5)

    await operator("stats", "--html", "report.html")
    page = Parsed((operator.root / "report.html").read_text())
    [link] = page.links
    assert link.endswith(f"/acme/shop/pull/1#discussion_r{failing.thread('F1').id}")
    assert "acme/shop #1, merged" in page.text


async def test_a_blocker_is_open_again_once_its_override_is_taken_back(operator, repo, failing):
    await failing.comment("/panel override slow today")
    await failing.close()
    again = await repo.open_pr({PATH: REFUNDS})
    assert fates(await totals(operator)) == {"raised": 1, "overridden": 1}
    await again.comment("/panel reopen")
    found = await totals(operator)
    assert (fates(found), found["seconds_still_blocked"]["count"]) == ({"raised": 1, "open": 1}, 1)


async def test_a_fix_that_was_closed_unmerged_counts_only_once_it_is_taken_up_again(operator, repo, models, failing):
    models.confirms_fixed("F1", quote=FIX)
    await failing.push({PATH: REFUNDS_FIXED})
    await failing.close()
    found = await totals(operator)
    assert (fates(found), found["cost_usd"]["per_fixed_blocker"]) == ({"raised": 1, "closed_fixed": 1}, None)

    await repo.open_pr({PATH: REFUNDS_FIXED})
    assert fates(await totals(operator, "--repo", "https://github.com/acme/shop/pull/1")) == {"raised": 1, "fixed": 1}
    mistyped = await operator("stats", "--repo", "acme/shpo")
    assert mistyped.status == 2 and "nothing is on record for acme/shpo" in mistyped.err


async def test_a_blocker_that_returns_counts_once_and_is_not_fixed(operator, repo, models, failing):
    models.confirms_fixed("F1", quote=FIX)
    await failing.push({PATH: REFUNDS_FIXED})
    await failing.push({PATH: REFUNDS})

    found = await totals(operator)
    assert fates(found) == {"raised": 1, "open": 1}
    assert (found["plans"], found["seconds_still_blocked"]["count"]) == (1, 1)


async def test_the_merge_queue_adds_nothing_and_a_later_edit_is_a_new_plan(operator, repo, models, failing):
    await failing.comment("/panel dismiss F1 Accepted risk")
    await failing.enqueue()
    await failing.merge()
    before = await totals(operator)
    await repo.open_pr({PATH: f"{REFUNDS}\nRefunds over a year old need a manager's approval.\n"})
    after = await totals(operator)

    assert (before["plans"], before["pull_requests"], after["plans"], after["pull_requests"]) == (1, 1, 2, 2)
    assert fates(before) == fates(after) == {"raised": 1, "dismissed": 1}


async def test_the_line_for_a_noisy_role_unseats_it(operator, repo, models):
    models.finds(warning(WEAK), role="qa")
    for number in range(3):
        pr = await repo.open_pr({f"docs/rfc/{number}.md": variant(number + 1)})
        await pr.comment("/panel dismiss F1 The fake is enough")
    [noisy] = (await operator("stats", "--json")).json["noisy_roles"]
    assert f"acme/shop: {noisy['config_line']}" in (await operator("stats")).out

    await repo.commit({".github/plan-panel.yml": noisy["config_line"]})
    asked = len(models.requests)
    await repo.open_pr({PATH: variant(9)})
    assert {"architect", "qa"} & set(models.roles_asked(asked)) == {"architect"}


async def test_the_terminals_runs_are_counted(cli):
    cli.models.finds(blocker(FLAW))
    cli.write({"plan.md": REFUNDS})
    await cli("review", "plan.md")
    await cli("review", "plan.md")
    cli.models.confirms_fixed("F1", quote=FIX)
    cli.write({"plan.md": REFUNDS_FIXED})
    await cli("review", "plan.md")

    [row] = (await cli("stats", "--by", "repo", "--json")).json["rows"]
    assert (row["repo"], row["plans"], row["reviews"]) == ("project (terminal)", 1, 2)
    assert fates(row) == {"raised": 1, "fixed": 1}
    assert "cannot be written" in (await cli("stats", "--html", "absent/report.html")).err


async def test_what_the_first_release_did_not_store_is_said_to_be_unknown(operator, idle_stack, tmp_path):
    stored = Path(__file__).parents[1] / "upgrade" / "first-release.jsonl"
    (tmp_path / "backup.gz").write_bytes(gzip.compress(stored.read_bytes()))
    await restore_backup(idle_stack.connection, tmp_path / "backup.gz")

    found = await totals(operator)
    assert fates(found) == {"raised": 4, "dismissed": 2, "settled": 1, "open": 1}
    assert (found["plans"], found["untimed_pull_requests"]) == (6, 6)
    assert (found["seconds_to_verdict"]["count"], found["seconds_blocked"]["count"]) == (0, 0)
    assert "times and merges are unknown" in (await operator("stats")).out

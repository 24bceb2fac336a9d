import json
from xml.etree import ElementTree

import pytest

from app.local.project import Project
from app.sandbox.models import Failure
from tests.support.plans import FIX, FLAW, REFUNDS, REFUNDS_FIXED, WEAK
from tests.support.script import blocker, role_of, section, warning
from tests.support.shop import looks, search

DECOY = "The processor remembers a key for a day"
KEY = {
    "flaws": [
        {"id": "paid-twice", "severity": "blocker", "quote": FLAW, "what": "A retry pays again."},
        {"id": "kind-fake", "severity": "warning", "quote": WEAK, "what": "No decline is ever tested."},
    ],
    "decoys": [{"quote": DECOY, "why_fine": "Retries end within the hour."}],
}
SAME = {FLAW: ["paid-twice"], WEAK: ["kind-fake"], DECOY: ["decoy-1"]}


def case(name="refunds", key=KEY):
    files = {"flawed.md": REFUNDS, "sound.md": REFUNDS_FIXED, "key.json": json.dumps(key)}
    return {f"keys/{name}/{file}": text for file, text in files.items()}


def matcher(request):
    def same_as(finding):
        return [] if finding["title"] == "Something else" else SAME[finding["quote"].rstrip(".")]

    return {"matches": [{"id": key, "same_as": same_as(each)} for key, each in section(request, "findings").items()]}


def nagging_agent(request):
    flaws = [blocker(FLAW)] if FLAW in section(request, "plan") else []
    return {"findings": [warning(DECOY), *flaws, warning(WEAK)], "verdict": "pass"}


def scores(result, measure):
    return {arm: (each["total"], each["of"], each["failed"]) for arm, each in result.json["measures"][measure].items()}


@pytest.fixture
def keyed(cli):
    cli.write(case())
    cli.models.finds(blocker(FLAW))
    cli.models.confirms_fixed("F1", FIX)
    cli.models.answers("agent", nagging_agent)
    cli.models.answers("matcher", matcher)
    return cli


async def test_the_arms_are_scored_side_by_side(keyed):
    keyed.models.seats("backend")
    keyed.models.finds(warning(WEAK), role="backend")
    result = await keyed("eval", "keys", "--json", "--no-cost")

    assert result.status == 0
    values = {name: [each["value"] for each in arms.values()] for name, arms in result.json["measures"].items()}
    assert {name: row for name, row in values.items() if "tokens" not in name and "usd" not in name} == {
        "flawed_stopped": [1, 1, 0],
        "blockers_found": [1, 1, 1],
        "blockers_blocking": [1, 1, 0],
        "blockers_on_top": [1, 1, 0],
        "warnings_found": [1, 0, 1],
        "sound_blocked": [0, 0, 0],
        "decoys_raised": [0, 0, 1],
        "shown_on_flawed": [2, 1, 3],
        "shown_on_sound": [1, 0, 2],
        "blockers_closed": [1, 1, None],
        "opened_by_fix": [1, 1, None],
        "calls": [5, 4, 1],
        "calls_in_a_row": [3, 2, 1],
    }
    assert keyed.models.asked("rechecker")
    assert keyed.models.asked("agent")[0].system != keyed.models.asked("architect")[0].system


async def test_the_agent_looks_for_as_long_as_it_likes_and_is_priced_as_the_provider_would(keyed):
    def agent(request):
        turn = request.text.count("<lookups-")
        if turn < 6:
            return {"lookups": [{"action": "read", "path": "pay.py", "lines": f"{turn * 200 + 1}-{turn * 200 + 200}"}]}
        proof = [{"path": "pay.py", "quote": "key_7 = fresh_key(7)"}]
        return {"findings": [blocker(FLAW, proof=proof)], "verdict": "block"}

    key = KEY | {"flaws": [KEY["flaws"][0] | {"source": {"path": "pay.py"}}]}
    code = "".join(f"key_{number} = fresh_key({number})\n" for number in range(1500))
    keyed.write(case(key=key) | {"keys/refunds/repo/pay.py": code})
    (keyed.root / "keys/refunds/sound.md").unlink()
    keyed.models.answers("agent", agent)
    result = await keyed("eval", "keys", "--json", "--arm", "agent")

    assert scores(result, "blockers_proved") == {"agent": (1, 1, 0)}
    assert scores(result, "calls_in_a_row") == {"agent": (7, 1, 0)}
    billed = sum(request.usd for request in keyed.models.asked("agent"))
    assert scores(result, "simulated_usd")["agent"][0] == pytest.approx(billed, rel=0.05)
    assert scores(result, "cached_tokens")["agent"][0] > scores(result, "input_tokens")["agent"][0] / 2


async def test_a_key_may_name_a_commit_of_which_only_the_tree_is_seen(keyed):
    clone = Project(keyed.root / "clones/acme/shop")
    for text in ("def send_refund(): pay_twice()\n", "def send_refund(): mended_later()\n"):
        keyed.write({"clones/acme/shop/pay.py": text})
        clone.git("init", "-q")
        clone.git("add", ".")
        clone.git("-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "Change it")
    commit = clone.git("rev-parse", "HEAD~").decode().strip()
    keyed.write(case(key=KEY | {"repository": "acme/shop", "commit": commit}))
    keyed.models.answers("agent", looks([search("send_refund")], then={"verdict": "pass"}))

    assert (await keyed("eval", "keys", "--arm", "agent", "--clones", "clones")).status == 0
    sent = "".join(request.text for request in keyed.models.requests)
    assert "pay_twice()" in sent and "mended_later" not in sent
    refused = await keyed("eval", "keys", "--clones", "keys")
    assert (refused.status, "needs a clone of acme/shop" in refused.err) == (2, True)


async def test_it_writes_a_table_a_chart_and_every_match(keyed):
    result = await keyed("eval", "keys", "--out", "scores")

    assert "Planted blockers found" in result.out
    assert "| Flawed plans stopped | 1/1 | 1/1 | 0/1 |" in (keyed.root / "scores/scores.md").read_text()
    assert "Agent" in "".join(ElementTree.parse(keyed.root / "scores/scores.svg").getroot().itertext())
    [kept] = json.loads((keyed.root / "scores/scores.json").read_text())["results"]
    assert [finding["matches"] for finding in kept["trials"][0]["findings"]] == [["paid-twice"]]


async def test_reviewers_see_the_repository_and_nothing_of_the_key(keyed):
    keyed.write(case(key=KEY | {"path": "docs/rfc/0007.md"}) | {"keys/refunds/repo/AGENTS.md": "Money is in cents."})
    keyed.write({"AGENTS.md": "The folder around the keys."})
    await keyed("eval", "keys", "--no-fix")

    for request in (each for each in keyed.models.requests if role_of(each) != "matcher"):
        for telling in ("flawed.md", "sound.md", "key.json", "paid-twice", "A retry pays again", "The folder around"):
            assert telling not in request.text
        assert not (FLAW in request.text and FIX in request.text)
    assert all("Money is in cents" in each.text and "0007.md" in each.text for each in keyed.models.asked("architect"))
    assert not any("Money is in cents" in each.text for each in keyed.models.asked("agent"))


async def test_the_right_line_with_another_complaint_is_a_miss(keyed):
    keyed.models.answers("agent", {"findings": [blocker(FLAW, title="Something else")], "verdict": "block"})
    result = await keyed("eval", "keys", "--json")

    assert scores(result, "blockers_found")["agent"] == (0, 1, 0)
    assert scores(result, "sound_blocked")["agent"] == (1, 1, 0)
    [asked] = keyed.models.asked("matcher")
    assert {tuple(each) for each in section(asked, "findings").values()} == {("title", "failure", "quote", "version")}


async def test_a_shared_answer_is_bought_once_and_counted_for_both_arms(keyed):
    result = await keyed("eval", "keys", "--json", "--no-fix", "--arm", "panel", "--arm", "lite")

    assert len(keyed.models.asked("architect")) == len(keyed.models.asked("qa")) == 2
    counted = sum(total for total, _, _ in scores(result, "review_usd").values())
    assert counted > sum(each.usd for each in keyed.models.requests if role_of(each) != "matcher")


async def test_repeats_get_fresh_answers_and_show_an_unsteady_gate(keyed):
    verdicts = iter(["block", "pass"])
    keyed.models.answers("agent", lambda request: {"verdict": next(verdicts) if FLAW in request.text else "pass"})
    result = await keyed("eval", "keys", "--json", "--repeat", "2", "--no-fix", "--arm=panel", "--arm=agent")

    assert scores(result, "same_gate") == {"panel": (2, 2, 0), "agent": (1, 2, 0)}


async def test_a_gate_that_never_shut_earns_nothing_for_the_fix(cli):
    cli.write(case())
    result = await cli("eval", "keys", "--json", "--arm", "lite")

    assert scores(result, "flawed_stopped") == {"lite": (0, 1, 0)}
    assert "opened_by_fix" not in result.json["measures"]


async def test_a_failed_run_is_neither_a_pass_nor_a_stop(keyed):
    keyed.models.answers("qa", Failure(500))
    result = await keyed("eval", "keys", "--json", "--out", "scores")

    assert result.status == 3
    assert scores(result, "sound_blocked") == {
        "panel": (0, 0, 1),
        "lite": (0, 0, 1),
        "agent": (0, 1, 0),
    }
    assert scores(result, "flawed_stopped")["panel"] == scores(result, "opened_by_fix")["panel"] == (0, 0, 1)
    assert "## Failed runs" in (keyed.root / "scores/scores.md").read_text()


async def test_a_matcher_that_skips_findings_scores_nothing(keyed):
    keyed.models.answers("matcher", {"matches": []})
    result = await keyed("eval", "keys", "--json", "--arm", "lite")

    assert result.status == 3
    assert scores(result, "blockers_found") == {"lite": (0, 0, 1)}
    assert scores(result, "flawed_stopped") == {"lite": (1, 1, 0)}


async def test_one_case_with_no_time_or_money(keyed):
    keyed.write(case("other"))
    result = await keyed("eval", "keys", "--json", "--case", "other", "--arm", "agent", "--no-cost")

    assert [each["case"] for each in result.json["results"]] == ["other"]
    assert "review_usd" not in result.out and "cost_usd" not in result.out and "seconds" not in result.out


@pytest.mark.parametrize(
    ("files", "args", "cause"),
    [
        ({}, ["nowhere"], "holds no case"),
        ({}, ["keys", "--case", "refund"], "refunds"),
        ({"keys/refunds/key.json": "{}"}, ["keys"], "key.json, flaws"),
        ({"keys/refunds/sound.md": ""}, ["keys"], "sound.md is empty"),
        ({"keys/bare/key.json": json.dumps(KEY)}, ["keys"], "flawed.md: No such file"),
        ({"taken": "a file"}, ["keys", "--out", "taken"], "cannot be written"),
    ],
)
async def test_bad_input_is_named_before_anything_is_spent(keyed, files, args, cause):
    keyed.write(files)
    result = await keyed("eval", *args)

    assert (result.status, keyed.models.requests) == (2, [])
    assert cause in result.err

"""The App, the terminal and the Action are given the same plans and config, and must agree."""

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import yaml

from app.config import CONFIG_PATH
from app.publish.report import Report
from app.sandbox.github import GitHub
from tests.support.plans import FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK, variant
from tests.support.script import blocker, dilemma, point, warning
from tests.support.terminal import Terminal

ACTION = Path(__file__).parents[2] / "action.yml"
URL = "https://github.com/acme/shop/pull/1"
STATUS_OF = {"success": 0, "neutral": 0, "failure": 1, "action_required": 3}

OTHER = "docs/rfc/payments/retries.md"
THREE_PLANS = {f"docs/rfc/{number}.md": variant(number) for number in range(3)}
UNTESTED = "Nobody has measured how long the queue takes"
NEEDS_WORK = f"{REFUNDS_FIXED}\n{UNTESTED}.\n"
FLAWED = [(PATH, "Paid twice", 11), (PATH, "Weak tests", 21)]
WEAK_ONLY = [(PATH, "Weak tests", 21)]
UNMEASURED = [(PATH, "Unmeasured", 28), *WEAK_ONLY]


@dataclass
class Row:
    verdict: str
    conclusion: str
    findings: list = field(default_factory=list)  # each as its path, title and line
    config: str = ""
    files: dict = field(default_factory=lambda: {PATH: REFUNDS})
    merged: dict = field(default_factory=dict)
    base: str = "main"
    label: str = ""
    env: dict = field(default_factory=dict)
    decision: bool = False
    asked: bool = False  # by Re-run in the App and the Action, and by --now in a terminal
    as_files: bool = False  # whether the row means the same for files in a checkout


def in_each(paths):
    return [(path, title, line) for path in paths for _, title, line in FLAWED]


ROWS = {
    "a blocker": Row("FAIL", "failure", FLAWED, as_files=True),
    "a sound plan": Row("PASS", "success", WEAK_ONLY, files={PATH: REFUNDS_FIXED}, as_files=True),
    "no plan": Row("PASS", "success", files={"src/pay.py": "pass\n"}),
    "an excluded plan": Row("PASS", "success", config=f"exclude: [{PATH}]"),
    "a covered branch": Row("FAIL", "failure", FLAWED, "branches: [main]"),
    "a branch that is left out": Row("PASS", "success", config="branches: [main]", base="spike"),
    "a branch that `!` leaves out": Row("PASS", "success", config="branches: ['*', '!spike']", base="spike"),
    "a misspelt branch": Row("NOT REVIEWED", "action_required", config="branches: [master]"),
    "a misspelt branch, and no plan": Row("PASS", "success", config="branches: [master]", files={"a.py": "pass\n"}),
    "a broken config": Row("NOT REVIEWED", "action_required", config="gate: advsory"),
    "a broken config, and no plan": Row("PASS", "success", config="gate: advsory", files={"a.py": "pass\n"}),
    "a broken config that names the plan": Row(
        "NOT REVIEWED", "action_required", config="paths: [notes/\ngate: strict", files={"notes/a.md": REFUNDS}
    ),
    "an unknown role, and no plan": Row("PASS", "success", config="roles: [nobody]", files={"a.py": "pass\n"}),
    "on command": Row("NOT REVIEWED", "action_required", config="trigger: command"),
    "on command, and asked": Row("FAIL", "failure", FLAWED, "trigger: command", asked=True),
    "on command, and advisory": Row("NOT REVIEWED", "neutral", config="trigger: command\ngate: advisory"),
    "without the label": Row("NOT REVIEWED", "action_required", config="trigger: label", label="bug"),
    "with the label": Row("FAIL", "failure", FLAWED, "trigger: label\nlabel: Needs RFC", label="needs rfc"),
    "an advisory gate": Row("FAIL", "neutral", FLAWED, "gate: advisory", as_files=True),
    "the usual gate": Row("NEEDS-WORK", "neutral", UNMEASURED, files={PATH: NEEDS_WORK}, as_files=True),
    "a strict gate": Row("NEEDS-WORK", "failure", UNMEASURED, "gate: strict", {PATH: NEEDS_WORK}, as_files=True),
    "a decision": Row("NEEDS-WORK", "action_required", UNMEASURED, "", {PATH: NEEDS_WORK}, decision=True),
    "an advisory decision": Row(
        "NEEDS-WORK", "neutral", UNMEASURED, "gate: advisory", {PATH: NEEDS_WORK}, decision=True
    ),
    "at the plan limit": Row(
        "FAIL", "failure", in_each(THREE_PLANS), "", THREE_PLANS, env={"PLAN_PANEL_MAX_PLANS": "3"}
    ),
    "over the plan limit": Row("NOT REVIEWED", "action_required", files=THREE_PLANS, env={"PLAN_PANEL_MAX_PLANS": "2"}),
    "over the plan limit, and asked": Row(
        "FAIL", "failure", in_each(THREE_PLANS), files=THREE_PLANS, env={"PLAN_PANEL_MAX_PLANS": "2"}, asked=True
    ),
    "a rule that spares the failing plan": Row(
        "FAIL",
        "neutral",
        [*WEAK_ONLY, *in_each([OTHER])],
        "rules: [{paths: [docs/rfc/payments/], gate: advisory}]",
        {PATH: REFUNDS_FIXED, OTHER: REFUNDS},
        as_files=True,
    ),
    "a rule that seats a role": Row(
        "FAIL",
        "failure",
        [*FLAWED, *in_each([OTHER]), (OTHER, "Kept too long", 13)],
        "rules: [{paths: [docs/rfc/payments/], roles: [+security]}]",
        {PATH: REFUNDS, OTHER: variant(1)},
        as_files=True,
    ),
    "a hidden plan": Row("NOT REVIEWED", "action_required", config=f"hide: [{PATH}]", as_files=True),
    "an oversize plan": Row(
        "NOT REVIEWED", "action_required", files={PATH: REFUNDS * 3}, env={"PLAN_PANEL_MAX_PLAN_KIB": "1"}
    ),
    "an oversize plan beside another": Row(
        "FAIL", "failure", FLAWED, files={PATH: REFUNDS, OTHER: REFUNDS * 3}, env={"PLAN_PANEL_MAX_PLAN_KIB": "1"}
    ),
    "an edit that brings a flaw": Row("FAIL", "failure", FLAWED[:1], merged={PATH: REFUNDS_FIXED}),
    "an edit beside a merged flaw": Row("PASS", "success", files={PATH: variant(1)}, merged={PATH: REFUNDS}),
    "a merged plan, wrapped anew": Row(
        "PASS", "success", files={PATH: REFUNDS.replace("twice,\n", "twice, ")}, merged={PATH: REFUNDS}
    ),
}


def actions_command(*, now):
    """The arguments that the Action's review step gives the program, as its shell expands them."""
    step = next(each for each in yaml.safe_load(ACTION.read_text())["runs"]["steps"] if each.get("id") == "review")
    variables = dict.fromkeys(step["env"], "") | {"PULL_REQUEST": URL, "NOW": "yes" if now else ""}
    script = step["run"].replace("plan-panel/bin/plan-panel", r"printf '%s\n'")
    return subprocess.check_output(["/bin/bash", "-c", script], env=variables, text=True).splitlines()


def from_json(report):
    plans = report["plans"]
    findings = [(plan["path"], each["title"], each["line"]) for plan in plans for each in plan["findings"]]
    return report["verdict"], sorted(findings)


def from_annotations(out):
    places = re.findall(r"^::\w+ file=(.+?),title=F\d+ (.+?),line=(\d+)", out, re.M)
    return sorted((path, title, int(line)) for path, title, line in places)


@pytest.fixture
def terminal(idle_stack, tmp_path, monkeypatch):
    """Runs the command line in a new folder, where nothing is remembered."""

    async def run(folder, args, env, files=None):
        root = tmp_path / folder
        root.mkdir()
        monkeypatch.chdir(root)
        cli = Terminal(root, idle_stack.models)
        cli.write(files or {})
        github = {"GITHUB_API_URL": idle_stack.github.url, "GITHUB_TOKEN": idle_stack.github.personal_token}
        own = {"PLAN_PANEL_DATA_DIR": str(tmp_path / f"{folder}-data")}
        return await cli(*args, env=idle_stack.models.server.env("anthropic") | github | own | env)

    return run


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)
async def test_every_entry_point_gives_the_same_result(idle_stack, terminal, row):
    stack = idle_stack
    models = stack.models
    models.finds(blocker(FLAW, title="Paid twice"), warning(WEAK, title="Weak tests"))
    models.finds(point(UNTESTED, "critical", "empirical", title="Unmeasured"))
    models.finds(warning("Refunds are kept in Postgres", title="Kept too long"), role="security")
    if row.decision:
        models.judges(decisions=[dilemma(UNTESTED, ["N1", "N2"])])
    config = {CONFIG_PATH: f"{row.config}\n"}
    expected = (row.verdict, sorted(row.findings))

    await stack.start(**row.env)
    repo = stack.repo(files=config | row.merged)
    pr = await repo.open_pr(row.files, base=row.base)
    if row.label:
        await pr.label(row.label)
    if row.asked:
        await pr.rerun()
    report = Report(await stack.ledger(pr))
    findings = sorted((plan.path, finding.title, finding.anchor.line) for plan, finding in report.open)
    assert (report.verdict, findings) == expected
    assert pr.check.conclusion == row.conclusion
    await stack.stop()
    app_asked = models.roles_asked()

    by_url = await terminal("url", ["review", URL, "--json", *["--now"] * row.asked], row.env)
    assert from_json(by_url.json) == expected
    assert by_url.status == STATUS_OF[row.conclusion]
    assert models.roles_asked(since=len(app_asked)) == app_asked

    action = await terminal("action", actions_command(now=row.asked), row.env)
    assert from_annotations(action.out) == sorted(row.findings)
    assert action.out.splitlines()[-1].startswith(f"Plan Panel: {report.label}")
    assert action.status == STATUS_OF[row.conclusion]

    if row.as_files:
        by_file = await terminal("files", ["review", *row.files, "--json"], row.env, config | row.files)
        assert from_json(by_file.json) == expected


async def test_a_waiting_pull_request_says_how_to_go_on_and_costs_nothing(idle_stack, terminal, tmp_path):
    idle_stack.github.repo(files={CONFIG_PATH: "trigger: label\n"}).open_pr({PATH: REFUNDS})
    summary = tmp_path / "summary.md"
    by_url = await terminal("url", ["review", URL], {})
    action = await terminal("action", actions_command(now=False), {"GITHUB_STEP_SUMMARY": str(summary)})

    assert by_url.out == f"NOT REVIEWED {PATH} · waiting for a label\n"
    assert "the label `plan-panel`. Add --now" in by_url.err
    assert re.match(r"::error title=Not reviewed::.* Re-run this job", action.out)
    assert "Re-run this job" in summary.read_text() and PATH in summary.read_text()
    assert idle_stack.models.requests == []
    assert not (tmp_path / "url" / ".plan-panel").exists()


async def test_a_pull_request_that_is_left_out_says_why(idle_stack, terminal, tmp_path):
    idle_stack.github.repo(files={CONFIG_PATH: "branches: [main]\n"}).open_pr({PATH: REFUNDS}, base="spike")
    summary = tmp_path / "summary.md"
    by_url = await terminal("url", ["review", URL, "--json"], {})
    await terminal("action", actions_command(now=True), {"GITHUB_STEP_SUMMARY": str(summary)})

    assert by_url.json["note"] == "Pull requests into `spike` are not reviewed (config `branches`: `main`)."
    assert "are not reviewed" in summary.read_text()


async def test_a_text_that_was_reviewed_on_request_keeps_its_result_until_it_changes(cli):
    cli.models.finds(blocker(FLAW))
    async with GitHub.running() as github:
        pr = github.repo(files={CONFIG_PATH: "trigger: command\n"}).open_pr({PATH: REFUNDS_FIXED})
        env = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.personal_token}

        async def statuses(*rounds):
            return [(await cli("review", URL, *flags, env=env)).status for flags in rounds]

        assert await statuses([], ["--now"], []) == [3, 0, 0]
        pr.push({PATH: REFUNDS})
        assert await statuses([], ["--now"], [], ["--dismiss", "F1 Accepted"], []) == [3, 1, 1, 0, 0]

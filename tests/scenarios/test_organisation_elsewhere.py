"""The organisation's config in the Action, in a terminal and in doctor."""

import asyncio
import json

import pytest

from app.sandbox.github import GitHub
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.providers import ProviderServer
from tests.support.runner import Runner
from tests.support.script import Script, blocker

CONFIG = ".github/plan-panel.yml"
SHARED = "plan-panel.yml"
DISMISS = "/panel dismiss F1 the gateway drops repeats"


@pytest.fixture
async def runner(tmp_path):
    models = Script()
    models.finds(blocker(FLAW))
    async with ProviderServer.running(models) as models.server, GitHub.running() as github:
        yield Runner(tmp_path, github, models)


async def test_the_action_holds_to_shared_waivers_and_says_when_it_cannot_read_them(runner):
    github = runner.github
    shared = github.repo("acme/.github", {SHARED: "search: false\nwaivers: [codeowners, acme/leads]\n"}, False)
    repo = github.repo(files={"CODEOWNERS": "* @maintainer\n"}, installed=False)
    github.tokens[runner.token].repository_ids = {repo.id}
    pr = repo.open_pr({PATH: REFUNDS})
    await runner.run(pr)
    pr.comment(DISMISS, by="second")
    job = await runner.run(pr, rerun_by="second")
    assert job.status == 1 and "Members: read" in job.summary and "No organisation config" not in job.summary

    pr.comment(DISMISS, by="maintainer")
    assert (await runner.run(pr, rerun_by="maintainer")).status == 0

    shared.visibility = "private"
    assert "or this token cannot read it" in (await runner.run(pr, rerun_by="maintainer")).summary


async def test_a_terminal_uses_the_shared_config_and_records(cli):
    rule = "Retries must reuse the first key."
    cli.models.finds(blocker(FLAW, proof=[{"path": "acme/adr/0007.md", "line": 1, "quote": rule}]))
    async with GitHub.running() as github:
        github.repo("acme/.github", {SHARED: "gate: advisory\ncentral_records: [adr, gone]\n"})
        github.repo("acme/adr", {"0007.md": f"{rule}\n"})
        pr = github.repo().open_pr({PATH: REFUNDS})
        env = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.personal_token}
        result = await cli("review", f"https://github.com/acme/shop/pull/{pr.number}", env=env)
    assert result.status == 0 and rule in result.out
    assert "central records cannot be read" in result.err


async def test_doctor_shows_each_value_and_where_it_came_from(idle_stack, cli):
    stack = idle_stack
    config = "gate: strict\nmode: lite\nhide: keys/**\nwaivers: [acme/leads, codeowners]\nlocked: gate\n"
    config += "central_records: [adr, gone]\n"
    stack.repo("acme/.github", {SHARED: config, "plan-panel/roles/pci.md": "Cards."}).raw.visibility = "private"
    stack.repo("acme/adr").raw.visibility = "private"
    own = {CONFIG: "gate: advisory\nmode: ultra\nhide: vault/**\n", ".github/plan-panel/roles/judge.md": "Be kind."}
    stack.repo(files=own)
    result = await cli("doctor", "acme/shop", "--json", env=stack.env())
    lines = [f"{each['status']}: {each['detail']}" for each in json.loads(result.out)["checks"]]
    assert {
        "warning: gate: strict (from acme/.github, locked by the organisation)",
        "ok: mode: ultra (from this repository)",
        "ok: inline: findings (from the defaults)",
        'ok: hide: ["keys/**", "vault/**"] (from this repository and acme/.github)',
        "warning: acme/.github is private, so this repository does without the role pci.",
        "warning: acme/adr is private and not shared with this repository, so it is not searched.",
        "warning: This repository's judge.md is ignored, because of what acme/.github locks.",
    } <= set(lines)
    assert any(line.startswith("failed: Nobody can waive as a member of acme/leads") for line in lines)
    assert any(line.startswith("failed: acme/gone is not searched") for line in lines)


async def test_a_checkout_of_the_shared_repository_reads_its_own_keys(cli):
    cli.write({f".github/{SHARED}": "paths: [x/**]\nlocked: gate\n", ".github/x/a.md": REFUNDS})
    await (await asyncio.create_subprocess_exec("git", "init", "-q", ".github")).wait()
    result = await cli("review", ".github/x/a.md")
    assert (result.status, result.err.count("plan-panel.yml")) == (0, 0)


@pytest.mark.parametrize(
    ("config", "own", "warnings"),
    [
        (
            "{locked: waivers, waivers: [leads, maintainer], central_records: {repository: adr, paths: rfcs/**}}",
            "gate: advisory",
            ["advisory gate lets a blocker merge", "cannot waive: leads.", "has no document that matches rfcs/**"],
        ),
        (
            "{locked: gate, waivers: admin}",
            "{waivers: second, mode: lite, roles: -qa}",
            ["chooses for itself who may waive", "mode: standard (from the defaults)", "roles: [] (from the defaults)"],
        ),
    ],
)
async def test_doctor_names_what_does_not_hold(idle_stack, cli, config, own, warnings):
    idle_stack.repo("acme/.github", {SHARED: config})
    idle_stack.repo("acme/adr")
    idle_stack.repo(files={CONFIG: own})
    checks = (await cli("doctor", "acme/shop", "--json", env=idle_stack.env())).json["checks"]
    said = "\n".join(each["detail"] for each in checks if each["status"] == "warning")
    assert [warning for warning in warnings if warning in said] == warnings

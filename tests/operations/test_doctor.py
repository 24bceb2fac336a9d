"""plan-panel doctor."""

import pytest
from starlette.responses import JSONResponse

from app.sandbox.models import Failure
from tests.support.plans import PATH, REFUNDS


async def diagnose(operator, *args, **env):
    result = await operator("doctor", *args, "--json", env=env)
    faults = [check for check in result.json["checks"] if check["status"] != "ok"]
    assert all(check["fix"] for check in faults)
    assert result.status == any(check["status"] == "failed" for check in faults)
    return {check["check"]: f"{check['status']}: {check['detail']} {check['fix']}" for check in faults}


def answer(github, path, body):
    async def intercept(request, _phase):
        return JSONResponse(body) if request.path.endswith(path) else None

    github.intercept = intercept


def requiring(app_id):
    checks = [{"context": "Plan Panel", "integration_id": app_id}]
    return [{"type": "required_status_checks", "parameters": {"required_status_checks": checks}}]


async def test_a_sound_set_up_passes(operator, stack, github):
    await stack.repo(files={PATH: REFUNDS}).open_pr({"a.py": "pass\n"})
    answer(github, "/rules/branches/main", requiring(github.app_id))
    result = await operator("doctor", "acme/shop")
    assert result.status == 0
    assert {line.split()[0] for line in result.out.splitlines()} == {"ok"}
    assert PATH in result.out
    assert len({request.model for request in stack.models.requests}) == 3


async def test_with_nothing_set_up_each_gap_has_its_fix(cli):
    faults = await diagnose(cli, ANTHROPIC_API_KEY="")
    assert faults.keys() == {"Worker", "Model", "Credentials"}
    assert "ANTHROPIC_API_KEY" in faults["Model"]
    assert (await cli("doctor", "acme/..")).status == 2


async def test_wrong_credentials_and_a_missing_redis_are_all_reported(operator, idle_stack, tmp_path):
    idle_stack.models.answers("doctor", Failure(401))
    faults = await diagnose(operator, GITHUB_APP_ID="1", REDIS_URL=f"unix://{tmp_path}/absent.sock")
    assert "of one App" in faults["Credentials"]
    assert "REDIS_URL" in faults["Redis"]
    assert "refused the credentials" in faults["Model"]


async def test_a_redis_that_forgets_is_reported(operator, idle_stack):
    await idle_stack.connection.redis.config_set("maxmemory", "1gb", "maxmemory-policy", "allkeys-lru")
    try:
        faults = await diagnose(operator)
    finally:
        await idle_stack.connection.redis.config_set("maxmemory", "0", "maxmemory-policy", "noeviction")
    assert "noeviction" in faults["Persistence"]
    assert "installed nowhere" in faults["Installation"]


async def test_missing_rights_events_and_deliveries_are_reported(operator, idle_stack):
    github = idle_stack.github
    github.permissions["checks"] = "read"
    github.repo().open_pr({"a.py": "pass\n"})
    await github.delivered()
    faults = await diagnose(operator, "acme/absent")
    assert "checks: write" in faults["Permissions"]
    assert "acme has not granted" in faults["Installation"]
    assert "no answer" in faults["Deliveries"]
    assert "no URL" in faults["Webhook"]
    assert "not installed on acme/absent" in faults["Repository"]

    answer(github, "/app", {"id": 1, "slug": "x", "events": ["pull_request"]})
    assert "issue_comment" in (await diagnose(operator))["Events"]


@pytest.mark.parametrize(
    ("rules", "told"),
    [([], "failed: main does not require"), (requiring(None), "warning: Any source"), (requiring(15), "another App")],
)
async def test_the_check_must_be_required_from_this_app(operator, idle_stack, rules, told):
    idle_stack.repo(files={".github/plan-panel.yml": "gaet: strict\n"})
    answer(idle_stack.github, "/rules/branches/main", rules)
    faults = await diagnose(operator, "acme/shop")
    assert told in faults["Required check"]
    assert "gaet" in faults["Config"]


async def test_e6_patterns_branches_and_files_that_have_no_effect_are_named(operator, idle_stack):
    config = "branches: [master]\ncontext: [ARCHITECTURE.md, docs/]\n"
    idle_stack.repo(files={".github/plan-panel.yml": config, "docs/plan-panel.yml": "", PATH: REFUNDS})
    faults = await diagnose(operator, "acme/shop")
    assert "No file matches `ARCHITECTURE.md` in `context`." in faults["Patterns"]
    assert "no branch master" in faults["Branches"]
    assert "docs/plan-panel.yml is not read" in faults["Config"]


@pytest.mark.parametrize(("lacks", "told"), [("app", "grant Issues: Read and write"), ("owner", "accepted on acme")])
async def test_the_permission_for_issues_is_optional_and_explained(operator, idle_stack, lacks, told):
    repo = idle_stack.repo()
    (idle_stack.github if lacks == "app" else repo.installation).permissions["issues"] = "read"
    checks = {each["check"]: each for each in (await operator("doctor", "--json")).json["checks"]}
    assert (checks["Issues"]["status"], checks["Permissions"]["status"]) == ("ok", "ok")
    assert told in checks["Issues"]["detail"]

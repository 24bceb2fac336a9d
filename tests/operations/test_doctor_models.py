"""What plan-panel doctor says of the models."""

from tests.support.providers import errors


async def about_models(cli, env=None):
    checks = (await cli("doctor", "--json", env=env)).json["checks"]
    return [f"{c['status']}: {c['detail']} {c['fix']}".strip() for c in checks if c["check"] in ("Model", "Price")]


async def test_each_model_is_asked_for_the_judges_answer_and_what_differs_is_said(cli):
    cli.models.server.unsupported = {"claude-sonnet-5-6": {"schema"}}
    cli.models.answers("doctor", lambda request: errors.RETENTION if request.model == "claude-opus-5-6" else None)
    small, standard, top, warning = await about_models(cli)

    assert {request.schema_title for request in cli.models.requests} == {"Judgment"}
    assert small == "ok: anthropic:claude-haiku-5-5 answers (small)."
    assert "with the schema in the prompt" in standard
    assert top == "ok: anthropic:claude-opus-5-5 answers (top)."
    assert warning.startswith("warning: anthropic:claude-opus-5-6 is closed to this account by its data retention")


async def test_a_model_with_no_price_is_a_warning_until_it_has_one(cli):
    env = cli.models.server.env("gateway") | {"PLAN_PANEL_MODEL_STANDARD": "gateway:house-blend"}
    assert "PLAN_PANEL_PRICES=gateway:house-blend=" in (await about_models(cli, env))[1]
    priced = await about_models(cli, env | {"PLAN_PANEL_PRICES": "gateway:house-blend=1/2"})
    assert priced == ["ok: gateway:house-blend answers (small, standard, top)."]


async def test_a_chosen_cloud_that_lacks_a_variable_is_named_once(cli):
    [failure] = await about_models(cli, {"PLAN_PANEL_CLOUDS": "vertex-gemini"})
    assert failure == "failed: The vertex-gemini provider is not set up. Set GOOGLE_CLOUD_PROJECT."
    assert cli.models.requests == []

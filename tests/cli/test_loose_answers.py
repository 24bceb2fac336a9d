"""Answers from a model that is not held to the schema, or that fills empty fields with words."""

import json

import pytest

from app.sandbox.models import Raw
from tests.support.script import blocker
from tests.support.shop import CLAIM, FILES, PATH, PLAN, erased, proof

RULING = {"id": "N1", "ruling": "uphold", "severity": "critical", "kind": "design"}
JUDGMENT = {"rulings": [RULING], "missed": [], "decisions": [], "too_vague": False, "confidence": 0.9, "summary": ""}


async def review(cli, **answers):
    cli.write(FILES | {PATH: f"{PLAN}\n- Rollback: N/A\n"})
    for role, answer in answers.items():
        cli.models.answers(role, Raw(json.dumps(answer)))
    return (await cli("review", PATH, "--json")).json["plans"][0]


@pytest.mark.parametrize(
    "extra",
    [
        {},
        {"lookups": None, "gaps": None, "earlier": None, "rulings": [RULING | {"into": None, "proof": None}]},
        {"verdict": "PASS", "earlier": [{"id": "N1", "state": "fixed"}], "rulings": [RULING | {"from_edit": False}]},
    ],
    ids=["left out", "null", "unasked"],
)
async def test_empty_and_unasked_fields_cost_no_second_call_and_lose_no_blocker(cli, extra):
    plan = await review(cli, architect={"findings": [erased()]}, judge=JUDGMENT | extra)

    assert (plan["verdict"], plan["findings"][0]["source"]["line"]) == ("FAIL", 6)
    assert cli.models.roles_asked() == ["architect", "judge", "qa", "scoper"]


@pytest.mark.parametrize("field", ["rulings", "missed", "decisions", "too_vague", "confidence"])
async def test_a_judge_that_is_silent_on_what_bears_on_the_gate_has_not_ruled(cli, field):
    cli.models.finds(erased())

    plan = await review(cli, judge=JUDGMENT | {field: None})

    assert plan["verdict"] == "NOT REVIEWED" and f"{field}: Field required" in plan["error"]


@pytest.mark.parametrize("fields", [{"missing": "N/A"}, {"missing": "-"}, {"proof": [proof("", "")]}])
async def test_a_word_for_nothing_does_not_make_a_finding_rest_on_code(cli, fields):
    cli.models.finds(blocker(CLAIM, basis="plan", **fields))

    plan = await review(cli)

    assert (plan["verdict"], plan["findings"][0]["missing"]) == ("FAIL", None)

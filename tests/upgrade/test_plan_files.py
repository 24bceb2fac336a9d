from app.ledger.plans import Plan, PlanFile
from app.migration import upgrade


def test_a_stored_plan_becomes_a_plan_of_one_file():
    stored = {"path": "docs/rfc/a.md", "version": "v", "blob": "b10b", "hunks": [[3, 9]]}
    plan = Plan.model_validate(upgrade.plan(upgrade.plan(stored)))

    assert plan.files == [PlanFile(path="docs/rfc/a.md", blob="b10b", hunks=[(3, 9)])]
    assert (plan.blob, plan.in_diff(3, 9), plan.in_diff(9, 10)) == ("b10b", True, False)


def test_a_stored_description_has_no_file():
    stored = {"path": "description", "version": "v", "is_file": False, "blob": "", "hunks": []}
    assert Plan.model_validate(upgrade.plan(stored)).files == []

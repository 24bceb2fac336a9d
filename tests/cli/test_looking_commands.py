"""In a terminal too, the commands search the checkout, print checked quotes, and send nothing that is hidden."""

import subprocess

import pytest

from tests.support.consulting import HALF_BUILT, KEYED, PLAN, PROOFS, consults
from tests.support.drafting import TASK, argues, looks_first, objection, read, reject, writes
from tests.support.quorum import script_quorum, statement

JOBS, RETRY = "shop/jobs.py", "processor.refund(row, key=uuid4())"
PROOF = {"path": JOBS, "line": 2, "quote": RETRY}
FACTS = [PROOF | {"fact": "A retry makes a new key."}, {"path": JOBS, "quote": "drop_all()", "fact": "It drops all."}]
LOOKUPS = [read(JOBS), read("vault/pricing.py")]


def git(*args):
    subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *args], check=True)


@pytest.fixture(autouse=True)
def project(cli):
    cli.write({"plan.md": PLAN, JOBS: f"def retry(row):\n    {RETRY}\n", "vault/pricing.py": "margin = 1.37\n"})
    cli.write({".github/plan-panel.yml": "hide: [vault/]\n"})
    git("init", "-qb", "main")
    git("add", ".")
    git("commit", "-qm", "Start")
    git("mv", "vault/pricing.py", "vault/prices.py")
    cli.write(HALF_BUILT)

    models = cli.models
    writes(models, reads=(JOBS,), code=FACTS)
    argues(models, (objection(KEYED, "medium", basis="code", proof=[PROOF]), reject()))
    consults(models)
    script_quorum(models)
    lead = models.replies["lead"]
    seen = [{"id": "I1", "state": "met", "quote": PROOFS[KEYED]}, {"id": "I2", "state": "broken", **PROOF}]
    models.answers("challenger", looks_first(LOOKUPS, models.replies["challenger"]))
    models.answers("lead", looks_first(LOOKUPS, lambda request: lead(request) | {"code": FACTS}))
    models.answers("verifier", looks_first(LOOKUPS, {"items": seen}))
    models.answers("diagnostician", looks_first(LOOKUPS, lambda request: statement(request, code=FACTS)))


@pytest.mark.parametrize(
    "args", [("challenge", "plan.md"), ("draft", TASK), ("consult", TASK), ("finalize", "plan.md"), ("stuck", TASK)]
)
async def test_f5_only_checked_quotes_are_printed(cli, args):
    printed = (await cli(*args)).out
    assert f"{JOBS}:2" in printed and RETRY in printed and "Checked against the code" in printed
    assert "drops all" not in printed
    assert not any("1.37" in request.text or "prices.py" in request.text for request in cli.models.requests)
    assert JOBS in (await cli(*args, "--json")).json["code"]["files"]

"""Plans of a given size, made from a seed, and answers of a usual size for them."""

import random

from tests.support.plans import FIX, FLAW, REFUNDS
from tests.support.script import blocker, section, warning

NOUNS = ["worker", "queue", "ledger", "replica", "token", "tenant", "batch", "index", "cursor", "lease", "region"]
VERBS = ["reads", "writes", "locks", "retries", "drains", "checks", "copies", "expires", "signs", "counts"]
WHY = (
    "When the call times out after the processor has acted, the worker cannot tell, so it sends the request again. "
    "The second request is treated as new, and the customer is paid twice with nothing in the ledger to show it."
)
HOW = "Derive the key from the refund's id, store it before the first call, and send the same one on every attempt."


def plan_of(kilobytes, seed=0):
    dice, parts, size = random.Random(seed), [REFUNDS, f"Proposal {seed}."], len(REFUNDS)

    def sentence():
        words = [dice.choice(each) for each in (NOUNS, VERBS, NOUNS, NOUNS, VERBS, NOUNS)]
        return (
            "The {} {} each `{}` before the **{}** {} its {}, within ".format(*words) + f"{dice.randint(2, 9999)} ms."
        )

    while size < kilobytes * 1000:
        lines = [sentence() for _ in range(dice.randint(2, 5))]
        shape = dice.random()
        parts.append(
            f"## Part {len(parts)}" if shape < 0.12 else "\n".join(f"- {x}" if shape < 0.3 else x for x in lines)
        )
        size += len(parts[-1]) + 2
    return "\n\n".join(parts) + "\n"


def script_a_usual_review(models):
    """Five roles raise two findings each; the judge keeps a blocker and two warnings, and accepts the fix."""

    def reading(request):
        lines = [line for line in section(request, "plan").split("\n")[2:] if len(line) > 50 and line[0].isalpha()]
        picked = random.Random(request.task[:40]).sample(lines, min(2, len(lines)))
        found = [warning(line[:200].rpartition(" ")[0], failure=WHY, fix=HOW) for line in picked]
        flawed = FLAW in request.prefix and "role: architect" in request.task
        return {"findings": [blocker(FLAW, failure=WHY, fix=HOW), *found[:1]] if flawed else found}

    def earlier(request):
        fixed = {"state": "fixed", "quote": FIX}
        return [
            {"id": key, "reason": HOW} | (fixed if each["severity"] == "critical" and FIX in request.prefix else {})
            for key, each in section(request, "findings-to-recheck", {}).items()
        ]

    def judgment(request):
        docket = section(request, "new-findings")
        rulings = [
            {"id": key, "reason": HOW, "ruling": "uphold" if place < 3 else "reject", "severity": each["severity"]}
            for place, (key, each) in enumerate(docket.items() if isinstance(docket, dict) else ())
        ]
        return {"rulings": rulings, "earlier": earlier(request), "confidence": 0.9, "summary": WHY}

    models.seats("backend", "data", "security")
    for role in ("architect", "qa", "backend", "data", "security"):
        models.answers(role, reading)
    models.answers("judge", judgment)
    models.answers("rechecker", lambda request: {"earlier": earlier(request)})

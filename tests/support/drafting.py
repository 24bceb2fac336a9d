"""Scripts for the roles that write, revise, attack and defend a plan."""

from tests.support.plans import FIX, FLAW, REFUNDS
from tests.support.script import blocker, dilemma, section

TASK = "Let merchants refund card payments"
DRAFT = "docs/plans/refunds.md"
CODE = {"src/payments.py": "def capture(payment):\n    return processor.capture(payment)\n"}


def writes(models, plan=REFUNDS, name="refunds", reads=tuple(CODE)):
    models.answers("explorer", {"read": list(reads)})
    models.answers("planner", {"name": name, "plan": plan})


def asks_first(models, *questions):
    """The planner writes only once it has an answer."""
    writes(models)
    written = models.replies["planner"]
    models.answers("planner", lambda request: written if section(request, "answers") else {"questions": questions})


def revises(models, *edits):
    """Each revision applies every action with the first (old, new) pair whose old text is still in the plan."""

    def answer(request):
        old, new = next(edit for edit in edits if edit[0] in section(request, "plan"))
        rewrite = {"quote": old, "replacement": new}
        return {
            "actions": [{"id": key, "edits": [rewrite], "reason": "Mended."} for key in section(request, "actions")]
        }

    models.answers("reviser", answer)


def drafts_and_fixes(models):
    """FAIL, one revision, PASS."""
    writes(models)
    models.finds(blocker(FLAW))
    revises(models, (FLAW, FIX))
    models.confirms_fixed("F1", FIX)


def objection(quote, priority="high", **fields):
    return {
        "quote": quote,
        "priority": priority,
        "title": f"Doubt about {quote[:40]}",
        "reason": "A timeout leads to a second payment.",
        "affects": "Merchants lose money.",
        "alternative": "Do it the other way.",
        "cost": "A day of work.",
        **fields,
    }


def accept(old, new):
    return {"outcome": "accept", "reason": "It holds.", "edits": [{"quote": old, "replacement": new}]}


def reject(reason="The settlement job catches it.", **fields):
    return {"outcome": "reject", "reason": reason, **fields}


def escalate(quote, question="Which way?", rewrite=""):
    return {"outcome": "escalate", "reason": "Both work.", "decision": [dilemma(quote, (), question, rewrite)]}


def argues(models, *exchanges):
    """Each exchange is an objection and the author's response to it."""
    responses = {point["title"]: response for point, response in exchanges}

    def answer(request):
        return {"responses": [{"id": key, **responses[p["title"]]} for key, p in section(request, "points").items()]}

    models.answers("challenger", {"points": [point for point, _ in exchanges]})
    models.answers("author", answer)

"""Scripts for the roles that write, revise, attack and defend a plan."""

from tests.support.plans import FIX, FLAW, REFUNDS
from tests.support.script import blocker, dilemma, section

TASK = "Let merchants refund card payments"
DRAFT = "docs/plans/refunds.md"
CODE = {"src/payments.py": "def capture(payment):\n    return processor.capture(payment)\n"}


def read(path, pattern="", lines=""):
    return {"action": "read", "path": path, "pattern": pattern, "lines": lines}


def search(pattern, path=""):
    return {"action": "search", "pattern": pattern, "path": path}


def looks_first(lookups, answer):
    """A role that asks for the lookups if it has a turn and has not looked yet, and then gives the answer."""

    def reply(request):
        if lookups and "lookups left" in section(request, "looking") and not section(request, "lookups"):
            return {"lookups": list(lookups)}
        return answer(request) if callable(answer) else answer

    return reply


def writes(models, plan=REFUNDS, name="refunds", reads=tuple(CODE), **fields):
    models.answers("planner", looks_first([read(path) for path in reads], {"name": name, "plan": plan, **fields}))


def asks_first(models, *questions):
    """The planner writes only once it has an answer."""
    written = {"name": "refunds", "plan": REFUNDS}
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

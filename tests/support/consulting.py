"""Scripts /consult and /finalize to a normal end."""

from tests.support.script import section

TASK = "Let merchants refund a card payment"
PROJECT = {"shop/payments.py": "def capture(payment):\n    return processor.charge(payment)\n"}
FOLDER = "docs/plans/card-refunds"
SPEC = f"{FOLDER}/spec-1-send-refunds.md"
KEYED, CAPPED = "A retry reuses the first key.", "A refund over the capture is refused."
PROOFS = {KEYED: "processor.refund(payment, key=refund.key)", CAPPED: "raise OverCapture(payment)"}
HALF_BUILT = {"shop/refunds.py": f"def send(payment, refund):\n    {PROOFS[KEYED]}\n"}
BUILT = {
    "shop/refunds.py": (
        "def send(payment, refund):\n    if refund.amount > payment.captured:\n"
        f"        {PROOFS[CAPPED]}\n    {PROOFS[KEYED]}\n"
    )
}
PLAN = f"# Refunds\n\nOnly a worker calls the processor.\n\n## Acceptance criteria\n\n- {KEYED}\n- [ ] {CAPPED}\n"

OPTIONS = [
    {"text": "In Postgres", "cost": "A migration", "benefit": "One transaction"},
    {"text": "In Redis", "cost": "Can be lost", "benefit": "No migration"},
]
REQUIREMENTS = {
    "title": "Card refunds",
    "goal": "Merchants refund card payments, and none is paid twice.",
    "needs": ["A merchant can refund a captured payment."],
    "out_of_scope": ["Bank transfers."],
    "acceptance": [KEYED, CAPPED],
}
CHOICE = {
    "topic": "Where keys are kept",
    "options": OPTIONS,
    "advice": "Postgres.",
    "decision": "Each refund row holds its key.",
    "reason": "It commits with the refund.",
    "major": True,
}
DESIGN = {
    "overview": "A worker sends each refund with a stored key.",
    "parts": [{"heading": "Sending", "text": "`shop/refunds.py` calls the processor."}],
    "choices": [CHOICE],
}
SLICE = {
    "title": "Send refunds",
    "goal": "Refunds reach the processor once.",
    "steps": ["Add `send` to `shop/refunds.py`."],
    "boundaries": ["Leave `capture` alone."],
    "acceptance": [KEYED, CAPPED],
}


def question(text="Where are keys kept?", **labels):
    """Decisive, weighty and for the consultant, unless the labels say otherwise."""
    usual = {"decisive": True, "impact": "high", "reversible": False, "reach": "local", "needs": "consultant"}
    return {"question": text, "options": OPTIONS, "reason": "It is there already.", **usual, **labels}


def consults(models, complexity="medium", rounds=1, left_open=()):
    """Each phase takes `rounds` rounds (five at most). `left_open` stays open in the requirements until settled."""

    def lead(request):
        designing = section(request, "phase") == "design"
        done = len(section(request, "summary", {}).get("conclusions", [])) + 1 if section(request, "advice") else 0
        revising = not done and section(request, "summary")
        questions = [] if done >= rounds or revising or complexity == "simple" else [question()]
        if not (designing or section(request, "settled-by-the-team")):
            questions += left_open
        changes = [] if designing else section(request, "changes-asked-for", [])
        return {
            "complexity": complexity,
            "draft": DESIGN if designing else REQUIREMENTS | {"needs": REQUIREMENTS["needs"] + changes},
            "conclusions": [f"Point {number} is confirmed by the code." for number in range(1, done + 1)],
            "changed": [f"Round {done} confirmed a point."] if done else [],
            "questions": questions,
        }

    models.answers("lead", lead)
    models.answers("consultant", {"findings": ["`capture` has no key."], "recommendation": "Keep keys in Postgres."})
    models.answers("analyst", {"findings": ["`shop/payments.py` already holds the processor."]})
    models.answers("slicer", {"slices": [SLICE]})


async def consult_to_the_end(pr, task=TASK):
    """On a pull request with no decisions yet, after `consults`."""
    await pr.comment(f"/consult {task}")
    await pr.tick(pr.board("D1"), "A")
    await pr.tick(pr.board("D2"), "A")


def verifies(models, proofs=PROOFS, departures=()):
    """An item is met when the diff holds the proof for words of its text; other items need a live check."""

    def sighting(key, text, diff):
        proof = next((code for words, code in proofs.items() if words in text), None)
        if proof is None:
            return {"id": key, "state": "live", "reason": "Try it in staging."}
        if proof in diff:
            return {"id": key, "state": "met", "quote": proof}
        return {"id": key, "state": "absent", "reason": "No code does this."}

    def verifier(request):
        items = [sighting(key, text, section(request, "diff")) for key, text in section(request, "items").items()]
        return {"items": items, "departures": list(departures)}

    models.answers("verifier", verifier)

"""Scripts the quorum's three roles to a normal end."""

from tests.support.script import section

WAYS = ("Let the database refuse a second refund", "Send refunds from an outbox", "Ask the processor before a retry")


def statement(request, **fields):
    commits = [key for key, entry in section(request, "record").items() if entry.get("is_commit")]
    attempt = {"approach": "Waited longer.", "result": "Still paid twice.", "why_it_failed": "The key still changes."}
    return {
        "goal": "No refund is paid twice",
        "success_criterion": "A retry after a timeout pays nothing.",
        "attempts": [{"entry": key, **attempt} for key in commits[-3:]],
        "whys": [f"Cause {number}." for number in range(1, 6)],
        "bottleneck": "Nothing ties a retry to the first try.",
        "stack": "Python and Postgres.",
        "similar_cases": [{"id": key, "lesson": "The same key."} for key in section(request, "earlier-cases", {})],
        "obstacle": "technical",
        **fields,
    }


def ideas(*approaches):
    return {"ideas": [{"approach": approach} for approach in approaches]}


def synthesis(request, tried=()):
    """Ideas with the same words are one group. It recommends the second of WAYS."""
    groups = {}
    for key, idea in section(request, "ideas").items():
        groups.setdefault(idea["approach"], []).append(key)
    details = {"time": "A day", "risk": "Low", "quality": "Lasting"}
    return {
        "groups": [
            {"ideas": keys, "outcome": way, "already_tried": way in tried, **details} for way, keys in groups.items()
        ],
        "recommended": groups[WAYS[1]][0],
        "reason": "It removes the cause.",
    }


def script_quorum(models):
    models.answers("diagnostician", statement)
    models.answers("pathfinder", ideas(*WAYS))
    models.answers("synthesist", synthesis)

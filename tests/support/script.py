"""Scripted answers for the model stand-in. By default no role finds anything, and the judge upholds what it sees."""

import asyncio
import inspect
import json
import re

ROLE = re.compile(r"Your role: (\S+)")


def role_of(request):
    return ROLE.match(request.task)[1]


def section(request, name, default=None):
    """A tagged section of the prompt: parsed if it is JSON, else as text."""
    match = re.search(rf"<({name}-[0-9a-f]{{10}})>\n(.*?)\n</\1>", request.text, re.S)
    if match is None:
        return default
    try:
        return json.loads(match[2])
    except ValueError:
        return match[2]


def filled(schema, value=None):
    """`value`, with whatever it leaves out made empty, so that a test states only what it is about."""
    kind = schema.get("type")
    if kind == "object":
        return {name: filled(field, (value or {}).get(name)) for name, field in schema["properties"].items()}
    if kind == "array":
        return [filled(schema["items"], each) for each in value or ()]
    if value is not None:
        return value
    return schema["enum"][0] if "enum" in schema else {"string": "", "boolean": False}.get(kind, 0)


def point(quote, severity, kind="design", **fields):
    return {
        "quote": quote,
        "severity": severity,
        "kind": kind,
        "title": f"Trouble with {quote[:60]}",
        "failure": "A timeout leads to a second payment.",
        "fix": "Say how it is prevented.",
        **fields,
    }


def blocker(quote, **fields):
    return point(quote, "critical", **fields)


def warning(quote, **fields):
    return point(quote, "warning", **fields)


def ruling(key, ruling, severity="critical", **fields):
    return {"id": key, "ruling": ruling, "severity": severity, "from_edit": True, **fields}


def dilemma(quote, findings=(), question="Which way?", rewrite=""):
    options = [
        {"text": "Keep it simple", "cost": "Slower refunds", "benefit": "Less code"},
        {"text": "Do it properly", "cost": "", "benefit": "No double payment", "rewrite": rewrite},
    ]
    return {
        "question": question,
        "quote": quote,
        "options": options,
        "recommended": "B",
        "reason": "It is safer.",
        "findings": list(findings),
    }


def _words(text):
    return " ".join(re.findall(r"\w+", text))


class Script:
    def __init__(self):
        self.points = []
        self.standings = {}
        self.scope = {"is_plan": True, "complexity": "moderate", "seats": []}
        self.judgment = {}
        self.replies = {}
        self.server = None
        self._released = asyncio.Event()
        self._released.set()
        self._held_roles = ()

    def finds(self, *points, role="architect", invented=False):
        """The role raises each point whenever the plan holds its quote; the rechecker, when the edit does."""
        self.points += [(role, each, invented) for each in points]

    def seats(self, *roles):
        self.scope["seats"] = [{"role": role, "reason": f"it touches {role}"} for role in roles]

    def confirms_fixed(self, finding, quote):
        self.rules_on(finding, "fixed", quote)

    def rules_on(self, finding, state, quote=""):
        self.standings[finding] = {"id": finding, "state": state, "quote": quote, "reason": "So the plan now reads."}

    def judges(self, **fields):
        self.judgment |= fields

    def answers(self, role, reply):
        """A dict (missing fields are filled in), one of the stand-in's failures, or a function of the request.

        A function that returns None leaves the answer to the script.
        """
        self.replies[role] = reply

    def hold(self, *roles):
        """Calls to these roles (or to all) stay in flight until `release`."""
        self._held_roles = roles
        self._released.clear()

    def release(self):
        self._released.set()

    @property
    def holding(self):
        return not self._released.is_set()

    @property
    def requests(self):
        return self.server.requests

    def asked(self, role):
        return [request for request in self.requests if role_of(request) == role]

    def roles_asked(self, since=0):
        return sorted(role_of(request) for request in self.requests[since:])

    async def __call__(self, request):
        role = role_of(request)
        if not self._held_roles or role in self._held_roles:
            await self._released.wait()
        reply = self.replies.get(role)
        reply = reply(request) if callable(reply) else reply
        reply = await reply if inspect.isawaitable(reply) else reply
        reply = self._usual(role, request) if reply is None else reply
        return filled(request.schema, reply) if isinstance(reply, dict) else reply

    def _usual(self, role, request):
        title = request.schema_title
        if title == "Scope":
            return self.scope
        if title == "ReviewerAnswer":
            return {"findings": self._found(section(request, "plan"), role), "remark": "I stand by it."}
        earlier = [
            self.standings.get(key, {"id": key, "state": "open"}) for key in section(request, "findings-to-recheck", {})
        ]
        if title == "Recheck":
            known = {each["title"] for each in section(request, "findings-to-recheck", {}).values()}
            found = self._found(section(request, "edit"), None)
            plan = _words(section(request, "plan"))
            new = [each for each in found if each["title"] not in known and _words(each["quote"]) in plan]
            return {"earlier": earlier, "findings": new}
        if title == "Judgment":
            docket = section(request, "new-findings")
            rulings = [
                {"id": key, "ruling": "uphold", "severity": each["severity"], "kind": each["kind"], "from_edit": True}
                for key, each in (docket.items() if isinstance(docket, dict) else ())
            ]
            usual = {"rulings": rulings, "earlier": earlier, "confidence": 0.9, "summary": "The panel has read it."}
            return usual | self.judgment
        return {}

    def _found(self, text, role):
        mine = [(each, invented) for by, each, invented in self.points if role in (by, None)]
        words = _words(text) if mine else ""
        return [each for each, invented in mine if (invented and role) or _words(each["quote"]) in words]

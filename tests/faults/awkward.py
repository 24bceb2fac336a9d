"""Awkward input at its limit and past it. Run with a kind of input, it caps itself and prints what became of each."""

import json
import resource
import sys

import handlers.events
from app.config import MAX_CONFIG_BYTES, ConfigError, parse_config
from app.plans import Document, Unreadable, compare
from app.plans.document import MAX_BYTES
from app.privacy import PrivacyFilter
from handlers.markdown import MAX_COMMENT_BYTES

MEMORY_BYTES, CPU_SECONDS = 2**30, 60
# Each is repeated to the size wanted.
PROSE = {
    "one line": "word ",
    "one word": "a",
    "nested quotes": ">",
    "nested lists": "- ",
    "brackets": "[",
    "comments": "a <!--",
}
YAML = {"nested lists": "[", "nested maps": "{a: ", "one line": "a", "many values": "\n- a"}
JSON = {"many values": "0,"}
ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 30)}]\n" for n in range(30))
EVENT = {
    "action": "created",
    "installation": {"id": 1},
    "repository": {"id": 1, "full_name": "acme/shop", "default_branch": "main"},
    "sender": {"login": "author", "type": "User"},
    "issue": {"number": 1, "pull_request": {}},
}


def filled(start, unit, size):
    return (start + unit * (size // len(unit) + 1))[:size]


def plan(unit, size):
    text = filled("# Plan\n\nFirst step.\n\n", unit, size)
    old, new = (
        Document.read("plan.md", each.encode(), PrivacyFilter()) for each in (text, text.replace("First", "Final"))
    )
    assert old.digest != new.digest and compare(old, new).share and new.find("Final step")


def event(body):
    stamp = "2027-01-01T00:00:00Z"
    return json.dumps(EVENT | {"comment": {"id": 1, "body": body, "created_at": stamp, "updated_at": stamp}})


def comment(unit, size):
    [request] = handlers.events.read("issue_comment", event(filled("/panel\n\n", unit, size)).encode())
    PrivacyFilter()(request.command.text)


def config(unit, size):
    parse_config((ALIAS_BOMB if unit is ALIAS_BOMB else filled("paths: ", unit, size)).ljust(size).encode())


def delivery(unit, size):
    start = event("/panel")[:-1] + ', "padding": ['
    assert handlers.events.read(
        "issue_comment", (start + unit * ((size - len(start) - 3) // len(unit)) + "0]}").encode()
    )


KINDS = {
    "plan": (plan, PROSE, MAX_BYTES),
    "comment": (comment, PROSE, MAX_COMMENT_BYTES),
    "config": (config, YAML | {"alias bomb": ALIAS_BOMB}, MAX_CONFIG_BYTES),
    "delivery": (delivery, JSON, 25 * 2**20),
}


def outcome(read, unit, size):
    try:
        read(unit, size)
    except (Unreadable, ConfigError, handlers.events.Malformed) as refusal:
        return str(refusal)
    return "read"


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    read, shapes, limit = KINDS[sys.argv[1]]
    print(json.dumps({name: [outcome(read, unit, limit + over) for over in (0, 1)] for name, unit in shapes.items()}))

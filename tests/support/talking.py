"""Scripted answers for the roles that converse."""

from tests.support.script import section


def hears(models, kind, **fields):
    models.answers("listener", {"kind": kind, **fields})


def says(models, answer, **fields):
    """The listener takes every comment for a question, and this is the answer."""
    hears(models, "question")
    models.answers("responder", {"answer": answer, **fields})


def scouts(models, *lookups):
    """The scout asks for these, and is then content."""
    models.answers("scout", lambda request: {} if section(request, "lookups") else {"lookups": lookups})

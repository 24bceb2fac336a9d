"""Scripted answers for the roles that converse."""


def hears(models, kind, **fields):
    models.answers("listener", {"kind": kind, **fields})


def says(models, answer, **fields):
    """The listener takes every comment for a question, and this is the answer."""
    hears(models, "question")
    models.answers("responder", {"answer": answer, **fields})

"""A document's sections, hidden text, quotes and edits."""

from app.plans.changes import Change, compare
from app.plans.document import Anchor, Document, Unreadable
from app.plans.edits import Edit, Placed, patch, place, revise
from app.plans.links import References, references

__all__ = [
    "Anchor",
    "Change",
    "Document",
    "Edit",
    "Placed",
    "References",
    "Unreadable",
    "compare",
    "patch",
    "place",
    "references",
    "revise",
]

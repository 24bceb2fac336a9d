"""A document's sections, hidden text, quotes and edits."""

from app.plans.alignment import differences
from app.plans.changes import Change, compare
from app.plans.document import Anchor, Document, Unreadable, check_file_size, max_file_bytes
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
    "check_file_size",
    "compare",
    "differences",
    "max_file_bytes",
    "patch",
    "place",
    "references",
    "revise",
]

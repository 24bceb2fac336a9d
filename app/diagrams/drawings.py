"""Reads a drawing's words, and what is joined to what."""

import json
import zlib
from xml.etree import ElementTree

from app.diagrams.drawio import drawio_lines
from app.diagrams.excalidraw import excalidraw_lines
from app.diagrams.kinds import EXCALIDRAW, UnreadableDiagram
from app.diagrams.svg import svg_lines

# What a parser, or a look into its result, raises for a file that is not what its name says.
DAMAGED = (ElementTree.ParseError, ValueError, LookupError, TypeError, AttributeError, RuntimeError, zlib.error)


def drawing_text(path: str, text: str) -> str:
    """One line for each label and each arrow. Positions are left out, so moving a box changes nothing."""
    try:
        if path.lower().endswith(EXCALIDRAW):
            lines = excalidraw_lines(json.loads(text))
        else:
            root = ElementTree.fromstring(text.strip())
            lines = svg_lines(root, text) if path.lower().endswith(".svg") else drawio_lines(root)
    except DAMAGED:
        raise UnreadableDiagram("it is damaged") from None
    if not lines:
        raise UnreadableDiagram("it has no words as text, only shapes")
    return "\n".join(lines)

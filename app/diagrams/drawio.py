"""Reads a draw.io file, packed or not."""

import html
import re
from base64 import b64decode
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from app.diagrams.parts import MOST_UNPACKED, arrow, inflate, inside, one_line

_BREAK = re.compile(r"<(?:br|/?div|/?p|/?li|/?t[dhr]|hr)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<!--[^<>]*-->|</?(?!private\b)[a-z][^<>]*>", re.IGNORECASE)
Cell = dict[str, str]


def drawio_lines(root: Element) -> list[str]:
    pages = root.findall("diagram") or [root]
    lines = []
    room = MOST_UNPACKED
    for page in pages:
        model = page
        if packed := (page.text or "").strip():
            unpacked = inflate(b64decode(packed), header=False)
            room -= len(unpacked)
            if room < 0:
                raise ValueError("it unpacks to too much")
            model = ElementTree.fromstring(unquote(unpacked))
        if shown := _page_lines(_cells(model)):
            lines += [f"Page: {one_line(page.get('name', ''))}", *shown] if len(pages) > 1 else shown
    return lines


def _cells(model: Element) -> dict[str, Cell]:
    """The visible cells, by id. A cell with a link or data is wrapped in an element that holds its id and label."""
    cells: dict[str, Cell] = {}
    hidden = set()
    for element in model.iterfind(".//root/*"):
        wrapped = element.find("mxCell")
        cell = element.attrib | (wrapped.attrib if wrapped is not None else {})
        if cell.get("visible") == "0" or cell.get("parent") in hidden:
            hidden.add(cell.get("id"))
        else:
            cells[cell.get("id", "")] = cell
    return cells


def _label(cell: Cell) -> str:
    value = cell.get("label") or cell.get("value", "")
    if "html=1" in cell.get("style", ""):
        value = html.unescape(_TAG.sub("", _BREAK.sub(" ", value)))
    return one_line(value)


def _page_lines(cells: dict[str, Cell]) -> list[str]:
    labels = {key: _label(cell) for key, cell in cells.items()}
    edges = {key: [labels[key]] for key, cell in cells.items() if cell.get("edge") == "1"}
    lines = []
    for key, cell in cells.items():
        parent = cell.get("parent", "")
        if parent in edges:
            edges[parent].append(labels[key])
        elif cell.get("vertex") == "1" and labels[key]:
            lines.append(inside(labels[key], labels.get(parent, "")))
    for key, own_labels in edges.items():
        edge = cells[key]
        style = edge.get("style", "")
        start = labels.get(edge.get("source", ""), "")
        end = labels.get(edge.get("target", ""), "")
        label = one_line(" ".join(own_labels))
        if start or end or label:
            backward = "startArrow=" in style and "startArrow=none" not in style
            lines.append(arrow(start, end, label, forward="endArrow=none" not in style, backward=backward))
    return lines

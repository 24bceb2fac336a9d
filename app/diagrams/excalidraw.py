"""Reads an Excalidraw scene, from its own file or from an SVG that it was exported with."""

import json
import re
from base64 import b64decode
from typing import Any

from app.diagrams.parts import arrow, inflate, inside, one_line

_PAYLOAD = re.compile(r"<!-- payload-start -->([\w+/=\s]+)<!-- payload-end -->")


def embedded_scene(svg: str) -> Any:
    """The scene that an export carries in a comment, or None."""
    payload = _PAYLOAD.search(svg)
    if payload is None:
        return None
    wrapper = json.loads(b64decode(payload[1]).decode("latin-1"))
    if "encoded" not in wrapper:
        return wrapper
    data = wrapper["encoded"].encode("latin-1")
    return json.loads(inflate(data, header=True) if wrapper.get("compressed") else data)


def excalidraw_lines(scene: Any) -> list[str]:
    elements = {each["id"]: each for each in scene["elements"] if not each.get("isDeleted")}
    texts = [each for each in elements.values() if each["type"] == "text"]
    labels = {key: one_line(each.get("name") or "") for key, each in elements.items()}
    for text in texts:
        labels[text.get("containerId") or text["id"]] = one_line(text.get("originalText") or text["text"])

    def bound_to(element: Any, end: str) -> str:
        return labels.get((element.get(end) or {}).get("elementId", ""), "")

    lines = []
    arrows = []
    for key, element in elements.items():
        start = bound_to(element, "startBinding")
        end = bound_to(element, "endBinding")
        if start or end:
            forward = bool(element.get("endArrowhead", True))
            arrows.append(arrow(start, end, labels[key], forward=forward, backward=bool(element.get("startArrowhead"))))
        elif labels[key]:
            lines.append(inside(labels[key], labels.get(element.get("frameId") or "", "")))
    return [*lines, *arrows]

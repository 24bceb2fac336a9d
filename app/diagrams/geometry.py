"""Just enough of SVG's geometry to tell where a label stands, and where a line starts and ends."""

import re
from collections.abc import Mapping

Point = complex

_NUMBER = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d{1,2})?")
_MOVE = re.compile(r"(translate|matrix)\s?\(([^()]*)\)")
_STEP = re.compile(r"([MLHVCSQTA])([^MLHVCSQTAZ]*)", re.IGNORECASE)
_NUMBERS_IN_A_STEP = {"m": 2, "l": 2, "t": 2, "h": 1, "v": 1, "s": 4, "q": 4, "c": 6, "a": 7}


def numbers(text: str) -> list[float]:
    return [float(each) for each in _NUMBER.findall(text)]


def offset_of(transform: str) -> Point:
    """How far a transform moves its element. Turning and scaling are ignored."""
    offset = 0j
    for kind, arguments in _MOVE.findall(transform):
        values = numbers(arguments)[4 if kind == "matrix" else 0 :]
        offset += complex(*values[:2])
    return offset


def ends_of(name: str, attributes: Mapping[str, str]) -> tuple[Point, Point] | None:
    """Where a line, a polyline or a path starts and ends."""
    if name == "line":
        path = "M " + " ".join(attributes.get(key, "0") for key in ("x1", "y1", "x2", "y2"))
    else:
        path = attributes.get("d") or f"M {attributes.get('points', '')}"
    points = _points(path)
    return (points[0], points[-1]) if len(points) > 1 else None


def _points(path: str) -> list[Point]:
    points = [0j]
    for letter, arguments in _STEP.findall(path):
        values = numbers(arguments)
        size = _NUMBERS_IN_A_STEP.get(letter.lower(), 2)
        for end in range(size, len(values) + 1, size):
            points.append(_after_step(points[-1], letter, values[end - size : end]))
    return points[1:]


def _after_step(here: Point, letter: str, values: list[float]) -> Point:
    base = here if letter.islower() else 0j
    if letter in "Hh":
        return complex(base.real + values[0], here.imag)
    if letter in "Vv":
        return complex(here.real, base.imag + values[0])
    return base + complex(*values[-2:])

"""The kinds of diagram, by the ends of their files' names."""

SOURCES = (
    *(".mmd", ".mermaid", ".puml", ".plantuml", ".pu", ".iuml", ".wsd", ".uml", ".dot", ".gv", ".d2", ".dsl", ".c4"),
    *(".dbml", ".erd", ".nomnoml", ".ditaa", ".diag", ".msc", ".pikchr", ".bob", ".bpmn"),
)
DRAWIO = (".drawio", ".dio", ".drawio.xml")
EXCALIDRAW = (".excalidraw", ".excalidraw.json")
DRAWINGS = (".svg", *DRAWIO, *EXCALIDRAW)  # mostly geometry, from which the words are taken
PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif")
OTHERS = (".pdf", ".svgz", ".heic", ".eps", ".vsd", ".vsdx", ".graffle", ".fig", ".sketch", ".odg", ".tldr", ".dia")


class UnreadableDiagram(Exception):
    """The message says why, in words that follow the file's name."""


def is_diagram(path: str) -> bool:
    return path.lower().endswith((*SOURCES, *DRAWINGS, *PICTURES, *OTHERS))


def is_written(path: str) -> bool:
    """Whether it is a diagram that can be read as text."""
    return path.lower().endswith((*SOURCES, *DRAWINGS))


def is_drawing(path: str) -> bool:
    return path.lower().endswith(DRAWINGS)


def is_picture(path: str) -> bool:
    return path.lower().endswith(PICTURES)

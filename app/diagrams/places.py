"""Finds the diagrams that a document shows or links among a repository's files."""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from app.diagrams.kinds import is_diagram
from app.plans import Document
from app.plans.figures import figures
from app.privacy import PrivacyFilter, has_placeholder

_URL = re.compile(r"(?:[a-z][\w+.-]*:)?//|data:", re.IGNORECASE)
_FILE_ON_GITHUB = re.compile(r"https?://(?:raw\.[^/]+/[^/]+/[^/]+|[^/]+/[^/]+/[^/]+/(?:blob|raw))/(.+)")
_NO_DIAGRAM = re.compile(r"shields\.io|badge|/avatars?\b|\.(?:mp4|webm|mov)$", re.IGNORECASE)
_SITE_ROOT = re.compile(r"^(?:@site/|~/|@/|/)")
LONGEST_ADDRESS = 120
MOST_LINKS = 2_000


@dataclass
class LinkedDiagrams:
    paths: list[str] = field(default_factory=list)
    elsewhere: dict[str, str] = field(default_factory=dict)  # why each of the others is not among the files
    awaited: list[str] = field(default_factory=list)  # where the missing ones would be


def linked_diagrams(document: Document, files: Collection[str], privacy: PrivacyFilter) -> LinkedDiagrams:
    linked = LinkedDiagrams()
    paths: dict[str, None] = {}
    by_filtered_path: dict[str, str] = {}
    for figure in list(dict.fromkeys(figures(document)))[:MOST_LINKS]:
        address = unquote(re.split(r"[#?]", figure.address)[0]).replace("\\", "/")
        address = re.sub(r"(?<=\w) +\d[\d.]*[wx]\b.*", "", address) if not is_diagram(address) else address  # srcset
        if not (figure.embedded or is_diagram(address)):
            continue
        readings = _readings(document.path, address, files)
        if has_placeholder(address):  # the filter has withheld a name in it
            by_filtered_path = by_filtered_path or {str(privacy(path)): path for path in filter(is_diagram, files)}
            readings = (by_filtered_path.get(privacy(each), each) for each in readings)
        if path := next((each for each in readings if each in files), None):
            paths[path] = None
        elif address.startswith("data:"):
            linked.elsewhere[f"a picture in {document.path}"] = "it is pasted into the text, and is no file"
        elif _URL.match(address):
            if figure.embedded and not _NO_DIAGRAM.search(address):
                linked.elsewhere[address[:LONGEST_ADDRESS]] = "it is not in this repository"
        elif is_diagram(address):
            linked.elsewhere[address[:LONGEST_ADDRESS]] = "there is no such file"
            linked.awaited.append(next(_readings(document.path, address, ())))
    linked.paths = list(filter(is_diagram, paths))
    return linked


def _readings(own_path: str, address: str, files: Collection[str]) -> Iterator[str]:
    """The paths that an address may mean, the likeliest first."""
    if on_github := _FILE_ON_GITHUB.fullmatch(address):
        parts = on_github[1].split("/")
        yield from ("/".join(parts[start:]) for start in range(1, len(parts)))  # a branch's name may hold slashes
    if _URL.match(address):
        return
    if address.endswith(".*"):  # Sphinx picks the format
        for suffix in ("svg", "png", "jpg"):
            yield from _readings(own_path, address[:-1] + suffix, files)
    from_root = _SITE_ROOT.sub("", address)
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(own_path), address))
    yield beside if from_root == address else from_root
    # A site's generator serves files from a folder of its own, and a wiki finds them by name.
    namesakes = [path for path in files if path.endswith(f"/{from_root}")]
    if len(namesakes) == 1:
        yield namesakes[0]

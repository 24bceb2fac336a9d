"""The files of its own repository that a plan links or names."""

import posixpath
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from app.plans.document import Document

_LINK = re.compile(
    r"""
      \]\(\s?(?: <([^<>\n]{1,300})> | ((?:[^\s()]|\([^\s()]{0,50}\)){1,300}+) )      # Markdown
    | ^\ {0,3}\[(?!\^)[^\[\]\n]{1,200}\]:\ +<?([^\s<>]{1,300}+)
    | \bhref="([^"\n]{1,300})"
    | <([^\s<>`]{1,300})(?<!_)>`_                                                      # reStructuredText
    | ^\ *+\.\.\ (?:_[^:\n]{1,200}:|(?:literal)?include::)\ +(\S{1,300}+)(?<!_)
    | :(?:download|doc):`(?:[^`<>]{0,200}<)?([^`<>]{1,300})>?`
    | \b(?:link:|xref:|include::)([^\s\[]{1,300}+)\[                                 # AsciiDoc
    | <<([^\s,<>\#]{1,300}\.adoc)
    """,
    re.VERBOSE | re.MULTILINE,
)
_URL = re.compile(r"://[^\s<>\"'`)\]]*+")
_NAME = re.compile(r"[A-Za-z0-9_./@+-]+")
_FILE = re.compile(
    r"(?:\w\.(?:py|pyi|js|jsx|mjs|cjs|ts|tsx|vue|go|rs|java|kt|scala|rb|php|cs|swift|c|h|cc|cpp|hpp|cu|ex|exs|lua|dart"
    r"|sh|sql|proto|graphql|tf|ya?ml|toml|json|ini|cfg|conf|xml|gradle|html|css|md|mdx|rst|adoc|txt)"
    r"|/[\w.-]*\w\.[a-z]{2,8}|\b(?:Dockerfile|Makefile|go\.mod))$"
)
_HOST = re.compile(r"[\w.-]*\w\.(?:com|org|net|io|dev)(?:/|$)")
_MAX_NAME = 200


@dataclass(frozen=True)
class References:
    links: tuple[str, ...]
    mentions: tuple[str, ...]


def references(doc: Document) -> References:
    """What the plan's files link or name, apart from one another."""
    found = [_references_of_file(file) for file in doc.files]
    links = (path for each in found for path in each.links)
    mentions = (path for each in found for path in each.mentions)
    return References(_distinct(links, doc.paths), _distinct(mentions, doc.paths))


def _references_of_file(doc: Document) -> References:
    lines = doc.text.split("\n")
    prose = "\n".join(
        line for block in doc.blocks if block.kind != "code" for line in lines[block.line - 1 : block.end_line]
    )
    links = (_linked_path(doc.path, match) for match in _LINK.finditer(prose))
    names = dict.fromkeys(_NAME.findall(_URL.sub(" ", _LINK.sub(" ", doc.text))))
    return References(_distinct(links), _distinct(map(_mentioned_path, names)))


def _distinct(paths: Iterable[str | None], own_paths: Collection[str] = ()) -> tuple[str, ...]:
    return tuple(dict.fromkeys(path for path in paths if path and path not in own_paths))


def _linked_path(own_path: str, link: re.Match[str]) -> str | None:
    target = unquote(re.split(r"[#?]", next(filter(None, link.groups())))[0])
    if not target or target.startswith("//") or re.search(r"[:\\{\[\x00-\x1f]", target):
        return None
    if link[0].startswith(":doc:"):
        target += ".rst"
    return inside_repository(posixpath.join(posixpath.dirname(own_path), target) if target[0] != "/" else target[1:])


def _mentioned_path(name: str) -> str | None:
    name = name.rstrip(".").lstrip("@+-")
    if len(name) > _MAX_NAME or name.startswith("/") or not _FILE.search(name) or _HOST.match(name):
        return None
    return inside_repository(name)


def inside_repository(path: str) -> str | None:
    path = posixpath.normpath(path)
    return None if path == "." or path.split("/")[0] == ".." else path

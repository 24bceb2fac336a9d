"""The files whose text a document takes in when it is rendered."""

import posixpath
import re
from collections.abc import Iterator

from app.plans.document import Document
from app.plans.formats import Format
from app.plans.links import inside_repository

_IN_MARKDOWN = re.compile(
    r"""
      ^\ *+(?:`{3,}+|:{3,}+)\{(?:literal)?include\}\ ++(\S++)                                # MyST
    | ^\ *+-++8<-++\ ++["']([^"':]++)                                                       # MkDocs
    | \{%-?\ *+include(?:-markdown|_relative)?\ ++["']?([^\s"'%]++)                          # MkDocs, Jekyll, GitBook
    | \{!\ *+([^\s!]++)\ *+!\}
    | \{\{\ *+\#include\ ++([^\s:}]++)                                                      # mdBook
    | \{\{[<%]\ *+(?:include|readfile)\ ++(?:file=)?["']?([^\s"'>%]++)                       # Hugo, Quarto
    | \[!INCLUDE\ *+\[[^\]]{0,200}+\]\(([^\s()]++)\)                                         # DocFX
    | ^::include\{file=["']?([^\s"'}]++)                                                    # GitLab
    | ^(?:import\ [^"']{1,200}?|\})\ from\ ++["']([^"']+\.mdx?)["']                          # MDX
    """,
    re.VERBOSE | re.IGNORECASE,
)
_IN_RST = re.compile(r"^\s*+\.\. ++(?:literal|md)?include:: ++(\S.*)")
_IN_ASCIIDOC = re.compile(r"^include::([^\[]++)\[")
_DIRECTIVES = {
    Format.MARKDOWN: _IN_MARKDOWN,
    Format.MDX: _IN_MARKDOWN,
    Format.RST: _IN_RST,
    Format.ASCIIDOC: _IN_ASCIIDOC,
}
# A fragment named `.inc` or `.txt` is written in the format of whatever includes it.
_IN_A_FRAGMENT = re.compile(f"{_IN_RST.pattern}|{_IN_ASCIIDOC.pattern}")
_ATTRIBUTE = re.compile(r"^:([\w-]++): ++(.++)", re.MULTILINE)
_LONGEST_LINE = 1_000


def includes(file: Document) -> list[tuple[str, ...]]:
    """For each include, the paths that it may mean, the likeliest first. One in hidden text does not count."""
    directive = _DIRECTIVES.get(Format.of(file.path), _IN_A_FRAGMENT)
    found = []
    for number, line in enumerate(file.text.split("\n")):
        if len(line) <= _LONGEST_LINE and directive.search(line):
            found += [_meanings(file, target) for target in _targets(directive, line, file.source.lines[number])]
    return [paths for paths in dict.fromkeys(found) if paths]


def _targets(directive: re.Pattern[str], shown: str, written: str) -> Iterator[str]:
    """The targets as they are written, since the filter may have withheld a name in one."""
    same_includes = len(directive.findall(shown)) == len(directive.findall(written))
    for match in directive.finditer(written if same_includes else shown):
        yield next(filter(None, match.groups())).strip()


def _meanings(file: Document, target: str) -> tuple[str, ...]:
    """Tools start from the file's folder, or else from the root of the docs, which is some folder above it."""
    if "{" in target:
        attributes = {"docdir": "."} | dict(_ATTRIBUTE.findall(file.text))
        target = re.sub(r"\{([\w-]+)\}", lambda name: attributes.get(name[1], name[0]).strip(), target)
    target = target.replace("\\", "/").removeprefix("@site")
    names = file.path.split("/")[:-1]
    folders = ["/".join(names[:depth]) for depth in range(len(names), -1, -1)]
    if target.startswith("."):
        folders = folders[:1]
    paths = (inside_repository(posixpath.join(folder, target.lstrip("/"))) for folder in folders)
    return tuple(path for path in paths if path)

"""Finds the merged plans that include a file, for a pull request that changes only that file.

Any plan could include any file, and reading them all for each pull request would cost too much. So only a file that
looks like a fragment is looked for, and only in the plans nearest to it.
"""

import re
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath
from posixpath import commonpath

from app.config import RepoConfig
from app.deliberation.repository import is_document
from app.plans import Document, includes

MOST_CANDIDATES = 20
# The formats with includes of their own. Markdown has them only through a site's tools.
_INCLUDING = (".rst", ".adoc", ".asciidoc", ".mdx")
_FRAGMENT = re.compile(r"(?:^|/)(?:_|(?:include|partial|snippet|fragment|part)s?/|shared/|common/)|\.inc\b", re.I)


def is_fragment(path: str) -> bool:
    is_text = is_document(path) or path.lower().endswith(".inc")
    return is_text and (path.lower().endswith(_INCLUDING) or _FRAGMENT.search(path) is not None)


def likely_includers(config: RepoConfig, fragments: Collection[str], paths: Iterable[str]) -> list[str]:
    suffixes = {*_INCLUDING, *(PurePosixPath(path).suffix.lower() for path in fragments)} - {".txt"}
    if any(path.lower().endswith(".mdx") for path in fragments):
        suffixes.add(".md")
    plans = [path for path in paths if path.lower().endswith(tuple(suffixes)) and config.is_plan(path)]
    return nearest(plans, fragments)


def nearest(plans: Iterable[str], changed: Collection[str]) -> list[str]:
    nearby = list(changed)[:MOST_CANDIDATES]
    numbers = {number for path in nearby for number in _numbers(path)}  # `images/0042-flow.svg` is RFC 42's

    def nearness(path: str) -> tuple[int, bool, str]:
        shared = max(len(commonpath([path, other])) for other in nearby)
        return shared, not numbers.isdisjoint(_numbers(path)), path

    return sorted(plans, key=nearness, reverse=True)[:MOST_CANDIDATES]


def _numbers(path: str) -> list[str]:
    return [number.lstrip("0") for number in re.findall(r"[0-9]+", path)]


def includes_any(document: Document, paths: Collection[str]) -> bool:
    """Whether it names one of them in an include, even one that has been deleted."""
    return any(path in paths for file in document.files for meanings in includes(file) for path in meanings)

"""What a consultation knows of the project."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from app.deliberation.desk import Desk
from app.llm import count_tokens
from app.plans import Document

MOST_LISTED = 40


def project_facts(desk: Desk) -> dict[str, object]:
    """From the tree's listing alone: no file is read and no model is asked."""
    paths = list(filter(desk.repository.readable, desk.repository.sizes))
    modules = Counter("/".join(path.split("/")[:2]) for path in paths if path.count("/") > 1)
    return {
        "layout": desk.repository.facts,
        "modules": sorted(name for name, _ in modules.most_common(MOST_LISTED)),
        "design documents": sorted(filter(desk.config.is_plan, paths))[-MOST_LISTED:],
    }


async def read_files(desk: Desk, paths: Sequence[str], tokens: int) -> dict[str, Document]:
    """Those that exist and fit, in the order given."""
    files = {}
    for document in await asyncio.gather(*map(desk.repository.document, dict.fromkeys(paths))):
        if document and (size := count_tokens(document.text)) <= tokens:
            files[document.path], tokens = document, tokens - size
    return files

"""What a consultation knows of the project."""

from collections import Counter

from app.deliberation.desk import Desk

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

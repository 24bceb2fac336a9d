"""Where the demo shows what the App's links point to on GitHub."""

import re
from urllib.parse import unquote, urlsplit

from app.demo.scene import Scene

BLOB = re.compile(r"/blob/[0-9a-f]{40}/(.+)")
LINES = re.compile(r"L([0-9]{1,9})(?:-L([0-9]{1,9}))?")


def local_address(scene: Scene, href: str) -> str | None:
    """The demo's address for a link into the stand-in, which has no pages of its own. None for any other link."""
    if not href.startswith(f"{scene.github.web_url}/"):
        return None
    address = urlsplit(href)
    path = address.path.removeprefix(f"/{scene.pull.repo.full_name}")
    if path == f"/pull/{scene.pull.number}/checks":
        return "/report"
    blob = BLOB.fullmatch(path)
    lines = LINES.fullmatch(address.fragment)
    if blob and unquote(blob[1]) != scene.proposal.path:
        return f"{path}?first={lines[1]}&last={lines[2] or lines[1]}#cited" if lines else path
    return f"/#L{lines[1]}" if lines else f"/#{address.fragment}"

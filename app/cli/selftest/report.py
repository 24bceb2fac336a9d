"""The self-test's report, with nothing in it that could not stand in a public bug."""

import os
import platform
import re
from collections import Counter
from collections.abc import Collection
from importlib.metadata import version

from app.cli.selftest.assumptions import ASSUMPTIONS
from app.cli.selftest.results import SelftestResult
from app.local.terminal import one_line, plain
from app.privacy import PrivacyFilter

COLOURS = {"ok": "green", "not checked": "yellow", "failed": "bold red"}
HOST_IN_URL = re.compile(r"://(?:[^/\s]*@)?([\w.-]+)")
ADDRESSES = re.compile(
    r"""\b[a-z][a-z0-9+]*:\\?/\\?/[^\s"'`]*[^\s"'`.,)]        # a URL
    | \barn:[^\s"'`]*[^\s"'`.,)] | \bprojects/[\w-]+          # a cloud account
    | \b\d{1,3}(?:\.\d{1,3}){3}\b
    | (?<![\w:])(?=[0-9a-f:]*::|(?:[0-9a-f]+:){7})[0-9a-f:]{3,}
    | (?<![\w.-])(?:[a-z0-9-]+\.)+(?!(?:md|ya?ml|json)\b)[a-z]{2,}(?![\w-]|\.\w)
    """,
    re.I | re.X,
)


def publishable(text: str, repository: str, token: str) -> str:
    """Takes secrets, addresses and the repository's name out of a text that may quote GitHub, git or a provider."""
    text = ADDRESSES.sub("[address]", one_line(plain(text)).replace(token, "[token]"))
    text = re.sub(re.escape(repository), "OWNER/REPO", text, flags=re.I)
    # A host with no dot looks like any other word, so only the settings can tell.
    for host in HOST_IN_URL.findall(" ".join(os.environ.values())):
        text = re.sub(rf"(?<![\w-]){re.escape(host)}(?![\w-])", "[address]", text)
    return str(PrivacyFilter()(text))


def heading(api_url: str) -> str:
    github = "github.com" if api_url == "https://api.github.com" else "a GitHub at another address"
    kind = "Enterprise Server" if api_url.endswith("/api/v3") else github
    system = f"Python {platform.python_version()} on {platform.system()}"
    return f"Plan Panel {version('plan-panel')} self-test: {system}, against {kind}"


def lines(results: Collection[SelftestResult]) -> list[tuple[str, str]]:
    """Each line with its style: the steps, the assumptions and the totals."""
    claims = {assumption.name: assumption.claim for assumption in ASSUMPTIONS}
    shown = []
    for title, is_assumption in (("Steps", False), ("Assumptions (docs/untested.md)", True)):
        group = [result for result in results if (result.name in claims) == is_assumption]
        width = max(len(result.name) for result in group)
        shown += [("", ""), (title, "bold")]
        for result in group:
            assumed = f" Assumed: {claims[result.name]}" if is_assumption and result.status == "failed" else ""
            shown.append(
                (f"{result.status:11}  {result.name:{width}}  {result.detail}{assumed}", COLOURS[result.status])
            )
    counts = Counter(result.status for result in results)
    failed = ", ".join(result.name for result in results if result.status == "failed")
    totals = f"{counts['ok']} ok, {counts['not checked']} not checked, {counts['failed']} failed"
    return [*shown, ("", ""), (f"{totals}: {failed}" if failed else f"{totals}.", "bold")]

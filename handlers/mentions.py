"""Whom a comment addresses, as GitHub would notify them."""

import re

from handlers.mail import OwnWords
from handlers.markdown import prose_of

PRODUCT_NAME = "plan-panel"  # people may address the App by it, and set-up begins an App's own name with it
MOST_MENTIONS = 50  # GitHub notifies no more
MENTION = r"[@＠](?P<login>(?a:[a-z0-9][a-z0-9_-]{0,38}+))(?:\[bot\])?"

# Not in an address or a path, and not a team or a package's scope.
_IN_PROSE = re.compile(rf"(?<![a-z0-9_/@]){MENTION}(?!/\w|\.[a-z]{{2}})", re.I)


def mentions_in(own: OwnWords) -> tuple[str, ...]:
    """The logins in the writer's own prose, in lower case. One in a quote, in code or in an earlier mail is none."""
    lines = own.lines[: own.certain]
    if not any(map(_IN_PROSE.search, lines)):
        return ()
    logins = dict.fromkeys(match["login"].lower() for match in _IN_PROSE.finditer(prose_of(lines)))
    return tuple(logins)[:MOST_MENTIONS]

"""Characters that a reader cannot see."""

import re

_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180e\u200b\u200e\u200f\u202a-\u202e"
    r"\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0d\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff]"
)
_VISIBLE_ASCII = b"\t\n\r" + bytes(range(0x20, 0x7F))
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}[mK]")
_JOINERS = re.compile(r"[\u200c\u200d\ufe0e\ufe0f][\u200c\u200d\ufe0e\ufe0f]*")
_JOINING = re.compile(r"[\u0600-\u109f\u1780-\u18af\u203c-\u2bff\ufb50-\ufdff\U0001f000-\U0001faff]")


def without_invisible(text: str) -> str:
    """Drops what a reader cannot see, except the joiners that scripts and emoji need."""
    if text.isascii() and not text.encode().translate(None, _VISIBLE_ASCII):
        return text
    text = _INVISIBLE.sub("", _TERMINAL_COLOUR.sub("", text))
    return text if text.isascii() else _JOINERS.sub(_needed_joiner, text)


def _needed_joiner(run: re.Match[str]) -> str:
    joins = run.start() > 0 and _JOINING.match(run.string, run.start() - 1)
    keycap = run.string.startswith("\u20e3", run.end())
    return run[0] if (joins or keycap) and (len(run[0]) == 1 or run[0] == "\ufe0f\u200d") else ""

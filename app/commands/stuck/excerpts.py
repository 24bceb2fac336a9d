"""Makes a log, a comment or a message fit to send. It is filtered before it is cut: half a secret passes the filter."""

import re
from dataclasses import dataclass

from app.commands.stuck.hidden_code import HiddenCode
from app.plans import Document
from app.privacy import PrivacyFilter

SHORT = 2_000  # characters
LONG = 8_000
COLOUR = re.compile(r"\x1b\[[0-9;]*+[A-Za-z]")
LINE_END = re.compile(r"\r\n?")


@dataclass(frozen=True)
class Excerpter:
    privacy: PrivacyFilter
    hidden_code: HiddenCode

    def __call__(self, text: str, chars: int = SHORT) -> str:
        """What a model may see of the text, in about so many characters."""
        return shorten(self.whole(text), chars)

    def whole(self, text: str) -> str:
        raw = LINE_END.sub("\n", COLOUR.sub("", text))
        filtered = Document.of("record.md", raw, self.privacy).text
        return self.hidden_code.remove(raw, filtered).strip()


def shorten(text: str, chars: int) -> str:
    """Cuts out the middle. It keeps more of the end, where a log mostly gives the cause."""
    return text if len(text) <= chars else f"{text[: chars // 4]}\n[…]\n{text[-(chars * 3 // 4) :]}"

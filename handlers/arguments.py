"""Reads the arguments of a command the way people and their phones type them."""

import re
from difflib import get_close_matches

DASH = "[-‐‑‒–—―−－]"
PUNCTUATION = ".,;:!?…。，；：！？"
FILLER = {"", "please", "pls", "thanks", "review", "run", "again", "now", "this", "the", "plan", "пожалуйста"}
_QUOTED = "|".join(
    f"[{marks}]([^{marks}]*+)[{marks}]" for marks in ('"“”„', "'‘’", "`", "«»", "「」")
)  # what is inside excludes the opening mark too, which keeps unclosed quotes linear
_GAP = r"[\s,，、\u200b]*+"
_FLAG = re.compile(rf"{_GAP}({DASH}++)([a-z](?:[a-z_]|{DASH})*+)(?:[=:]|[.!。]*+(?![^\s,]))", re.I)
_WORD = re.compile(
    rf"{_GAP}(?:(?:{_QUOTED})[{PUNCTUATION}]*+(?![^\s,，、])|(?:{_QUOTED})(?=[,，、])|([^\s,，、\u200b]++))"
)
_WHOLLY_QUOTED = re.compile(_QUOTED)
_LEAD_IN = re.compile(rf"\s*+(?:[,:，：]|{DASH}++(?=\s|$))?")
_FILE_NAME = re.compile(r"[/\\]|\.[a-z][a-z0-9]{0,9}$", re.I)
_LOOK_ALIKES = str.maketrans("АВСавсＡＢＣＤａｂｃｄ", "ABCabcABCDabcd")


class UsageError(Exception):
    """One of our commands, typed wrongly."""


class ArgumentReader:
    """A cursor over the rest of a command's line. `below` is the text from there to the next command."""

    def __init__(self, line: str, below: str, *, in_thread: bool = False) -> None:
        self._line = line
        self._at = 0
        self.below = below
        self.in_thread = in_thread

    def peek(self) -> str | None:
        """The next word, less its quotes or closing punctuation. None at the end of the line."""
        match = _WORD.match(self._line, self._at)
        if match is None:
            return None
        *quoted, bare = match.groups()
        return bare.rstrip(PUNCTUATION) if bare else "".join(filter(None, quoted)).strip()

    def take(self) -> str:
        word = self.peek()
        if match := _WORD.match(self._line, self._at):
            self._at = match.end()
        return word or ""

    def peek_flag(self) -> str | None:
        match = _FLAG.match(self._line, self._at)
        return re.sub(f"{DASH}|_", "-", match[2].lower()) if match else None

    def take_flag(self) -> str | None:
        flag = self.peek_flag()
        if match := _FLAG.match(self._line, self._at):
            self._at = match.end()
        return flag

    def take_from_either_end(self, pattern: str) -> str | None:
        """Cut a flag off the start or the end of free text, and return the pattern's group."""
        rest = self.rest().strip()
        match = re.search(rf"^{DASH}{{1,2}}{pattern}(?!\S)|\s{DASH}{{1,2}}{pattern}\.?$", rest, re.I)
        if match is None:
            return None
        self._line = rest[: match.start()] + rest[match.end() :]
        self._at = 0
        return (match[1] or match[2]).lower()

    def rest(self) -> str:
        return self._line[self._at :]

    def text(self) -> str:
        """All that is left, as typed, running on over the lines below."""
        text = f"{_LEAD_IN.sub('', self.rest(), count=1)}\n{self.below}".strip()
        return text[1:-1].strip() if _WHOLLY_QUOTED.fullmatch(text) and text[0] != "`" else text

    def required_text(self, what: str) -> str:
        text = self.text()
        if not text.strip(PUNCTUATION):
            raise UsageError(f"The {what} is missing.")
        return text


def known_flag(flag: str, known: list[str]) -> str:
    if flag not in known:
        raise UsageError(
            f"There is no option {as_code('--' + flag)}.{did_you_mean('--' + flag, [f'--{k}' for k in known])}"
        )
    return flag


def looks_like_path(word: str) -> bool:
    return _FILE_NAME.search(word) is not None


def repository_path(word: str) -> str:
    parts = [part for part in word.replace("\\", "/").split("/") if part not in ("", ".")]
    if not parts or ".." in parts or parts[0].endswith(":") or re.search(r"[\x00-\x1f]", word):
        raise UsageError(f"{as_code(word)} is not a path inside the repository.")
    return "/".join(parts)


def latin(text: str) -> str:
    """Replace the Cyrillic and full-width letters that look like an option's."""
    return text.translate(_LOOK_ALIKES)


def as_code(word: str) -> str:
    """Quotes the start of a typed word as a code span, for a reply."""
    start = word[:60].replace("`", "'")
    return f"`{start}…`" if len(word) > 60 else f"`{start}`"


def did_you_mean(word: str, names: list[str]) -> str:
    close = get_close_matches(word[:60].lower(), names, 1, 0.7)
    return f" Did you mean `{close[0]}`?" if close else ""

"""Separates the writer's own words from what a mail program adds to a reply.

GitHub stores an e-mailed comment whole, with addresses masked as `***@***.***`, and no field says that it came by
mail. Outlook and Apple Mail leave the earlier messages unquoted, so only the text shows where they start.
"""

import re
from typing import NamedTuple

from handlers.markdown import split_lines
from handlers.signatures import without_courtesies, without_signature

LONGEST_HEADER = 400
HEADER_LINES = 8
LONGEST_NAME = 4  # words

_GITHUB_ADDRESS = re.compile(r"\*\*\*@\*\*\*|@\*{1,3}\.\*|(?:notifications@|@reply\.|@noreply\.)github\.com", re.I)
_ADDRESS = re.compile(rf"\w@[\w-]++\.\w|{_GITHUB_ADDRESS.pattern}", re.I)
_TIME = re.compile(r"\d[:.h]\d\d|\b20\d\d|\d/\d\d?/\d\d")

_HEADER = re.compile(r"\**+(?P<label>[^\W\d][^:：*/<>,\d]{0,24}?)\s?\**+[:：]\**+\s*+(?P<value>.*)")
_FROM = re.compile(
    r"from|von|de|da|van|från|fra|od|от|от кого|від|lähettäjä|feladó|kimden|από|מאת|من|dari|từ"
    r"|发件人|寄件者|寄件人|差出人|送信者|보낸 ?사람",
    re.I,
)
_DATE = re.compile(
    r"sent|date|gesendet|datum|envoyé|enviad[oa](?: el| em)?|fecha|data|inviato|verzonden|skickat|sendt|wysłano"
    r"|отправлено|дата|发送时间|日期|送信日時|日時|보낸 ?날짜|날짜",
    re.I,
)
_THREAD_SUBJECT = re.compile(r"(?i:re|aw|sv|fwd?|回复|答复) ?[:：]|\[[\w.-]++/[\w.-]++\].*#\d++\)")

_RULE = re.compile(r"[-_=—–]*+")
_BANNER = re.compile(r"[-_=—]{2,}+\s*+(?P<title>[^\W_][^-_=]{1,40}?)\s*+[-_=—]{2,}+")
_EARLIER_MESSAGE = re.compile(
    r"(?:original|forwarded|replied|reply) ?(?:message|e?-?mail)|original"
    r"|(?:ursprüngliche|weitergeleitete|original)[ -]?nachricht|message (?:d['’]origine|original|transféré)"
    r"|mensaje (?:original|reenviado)|mensagem (?:original|encaminhada)|messaggio (?:originale|inoltrato)"
    r"|oorspronkelijk bericht|(?:исходное|пересылаемое) сообщение"
    r"|(?:原始|回复的原|转发的?)[邮郵]件|元のメッセージ|원본 ?메시지",
    re.I,
)
_WROTE = re.compile(
    r"\b(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|kirjoitti|napisał|napsal|yazdı"
    r"|пишет|писал|написал|написав)|写道|寫道|のメール|書きました|작성",
    re.I,
)
_ON_SOMEONE_WROTE = re.compile(r"On\s.*\swrote\s?:")
_ON_A_DATE = re.compile(r"(?:On|Am|Le|El|Em|Op|Den|Il giorno|W dniu|在) (?:[^\W\d]{2,9}\.?,? ){0,2}\d")
_NOTIFICATION = re.compile(
    r"\S++ (?:(?:left a comment|created an issue) \([\w.-]++/[\w.-]++#\d++\)"
    r"|(?:commented on|approved|requested changes on) this pull request\.$)"
)
_FOOTER = re.compile(
    r"(?:^|—\s*+)(?:Reply to this email directly|You are receiving this because|Message ID: ?(?:<|\*\*\*@))"
)
_FENCE = re.compile(r" {0,3}(?:```[^`]*+$|~~~)")


class OwnWords(NamedTuple):
    lines: list[str]
    certain: int  # so many of the lines are surely the writer's; the rest could be an earlier message
    whole: list[str]  # the lines of the comment as it came

    @property
    def text(self) -> str:
        return "\n".join(self.lines).rstrip()


def own_words(body: str) -> OwnWords:
    """The comment without the earlier messages, the signature and GitHub's footer."""
    lines = split_lines(body)
    plain = plain_lines(lines)
    footers = [index for index, line in enumerate(plain) if _FOOTER.search(line.lstrip("> "))]
    # With its footer unquoted, the whole of the earlier message is.
    footer = next((index for index in footers if not plain[index].startswith(">")), None)
    quoted_notification = _start_of_quote(plain, footers[0]) if footers and footer is None else None
    kept: list[str] = []
    doubts: list[int] = []
    by_mail = bool(footers)
    index = 0
    while index < len(lines) and index != footer:
        ahead = [line.lstrip("> ") for line in plain[index : index + HEADER_LINES]]
        if _opens_a_message(ahead, by_mail=bool(footers)) and not plain[index].startswith(">"):
            by_mail = True
            break
        length = _attribution(ahead)
        if not (length or index == quoted_notification):
            if is_sender_line(plain[index]) and _ADDRESS.search(plain[index]):
                doubts.append(len(kept))
            kept.append(lines[index])
            index += 1
            continue
        by_mail = True
        kept.append(_glued_before(plain[index]))
        after_quote = _end_of_quote(plain, index, length)
        if after_quote is None or footer is not None:
            break
        # Some people answer below the quote. But an unquoted message can also start by quoting another.
        if not (footers or doubts) and without_courtesies(kept[-HEADER_LINES:]):
            doubts.append(len(kept))
        index = after_quote
    if index == footer:  # nothing showed where the notification starts
        doubts.append(_end_of_first_paragraph(kept))
        kept.append(_FOOTER.split(plain[index])[0])
    while by_mail and kept and _RULE.fullmatch(kept[-1].strip()):
        kept.pop()
    kept = without_signature(kept, by_mail=by_mail)
    return OwnWords(kept, min(doubts, default=len(kept)), lines)


def _end_of_first_paragraph(lines: list[str]) -> int:
    ends = (index for index in range(1, len(lines)) if lines[index - 1].strip() and not lines[index].strip())
    return next(ends, len(lines))


def is_sender_line(line: str) -> bool:
    """Whether it is "From:", in any language, and no more than a name and an address."""
    header = _HEADER.match(line.strip())
    if header is None or not _FROM.fullmatch(header["label"]):
        return False
    return len(header["value"].split()) <= LONGEST_NAME or _ADDRESS.search(header["value"]) is not None


def plain_lines(lines: list[str]) -> list[str]:
    """The lines with plain spaces, and those in fenced code blanked: a mail shown there is an example."""
    plain = []
    fenced = False
    for line in lines:
        fenced ^= bool(_FENCE.match(line))
        plain.append("" if fenced else " ".join(re.sub("&nbsp;|[\u200b\u200e\u200f\ufeff]", " ", line).split()))
    return plain


def _opens_a_message(lines: list[str], *, by_mail: bool) -> bool:
    """Whether an earlier message starts here, with a banner, its headers or a notification's first line."""
    banner = _BANNER.match(lines[0])
    if banner and (_EARLIER_MESSAGE.fullmatch(banner["title"]) or _is_header_block(lines[1:], by_mail)):
        return True
    if _NOTIFICATION.match(lines[0]) or lines[0] == "Begin forwarded message:":
        return True
    return _is_header_block(lines, by_mail)


def _is_header_block(lines: list[str], by_mail: bool) -> bool:
    """Whether a mail's headers start here. A lone "From:" is not enough: people and plans write that too."""
    if not lines or not (first := _HEADER.match(lines[0])):
        return False
    from_github = _GITHUB_ADDRESS.search(first["value"]) is not None
    others = [header for line in lines[1:] if (header := _HEADER.match(line))]
    about_a_thread = any(_THREAD_SUBJECT.match(header["value"]) for header in others)
    in_a_block = len(lines) > 1 and _HEADER.match(lines[1]) is not None
    if not _FROM.fullmatch(first["label"]):
        return (from_github and in_a_block) or bool(by_mail and _THREAD_SUBJECT.match(first["value"]))
    addressed = _ADDRESS.search(first["value"]) is not None
    dated = any(_DATE.fullmatch(header["label"]) for header in others)
    signs = [by_mail, addressed, dated, len(others) > 1 and dated]
    return from_github or about_a_thread or sum(signs) >= 2


def _attribution(lines: list[str]) -> int:
    """How many lines "On DATE, NAME wrote:" takes, in any language. Mail programs wrap it."""
    if not lines[0]:
        return 0
    if _WROTE.search(lines[0]) and _GITHUB_ADDRESS.search(lines[0]) and _TIME.search(lines[0]):
        return 1  # Apple Mail may run the earlier message on in the same line
    starts_one = _ON_A_DATE.match(lines[0]) or _TIME.search(lines[0]) or _ADDRESS.search(lines[0])
    for length in (1, 2, 3) if starts_one and not lines[0].startswith("/") else (1,):
        text = " ".join(lines[:length])
        if len(text) > LONGEST_HEADER or not all(lines[:length]):
            return 0
        if text.endswith((":", "：")):
            complete_below = length > 1 and _is_attribution(" ".join(lines[1:length])) and _TIME.search(lines[1])
            return length if _is_attribution(text) and not complete_below else 0
    return 0


def _is_attribution(text: str) -> bool:
    if _ON_SOMEONE_WROTE.fullmatch(text) or _GITHUB_ADDRESS.search(text):
        return True
    signs = [pattern.search(text) is not None for pattern in (_WROTE, _TIME, _ADDRESS)]
    return sum(signs) >= 2 and not text.startswith("/")


def _glued_before(line: str) -> str:
    """What precedes "On DATE" in its line: from Apple Mail, the line breaks around it get lost."""
    match = _ON_A_DATE.search(line)
    return line[: match.start()] if match and not line.startswith(">") and not _HEADER.fullmatch(line) else ""


def _start_of_quote(lines: list[str], index: int) -> int:
    while index and lines[index - 1].startswith(">"):
        index -= 1
    return index


def _end_of_quote(lines: list[str], start: int, length: int) -> int | None:
    """Where the earlier message ends, if it is quoted with ">"."""
    index = start if lines[start].startswith(">") else start + length
    while index < len(lines) and not lines[index]:
        index += 1
    if index == len(lines) or not lines[index].startswith(">"):
        return None
    # A long quoted line may be wrapped with no ">", so only a blank line ends the quote.
    while index < len(lines) and (lines[index - 1] or lines[index][:1] in ("", ">")):
        index += 1
    return index

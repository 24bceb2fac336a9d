"""The greeting and the signature around a message."""

import re

from handlers.stance import objects, refuses

LONGEST_SIGNATURE = 12  # lines
LONGEST_LINE = 100

_DEVICE = r"(?:iPhone|iPad|Android|Samsung|Galaxy|Huawei|Xiaomi|Pixel|BlackBerry|Outlook|Gmail|Yahoo|Proton|Mail\b)"
# What a phone or a mail program adds. Apple Mail may lose the line break before it.
_PROGRAM_LINE = re.compile(
    r"(?:Sent (?:from|via|with|using)|Get(?= Outlook)|Von meinem|Gesendet (?:von|mit)|Envoyé (?:de|depuis|à partir)"
    r"|Enviado (?:desde|do|de)|Inviato da|Verstuurd vanaf|Verzonden (?:vanaf|met)|Skickat från|Sendt fra|Wysłane z"
    r"|Отправлено (?:с|из)|(?:Obtener|Obter|Télécharger|Scarica|Получить|获取)(?= ?(?:o )?Outlook)"
    r"|发自我的|從我的|나의)"
    rf" ?(?:\w++ ){{0,3}}?(?:{_DEVICE}|(?:smart|cell ?)?phone|mobile|мобильной|手机)[\w ]{{0,30}}+\.?(?: ?<\S*+)?$"
    rf"|{_DEVICE}から送信$|^Outlook (?:für|for|voor) (?:iOS|Android)\b.*"
)
_LEGAL_NOTICE = re.compile(
    r"confidentiality notice\b|(?:disclaimer: )?(?:this e-?mail|this message|diese e-mail|ce message)\b"
    r".*(?:confiden[tc]i|vertraulich|intended (?:only|solely))",
    re.I,
)
_CLOSING = re.compile(
    r"(?i:(?:(?:with )?(?:best|kind|warm|many) )?(?:regards|wishes|thanks)(?: (?:and|&) (?:best )?regards)?"
    r"|thank you|thx|best|all the best|cheers|sincerely|br|rgds"
    r"|(?:(?:mit )?(?:freundlichen?|besten?|viele|liebe|schöne) )?gr[üu](?:ß|ss)(?:en?)?|danke|mfg|vg|lg"
    r"|(?:bien )?cordialement|merci|(?:un )?saludos?(?: cordiales)?|gracias|atentamente|atenciosamente|obrigad[oa]"
    r"|(?:cordiali )?saluti|grazie|(?:met vriendelijke )?groet(?:en)?|mvh|med vänlig hälsning|pozdrawiam"
    r"|с уважением|спасибо|谢谢|此致|祝好|(?:以上、?)?よろしくお願い(?:いた)?します|감사합니다)"
    r"(?:[,.!，。！]*+|[,，] ?(?P<name>.++))"
)
_GREETING = re.compile(
    r"(?:hi|hello|hey|dear|good morning|hallo|bonjour|salut|hola|olá|ciao|привет|здравствуйте|добрый день|你好|您好)"
    r"(?: [\w@-]++){0,2}[,.!:，！]?",
    re.I,
)
_POSTSCRIPT = re.compile(r"p\.? ?s\b", re.I)
_CONTACT = re.compile(r"\+\d[\d ()-]{6}|\d{3}[ .-]\d{3,4}[ .-]\d{4}|[\w*]@[\w*]|www\.| \| ")
_NAME = re.compile(r"[-–—~/]{0,2} ?(?P<words>[^\W\d][\w.'’-]*+(?: [^\W\d][\w.'’-]*+){0,4})(?: ?[,|(].*)?")
_NOT_A_NAME = re.compile(r"(?:no|not|nope|yes|wait|maybe|or|but|actually|option|[a-d])\b(?!\. \w)", re.I)


def without_signature(lines: list[str], *, by_mail: bool) -> list[str]:
    """The lines above the signature. Unless it is known to be a mail, only a short ending can be one."""
    filled = [index for index, line in enumerate(lines) if line.strip()]
    for position, index in enumerate(filled):
        if not by_mail and len(filled) - position > LONGEST_SIGNATURE:
            continue
        line = " ".join(lines[index].split())
        added = _PROGRAM_LINE.search(line, max(0, len(line) - 2 * LONGEST_LINE))
        if added and (added.start() == 0 or by_mail):
            return _without_sign_off([*lines[:index], line[: added.start()]], by_mail)
        if position and (line == "--" or _LEGAL_NOTICE.match(line)):
            return _without_sign_off(lines[:index], by_mail)
    return _without_sign_off(lines, by_mail)


def is_greeting(line: str) -> bool:
    return _GREETING.fullmatch(line) is not None


def is_name(line: str) -> bool:
    """Whether the line could be a person's name, perhaps with a title after it."""
    name = _NAME.fullmatch(line)
    if name is None or _NOT_A_NAME.match(name["words"]) or refuses(line):
        return False
    words = name["words"].split()
    return not (words[0][0].islower() or words[-1][0].islower() or _is_sentence(line))


def without_courtesies(lines: list[str]) -> list[str]:
    """The lines that are not blank, less a greeting above them and a signature below."""
    filled = [line.strip() for line in lines if line.strip()]
    if filled and is_greeting(filled[0]):
        filled = filled[1:]
    signed = len(filled) > 1 and _is_signed(filled[1:])
    return filled[:1] if signed else filled


def _without_sign_off(lines: list[str], by_mail: bool) -> list[str]:
    filled = [index for index, line in enumerate(lines) if line.strip()]
    for index in filled[1:][-LONGEST_SIGNATURE:]:
        ending = [line.strip() for line in lines[index:] if line.strip()]
        if any(re.match(r"[/／]\w{4}|@|[-*] \[|```", line) for line in ending):
            continue  # a command, a tick or code is part of the message
        if _is_closing(ending, by_mail):
            return lines[:index]
        # A name and a title look like a short list, so it takes a way to reach the person, or a mail.
        above = lines[filled[filled.index(index) - 1]]
        apart = not lines[index - 1].strip() and not above.rstrip().endswith(":")
        likely = any(map(_CONTACT.search, ending)) or (by_mail and " " in ending[0])
        if apart and likely and len(ending) > 1 and _is_name_block(ending):
            return lines[:index]
    return lines


def _is_closing(lines: list[str], by_mail: bool) -> bool:
    closing = _CLOSING.fullmatch(lines[0])
    if closing is None:
        return False
    below = [closing["name"], *lines[1:]] if closing["name"] else lines[1:]
    if by_mail and not any(map(_POSTSCRIPT.match, below)):
        below = below[:1]  # a company may add any sentence under the name
    return not below or _is_name_block(below) or (len(below) == 1 and below[0].isalpha())


def _is_name_block(lines: list[str]) -> bool:
    """A name, and under it only short lines that are no sentences."""
    return is_name(lines[0]) and not any(_is_sentence(line) or refuses(line) for line in lines[1:])


def _is_signed(lines: list[str]) -> bool:
    """A name, and under it nothing that objects: a motto or a notice is a sentence too."""
    runs_on = any(line[0].islower() and _is_sentence(line) for line in lines)
    another_option = any(len(line.strip("*.):")) == 1 for line in lines[1:])
    objection = any(objects(line) or refuses(line) for line in lines)
    return is_name(lines[0]) and not (runs_on or another_option or objection)


def _is_sentence(line: str) -> bool:
    small_words = sum(word.isalpha() and word.islower() for word in line.split())
    unspaced = len(line) > 8 and line.isalpha() and line.lower() == line.upper()  # Chinese or Japanese
    return len(line) > LONGEST_LINE or line.endswith(("?", "!", "？", "。")) or small_words > 3 or unspaced

"""Secrets that follow their label, in config, source and prose."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from app.privacy.labels import FOREIGN_PASSWORDS, Judge, judge_for
from app.privacy.literals import LiteralValue, value_at
from app.privacy.rules import CasedText, PrivacyRule, SecretSpan
from app.privacy.values import Literalness, is_generated, is_known_word, is_password

_STEMS = ("pass", "pw", "psk", "pepper", "secret", "token", "credential", "key", "auth", *FOREIGN_PASSWORDS)
_ENOUGH_TO_JUDGE = 200
_LONG_RUN = re.compile(r"""[^\s"'`\\&;,?<]{200,}+""")  # read once as a value, and not again for each label in it
_NAME_REST = re.compile(r"[A-Za-z0-9_-]{0,60}+")
_NAME_START = re.compile(r"[A-Za-z0-9_.-]{0,60}+")

_END_OF_NAME = r"""(?:\\?["'`]|&quot;)?\]?(?:[ ]\([\w ]{1,20}\))?(?:\*\*)?"""
_QUOTE_AHEAD = r"""(?=[bru@NE]?\\?["'])"""
_TYPE = r"(?::[ ]?[\w&'\[\]<>.?| ]{1,40}?|[ ]string|\[\d*\]|[ ]?\{[ ]get;[ \w;]{0,20}\})"
_WRAPPER = (
    r"(?:new[ ])?(?:Secret\w*|\w*String(?:::from|\.from)?|\[\]byte|Some|Buffer\.from|Field|sensitive)\((?:default=)?"
    r"""|[\w.]{0,30}(?i:getenv|environ\.get|env|env\.fetch)\(["'][A-Z_]+["'],[ ]?(?=["'])|\{\{[ ]?default[ ](?=")"""
    r"|(?:![!a-z]+|&[\w-]+)[ ]"
)
_NEXT_LINE = r"[ \r]{0,8}+\n[ \t>#+-]{0,80}+"
_NEXT_ITEM = r"[ \r]{0,8}+\n[ \t]{0,80}+-[ ](?![\w-]{1,40}+:)"
_ALONE_BELOW = (
    r"""[ \r]{0,8}+\n[ \t]{1,80}+(?=(?:"[^"\n]{1,200}+"|'[^'\n]{1,200}+'|[^\s:=(]{1,200}+=*+)[;)]?[ \r]*+$)"""
)
_DEFAULT_KEY = r"""\\?["']?\b(?i:(?:parameter|default|string)?_?value|default|secret_?(?:string|data))\\?["']?"""
_OTHER_SETTING = r"""(?![\w"']{0,12}(?i:name|key)\b)[\w"'-]{1,30}+[ \t]*+[:=][^\n{}]{1,300}+"""

# What may stand between a label and its value. The first that fits names the form.
_LINK = re.compile(
    rf"""
      (?P<element>["']?(?:[ ][^<>\n]{{0,100}}+)?>\s{{0,80}}+(?:<!\[CDATA\[|<value>)?(?=[^<\n]{{1,4000}}+\s{{0,80}}+</))
    | (?P<key_element></(?:key|name)>\s{{0,80}}+<(?:string|value)>)
    | (?P<variable>"[ ]\{{[ ]*+(?:\r?\n(?![ \t]*+variable|\}})[^\r\n]{{0,300}}+){{0,25}}?{_NEXT_LINE}default[ ]*+=[ ]*+)
    | (?P<list>{_END_OF_NAME}(?::{_NEXT_ITEM}|[ ]?[:=][ ]?\[\s{{0,80}}+{_QUOTE_AHEAD}))
    | (?P<entry>{_END_OF_NAME}[ \t]*+[,:{{]?[ \t]*+\{{?
        (?:(?:{_NEXT_LINE}|[ ]*+){_OTHER_SETTING}(?=\n)|\r?\n[ \t]{{0,80}}+(?:\#[^\n]{{0,200}}+)?(?=\r?\n)){{0,6}}?
        (?:{_NEXT_LINE}|[ ]*+){_DEFAULT_KEY}[ \t]*+[:=][ \t]*+(?:[|>][-+]?{_NEXT_LINE})?)
    | (?P<block>{_END_OF_NAME}[ ]?(?::[ ]*+[|>][-+]?|=[ ]?<<[-~]?[A-Z]+){_NEXT_LINE})
    | (?P<shell_default>:[-=](?=[^\s}}]{{1,200}}+\}}))
    | (?P<assignment>{_END_OF_NAME}(?:{_TYPE}(?=[ ]=|=["'][\w!@$]))?[ \t]{{0,40}}+
        (?::=|=>|[?|]{{0,2}}=(?!=)|(?<![ ]):(?!:)|:(?![\w:])|：)
        (?:\*\*)?[ \t]{{0,40}}+(?:\(?{_ALONE_BELOW})?(?:{_WRAPPER})?)
    | (?P<fallback>{_END_OF_NAME}\)?[ ]?(?:or|\|\||\?\?|\?:|[=!]==?|\{{|\|[ ]?default[ (]
        |\.(?:unwrap_or|orElse|equals)\()[ ]?{_QUOTE_AHEAD})
    | (?P<argument>\\?["'],\s{{0,80}}+(?:default(?:Value)?[ ]?[=:][ ]?)?{_QUOTE_AHEAD})
    | (?P<call>\({_QUOTE_AHEAD})
    | (?P<cell>{_END_OF_NAME}[ ]{{0,80}}+\|[ ]{{1,80}}+)
    | (?P<sentence>[`*]{{0,2}}(?:[ ](?:for|of|on|FOR)(?:[ ][^\s:]{{1,40}}+(?<![.,;])){{1,4}}?)?
        (?:[ ](?:is|was|will[ ]be|to)(?:[ ](?:now|still|currently|set[ ]to))?:?[ ]
        |:[ ]|[ ][-–—=][ ]|[ ]?[是为][:：]?[ ]?))
    | (?P<space>[`*]{{0,2}}[ \t]{{1,40}}+)
    """,
    re.VERBOSE | re.MULTILINE,
)
_VALUE_ABOVE = re.compile(r"""\bvalue["']?[ ]?[:=][ ]?([^\n]{1,200}?),?\s+["']?(?:name|key)["']?[ ]?[:=][ ]?["']?\Z""")
_LIST_ITEM_START = re.compile(r"(?:- |\{\s*[\"']?|<\w+ )\Z")
_TAG_START = re.compile(r"""<(?:\w+:)?\Z|\b(?:name|key)=["']\Z""")
_ENCIPHERED = re.compile(r"""\b(?:algorithm=|(?:encrypted|hashed)=["']true)""")
_CAPTION = re.compile(r"[A-Z][A-Za-z -]+:?")
_FIRST_ARGUMENT = re.compile(r"""\(\s*\\?["'][\w:/]*\Z""")
_OPENS_A_BLOCK = re.compile(r"""["']?[ ]?[:{]""")
_ENTRY_NAME = re.compile(r"""(?i:name|key|id|variable)\\?["']?[ \t:=]+\\?["']?[\w:/]*\Z""")
_ITEM_BREAK = re.compile(rf"""["']?(?:{_NEXT_ITEM}|,\s{{0,80}}+{_QUOTE_AHEAD})""")
_PHRASE_AS_A_VALUE = re.compile(r""": ["'](?:[A-Z][^"'\n ]*+ |[^"'\n]*?[^\x00-\x7f])""")
_ELEMENT_TEXT = re.compile(r"(?:(?!\]\]>)[^<\n])*+")
_UNTIL_BRACE = re.compile(r"[^\s}]*+")
_END_OF_LINE = re.compile(r"[ \t]*+(?:\r?$|[ ]#)", re.MULTILINE)
_UNTIL_SPACE = re.compile(r"""[^\s"'`\\]{1,4000}+""")
_RUN = re.compile(r"\S{8,200}+(?!\S)")
_WORDS_TO_LINE_END = re.compile(r"[A-Za-z]{2,20}+(?: [A-Za-z\d]{1,20}+){2,7}+(?=[ \t]*+(?:\r?$|#))", re.MULTILINE)
_MARGIN = re.compile(r"[ \t>#+-]*+")
_LINE_START = re.compile(r"(?P<indent>[ \t]*+)(?:- |export |ENV |ARG )?")
_SETTER = re.compile(r"(?i:env|fetch|define|set|put|config|default|property|flag\.String|cfg)[\w.:]*\(\s*\\?[\"']\Z")
_DIRECTIVE = re.compile(r"(?:\b(?:ENV|setx?|setenv|SetEnv|login \S+) )\Z")
_INI_SECTION = re.compile(r"^\[[\w .:-]+\]\r?\n(?:[\w#;.-][^\n]*+\n|\r?\n)*+\Z", re.MULTILINE)
_CONNECTION_STRING = re.compile(r"(?:\w=[^;\n]*;[ ]?|[?&]|\b(?:user|dbname|host)=\w+ |-D)\Z")


class _Label(NamedTuple):
    name: str
    judge: Judge
    before: str  # the text just above and to the left

    @property
    def left(self) -> str:
        """What stands before the label on its line."""
        return self.before.rpartition("\n")[2]


def _labelled_values(stem: re.Pattern[str], text: CasedText) -> Iterator[SecretSpan]:
    done = 0
    for match in stem.finditer(text.lower):
        if match.start() < done:
            continue
        start, done = _name_around(text.exact, *match.span())
        name = text.exact[start:done]
        judge = judge_for(name)
        if judge is None:
            continue
        before = text.exact[max(0, start - 240) : start]
        follows_a_user = name in ("pass", "pw") and "user" in before[-80:]
        label = _Label(name, is_password if follows_a_user else judge, before)
        for value in [*_secrets_after(text.exact, done, label), *_secrets_above(text.exact, start, label)]:
            done = max(done, value.end)
            yield SecretSpan(value.start, value.end, "credential")
        done += len(_take(_LONG_RUN, text.exact, done))


def _name_around(text: str, start: int, end: int) -> tuple[int, int]:
    backwards = text[max(0, start - 60) : start][::-1]
    start -= len(_take(_NAME_START, backwards, 0))
    if start and text.startswith(("\\n", "\\t"), start - 1):
        start += 1
    return start, end + len(_take(_NAME_REST, text, end))


def _secrets_after(text: str, offset: int, label: _Label) -> Iterator[LiteralValue]:
    link = _LINK.match(text, offset)
    if link is None or not _is_a_link(link, label):
        return
    value, literalness = _read(text, link, label)
    while value and label.judge(value.text[:_ENOUGH_TO_JUDGE], literalness):
        yield value
        next_item = _ITEM_BREAK.match(text, value.end) if link.lastgroup == "list" else None
        value = value_at(text, next_item.end()) if next_item else None


def _is_a_link(link: re.Match[str], label: _Label) -> bool:
    """Many things come after a word without being its value."""
    match link.lastgroup:
        case "argument":
            return label.name.startswith("--") or _FIRST_ARGUMENT.search(label.before[-60:]) is not None
        case "entry":
            before = label.before[-100:]
            return bool(_OPENS_A_BLOCK.match(link[0]) or _ENTRY_NAME.search(before) or _FIRST_ARGUMENT.search(before))
        case "assignment":
            is_part_of_an_arn = link[0] == ":" and label.before.endswith(":")
            return not is_part_of_an_arn
        case "block":
            margin = _take(_MARGIN, label.left, 0)
            is_indented = len(link[0].rpartition("\n")[2]) > len(margin)
            return is_indented or "<<" in link[0]
        case "sentence" | "space":
            is_a_value_itself = label.before.endswith(("=", "$"))
            return label.name not in ("pass", "Pass") and not is_a_value_itself
        case _:
            return True


def _secrets_above(text: str, offset: int, label: _Label) -> Iterator[LiteralValue]:
    """Finds the value of an entry that gives its `value` before its `name`."""
    above = _VALUE_ABOVE.search(label.before) if "value" in label.before else None
    if above is None or not _LIST_ITEM_START.search(label.before, 0, above.start()):
        return
    value = value_at(text, offset - len(label.before) + above.start(1))
    if value and label.judge(value.text, Literalness.LITERAL):
        yield value


def _read(text: str, link: re.Match[str], label: _Label) -> tuple[LiteralValue | None, Literalness]:
    """Reads the value after the link, and says how literally its form means it."""
    form = link.lastgroup
    start = link.end()
    if form in ("element", "key_element"):
        return _read_element(text, link, label), Literalness.LITERAL
    if form == "shell_default" or (link[0] == ":" and label.before.endswith("${")):
        return LiteralValue(start, _take(_UNTIL_BRACE, text, start), ""), Literalness.LITERAL
    value = value_at(text, start)
    if form in ("assignment", "block") and (uncut := _read_uncut(text, link, label, value)):
        return uncut, Literalness.LITERAL
    if value is None or _is_in_an_unrelated_string(link, value):
        return None, Literalness.LOOSE
    if value.is_string:
        return value, _literalness_of_string(link, label, value)
    if form == "assignment" and not value.quote:
        return _read_unquoted(text, link, label, value)
    return value, _literalness_of_word(link, label)


def _read_uncut(text: str, link: re.Match[str], label: _Label, value: LiteralValue | None) -> LiteralValue | None:
    """Reads an unquoted password that holds what would end any other value: spaces, quotes or other symbols."""
    run = _take(_RUN, text, link.end())
    if value and value.quote and value.end + 3 >= link.end() + len(run):
        return None
    starts_line = _LINE_START.fullmatch(label.left) is not None
    if starts_line and (words := _take(_WORDS_TO_LINE_END, text, link.end())):
        is_setting = link[0] == "=" or link.lastgroup == "block" or label.name.isupper()
        return LiteralValue(link.end(), words, "") if _are_own_words(words, is_setting) else None
    stands_alone = starts_line and _END_OF_LINE.match(text, link.end() + len(run))
    is_in_prose = link[0].endswith(" ") and not re.search(r"""["'`({]""", label.left)
    if not stands_alone:
        run = run.rstrip(".,;") if is_in_prose else ""
    return LiteralValue(link.end(), run, "") if is_generated(run) else None


def _are_own_words(phrase: str, is_setting: bool) -> bool:
    """Tells a passphrase from a description, and from a password with a command after it."""
    words = phrase.split()
    if not is_setting and (len(words) < 4 or sum(is_known_word(word.lower()) for word in words[1:])):
        return False
    return is_password(phrase, Literalness.LITERAL)


def _read_element(text: str, link: re.Match[str], label: _Label) -> LiteralValue | None:
    is_tag = link.lastgroup == "key_element" or _TAG_START.search(label.before[-40:])
    if not is_tag or _ENCIPHERED.search(link[0]):
        return None
    content = _take(_ELEMENT_TEXT, text, link.end()).rstrip()
    is_translation = label.before.endswith('<string name="') and _CAPTION.fullmatch(content)
    return None if is_translation else LiteralValue(link.end(), content, "")


def _is_in_an_unrelated_string(link: re.Match[str], value: LiteralValue) -> bool:
    """Whether the quote that seems to open a value closes a string, as in `"password=" + password + ";"`."""
    if not value.quote or value.quote in link[0] or link.lastgroup == "call":
        return False
    return re.match(r"\s|[,;)\]}](?:.{0,4}$|.* )|[+.] ?[\w$]+ ?[+.]\Z", value.text) is not None


def _literalness_of_string(link: re.Match[str], label: _Label, value: LiteralValue) -> Literalness:
    match link.lastgroup:
        case "argument":
            is_literal = _SETTER.search(label.before[-60:]) is not None or "default" in link[0]
        case "list":
            is_literal = False
        case "call":
            is_literal = re.search(r"(?i)(?:set|with|\.)_?password$|^password$", label.name) is not None
        case "space":
            is_literal = label.name.isupper() or label.name.startswith("-") or value.quote == "'"
        case "assignment":
            is_translation = _CAPTION.fullmatch(value.text) and len(_PHRASE_AS_A_VALUE.findall(label.before)) > 1
            is_literal = not is_translation
        case _:
            is_literal = True
    return Literalness.LITERAL if is_literal else Literalness.LOOSE


def _literalness_of_word(link: re.Match[str], label: _Label) -> Literalness:
    if link.lastgroup == "block" or (link.lastgroup == "entry" and link[0].rstrip().endswith(":")):
        return Literalness.LITERAL
    if link.lastgroup != "space":
        return Literalness.LOOSE
    is_directive = label.name in ("requirepass", "masterauth", "bindpw", "rootpw") or _DIRECTIVE.search(
        label.before[-60:]
    )
    return Literalness.SETTING if is_directive or label.name.startswith("--") else Literalness.LOOSE


def _read_unquoted(
    text: str, link: re.Match[str], label: _Label, value: LiteralValue
) -> tuple[LiteralValue, Literalness]:
    """Tells a setting from a line of code or prose."""
    is_tight = link[0] == "="
    if is_tight and (label.name.startswith("--") or _CONNECTION_STRING.search(label.before[-80:])):
        return value, Literalness.LITERAL
    whole = LiteralValue(value.start, _take(_UNTIL_SPACE, text, value.start), "")
    line_start = _LINE_START.fullmatch(label.left)
    is_alone = line_start and _END_OF_LINE.match(text, whole.end) and not whole.text.endswith((",", ";", "(", "{", "["))
    if not line_start or not is_alone:
        is_code = text.startswith((",", ")"), value.end) or re.search(r"[(\[]", value.text)
        is_environment = label.name.isupper() and is_tight and not is_code
        return value, Literalness.LITERAL if is_environment else Literalness.LOOSE
    if is_tight and (label.name.isupper() or re.match(r"(?!self\.|this\.)[a-z]+\.[a-z.-]+$", label.name)):
        return whole, Literalness.LITERAL
    is_ini = _INI_SECTION.search(label.before) is not None or (is_tight and not line_start["indent"])
    is_setting = "=" not in link[0] or is_ini
    return whole if not whole.text.endswith(".") else value, Literalness.SETTING if is_setting else Literalness.LOOSE


def _take(pattern: re.Pattern[str], text: str, offset: int) -> str:
    match = pattern.match(text, offset)
    return match[0] if match else ""


RULES = [PrivacyRule(stem, partial(_labelled_values, re.compile(stem))) for stem in _STEMS]

"""Tells a command that is meant from one that is asked about, refused or only mentioned.

A doubt costs its writer one more comment, while a mistake the other way opens the gate. So the rules go by where a
command stands and what shape its reason has, and most of their word lists name what may pass.
"""

import re
from itertools import takewhile

from handlers.mail import is_sender_line
from handlers.signatures import is_greeting, is_name
from handlers.stance import any_of, assents, objects, refuses, unquoted

READ_CHARACTERS = 1000  # of a reason's first paragraph
TERSE_BYTES = 16
SHORT_QUESTION = 4  # words

_DATE_OR_TIME = re.compile(r"\d:\d\d|\b20\d\d\b|\d[/.]\d\d?[/.]\d\d|\d ?[ap]m\b|\d[年月]|\b(?:ago|yesterday)\b", re.I)
_FULL_STOP = re.compile(r"[.!。！][\"”)*_]*+$")
_SENTENCE = re.compile(r"[^.!?。！？]++[.!?。！？]*+")
_ASIDE = re.compile(r"\([^()]*+\)")
_POINTS_BACK = re.compile(
    r"\W{0,3}?[\^↑⬆☝👆]|(?:or|alternatively|oder|ou|или)\b|或者|(?:is|was) what\b|which .*\?$", re.I
)
_DETAIL = re.compile(r"[-*+•] |\d++[.)] |.*(?:#\d|https?://|[A-Z]{2}-\d)|(?i:cc\b)")
_ANSWERS_SOMEONE = re.compile(r"^(?:that|this)(?:'s| is| was| would)\b|\b(?:this|that)\W*+$|\byour?\b", re.I)
_WRITER = any_of("i|i'[a-z]+|me|please|ich|je|я")
_ABOUT_THE_COMMAND = any_of("we|i|you|it|this|that")

_PLACEHOLDER = re.compile(r"REASON\b|TEXT\b|~~|[<\[{(](?i:(?:your |a |the |some )?(?:reason|text|why))[\w ]*+[>\]})]")
_IN_QUOTES = re.compile(r'["“„«][^"“”«»\n]++["”“»]\.?')
_COMMAND_WORD = re.compile(
    r"\W*+(?:help|usage|info|list|show|status|cancel|pause|resume|apply|review|override|dismiss|dispute|decide|stop"
    r"|undo|revert|revoke|remove|reset|clear|reopen|off|false|none|отмена|取消|撤销)"
    r"(?: (?:it|this|that|all|please))*+\W*+"
    r"|help me .*",
    re.I,
)
# How a sentence goes on after its subject: a helping verb, a linking verb, another verb and its object, a conjunction.
_PREDICATE = any_of(
    r"is|are|was|were|has|had|does|did|will|would|shall|should|can|cannot|could|may|might|must|[a-z]+n't|isnt|doesnt|wont",
    r"(?:seem|sound|look|feel|stay|remain|mean|need|require|exist|work)s",
    r"[a-z]+[^\Wsu]s (?:an?|the|no|nothing|every\w*+|off|us|you|it|this|that|only)",
    r"or|and|but|vs|versus|instead|as a last resort|unless|until|only (?:if|when|after|once|for)|for \w++ only",
    r"(?:used|typed|posted) by",
    r"(?:if|when|once(?! a | per )|если)(?! (?!you )\S++ .*(?:,|\b(?:then|we|i)\b))(?! \w++,)",
    "ist|wäre|würde|sollte|oder|est|n'est|serait|ou|no es|sería|или|это не|не (?:нужен|поможет|работает)",
)
# What follows a word that stands alone as a predicate. Before a noun, as in "failed refunds", it is none.
_NO_NOUN_FOLLOWS = (
    r"(?=[^\w:]*+$|\s*+[,.;!(]| (?:for|in|on|at|to|by|with|without|from|upon|up|out|off|through|since|because|as|after"
    r"|during|until|here|there|again|twice|now|too|yet|today|yesterday|anymore|fine|earlier|last|my|me|us|it|an?|the"
    r"|right|\w+ly)\b)"
)
# A remark on the command with its verb left out: that it cannot be had, how it fared, or a part of it.
_REMARK = any_of(
    r"(?:(?:not|no longer) )?(?:(?:dis|en)abled|deactivated|(?:turned|switched) o(?:ff|n)|(?:dis)?allowed|permitted"
    r"|(?:un)?available|(?:un)?supported|(?:im)?possible|working|restricted|reserved|forbidden|prohibited|banned"
    r"|denied|refused|rejected|ignored|broken?|failed|failing|fails|errored|crashed|worked|timed out|useless"
    r"|discouraged|frowned|abused|overkill|risky|buggy|off limits|against policy|out of the question"
    rf"|an option|a thing){_NO_NOUN_FOLLOWS}",
    r"(?:keeps|kept|stopped) \w+ing|too (?:risky|dangerous|heavy|drastic|much|early|soon|easy)",
    r"(?:meant|intended) (?:only )?for",
    r"(?:returned|gave|threw|said|got) (?:me |us )?(?:an? )?(?:error|[45]\d\d|nothing)",
    r"(?:commands?|buttons?|syntax|usage|rights|privileges|permissions?|access|option)"
    r" (?:is|are|was|does|did|[a-z]+n't|not|seems?|needs?|requires?|denied|missing|needed|required|broken|disabled)",
    r"(?:limited|locked) to (?:admin|maintainer|lead|owner)s|(?:admin|maintainer|lead|owner)s?[ -]only",
    r"(?:removed|deprecated|renamed) (?:in|since) v?\d[\d.]*+",
    "deaktiviert|gesperrt|kaputt|geht nicht|désactivée?|interdite?|des(?:activad|habilitad)[oa]",
    "отключ[её]н[оа]?|запрещ[её]н[оа]?|недоступ(?:ен|н[оа])|сломан[оа]?|не сработал[оа]?",
)
# An override has no finding for such a word to describe, so any past form may be said of the command itself.
_PAST_OR_STATE = any_of(
    r"(?:(?:not|no longer) )?(?:[a-z]{2,}ed|gone|went|hung|took|ran|sent|set|left|lost|hidden|stuck|missing"
    rf"|(?:un)?necessary){_NO_NOUN_FOLLOWS}",
    r"off (?:in|for|here)",
)
_GROUNDS = any_of(
    "agreed|approved|accepted|authori[sz]ed|cleared|okayed|signed|acknowledged|decided|confirmed|requested|discussed",
    "reviewed|checked|tested|verified|validated|measured|covered|handled|addressed|fixed|resolved|mitigated|guarded",
    "tracked|documented|explained|answered|deferred|postponed|planned|scheduled|superseded|moved|expected|unrelated",
    "needed (?:for|to)|required (?:for|to)|blocked on",
)
_PREDICATE_WITHOUT_SPACES = re.compile("还是|或者|不是(?!问题)|吗|[はをか]")
_ADVERBS = re.compile(r"^(?:(?:here|now|still|just|also|only(?= \w+s\b)|really|probably|clearly|never) )++")
_HEDGES = re.compile(r"^(?:(?:currently|apparently|temporarily|sadly|unfortunately|completely|totally|always) )++")
_NAMES_ITS_SOURCE = re.compile(r"\b(?:is|was) what \S++ (?:would|typed|wrote|said|suggested|proposed|ran)\b")
# The few predicates that are reasons.
_APPROVAL = (
    r"(?:is|was|has been|will be) (?:already )?(?:agreed|approved|accepted|covered|handled|addressed|fixed|tracked)"
    r"|will (?:fix|address|follow)|won't fix|(?:could not|couldn't|can't|cannot) (?:reproduce|wait|block|hold)"
    r"|needs to (?:ship|go|land)|don't (?:want|have)|works as|unblocks|fixes|ships"
)
_REASONS = {
    "pause": any_of("until"),
    "override": any_of(_APPROVAL),
    "dismiss": any_of(
        _APPROVAL,
        r"is (?:an? )?(?:false (?:positive|alarm)|duplicate|out of scope|intentional|by design|mitigated)",
        r"(?:is not|isn't) (?:applicable|relevant|an? (?:real )?(?:issue|problem|blocker|risk))",
        r"(?:does not|doesn't) (?:apply|matter|affect)|(?:can't|cannot) happen|duplicates",
    ),
    "decide": any_of(_APPROVAL, r"is (?:the )?(?:cheap|simpl|saf|fast|easi)(?:er|est)|is (?:better|best|fine|enough)"),
}


def opens_the_comment(above: list[str]) -> bool:
    """Whether the writer's words above a command are no more than a greeting and plain assent."""
    return all(is_greeting(line) or (assents(line) and not _introduces(line)) for line in above if line)


def starts_afresh(above: list[str]) -> bool:
    """Whether the prose above a command has come to an end, and none of it introduces someone else's words."""
    filled = [line for line in above if line]
    if any(map(_introduces, filled)):
        return False
    return opens_the_comment(filled[-1:]) or _FULL_STOP.search(filled[-1]) is not None


def continues_a_list(above: list[str]) -> bool:
    """Whether the lines since a like command are one paragraph of its reason, which needs no full stop."""
    return "\n\n" not in "\n".join(["command", *above]).rstrip() and not any(map(_introduces, above))


def _introduces(line: str) -> bool:
    return line.rstrip("*_ ").endswith((":", "：")) or bool(_DATE_OR_TIME.search(line)) or is_sender_line(line)


def is_refused(reason: str, below: list[str]) -> bool:
    """Whether a command's reason, or anything under it, says no."""
    return any(map(refuses, [reason, *below])) or any(map(_POINTS_BACK.match, below))


def is_in_quotes(reason: str) -> bool:
    """Whether the reason is all in quotation marks, which is the way to give any words as one."""
    return _IN_QUOTES.fullmatch(reason) is not None and not _PLACEHOLDER.match(reason, 1)


def is_no_reason(typed: str, reason: str, below: list[str], command: str) -> bool:
    """Whether what follows a command asks about it, describes it or answers it. `typed` precedes it on its line."""
    lines = "\n".join([reason, *below]).strip().split("\n")
    paragraph = list(takewhile(bool, lines))
    text = " ".join(paragraph)[:READ_CHARACTERS]
    if _PLACEHOLDER.match(text.lstrip('"“')) or _asks("\n".join(lines)):
        return True
    if command == "answer":  # to a decision's question, so it may well be "No"
        return False
    if _COMMAND_WORD.fullmatch(lines[0]) or _NAMES_ITS_SOURCE.search(text) or _has_a_retort(lines, len(paragraph)):
        return True
    # A colon or a capital starts a sentence of its own.
    continues = not typed.rstrip().endswith((":", "：")) and (text.isupper() or not text[:1].isupper())
    return continues and _is_predicate(unquoted(text), command)


def _asks(text: str) -> bool:
    """Whether it opens with a question, or goes on to one that may be about the command."""
    sentences = _SENTENCE.findall(_ASIDE.sub("", unquoted(text)))
    return any(
        index == 0 or len(sentence.split()) <= SHORT_QUESTION or _ABOUT_THE_COMMAND.search(sentence)
        for index, sentence in enumerate(sentences)
        if re.search("[?？]", sentence)
    )


def _has_a_retort(lines: list[str], first_paragraph: int) -> bool:
    """Whether later lines may answer the command rather than add to its reason."""
    remarks = [line for line in lines[first_paragraph:] if line and not assents(line)]
    if any(_ANSWERS_SOMEONE.search(line) and not _DETAIL.match(line) for line in remarks):
        return True
    # A reason of a word or two is not the start of a long one.
    if len(lines[0].encode()) <= TERSE_BYTES and not lines[0].endswith((":", "：")):
        return any(map(objects, lines[1:])) or not all(is_name(line) or _DETAIL.match(line) for line in remarks)
    # Under a finished sentence, a negation is a fact about the plan unless it is the writer's own.
    finished = _FULL_STOP.search(lines[first_paragraph - 1]) is not None
    return any(objects(line) and (not finished or _WRITER.search(line)) for line in remarks)


def _is_predicate(text: str, command: str) -> bool:
    words = _ADVERBS.sub("", text)
    if command in _REASONS and (approval := _REASONS[command].match(words)):
        return re.match(r" (?:only|if|when|once|after)\b", words[approval.end() :]) is not None
    return bool(_PREDICATE.match(words) or _PREDICATE_WITHOUT_SPACES.match(words)) or _is_remark(words, command)


def _is_remark(text: str, command: str) -> bool:
    words = _HEDGES.sub("", text)
    if command == "override" and _PAST_OR_STATE.match(words) and not _GROUNDS.match(words):
        return True
    return command in ("override", "dismiss") and _REMARK.match(words) is not None

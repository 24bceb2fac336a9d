"""Whether a line of prose agrees, objects or refuses."""

import re

from handlers.arguments import DASH

LONGEST_ASSENT = 80


def any_of(*patterns: str) -> re.Pattern[str]:
    """A pattern for any of these as whole words, in any letter case."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?![a-zа-я'])", re.I)


_NO = "no|not|nope|nah|never|nein|nicht|non|pas|não|nee|niet|nej|nei|nie|ei|hayır|нет|не|ні|нельзя|いいえ|아니요"
_ASSENT = any_of(
    "lgtm|sgtm|ok|okay|yes|sure|fine|good|great|agreed?|accept(?:ed|able)?|approved?|confirmed|signed off|done|thanks",
    r"thank you|thx|ship it|go ahead|will do|makes sense|fair enough|overriding|dismissing|\+1|👍|✅",
    "ja|danke|einverstanden|oui|merci|d'accord|sí|vale|gracias|да|ок|хорошо|спасибо|согласен|согласна|好的|同意|谢谢",
)
_AFTER_ASSENT = re.compile(
    r"(?: (?:to|by|with|from) (?:me|us|it|this|that)| for [\w ]++| all)?(?:,? @?[A-Z][\w-]*+| @[\w-]++)?\W*+"
)
_OBJECTION = any_of(
    _NO,
    r"[a-z]+n't|dont|cannot|nobody|but|if|unless|until|first|wait|maybe|against|disagree|wrong|bad|kidding|ignore",
    r"kein\w*+|aber|mais|pero|но|сначала",
)
_OBJECTION_WITHOUT_SPACES = re.compile("[不别?？]|ない|ません|だめ|ダメ")
# Each is a whole clause, so "no time to fix it" and "rejected payments are retried" are none.
_REFUSAL = any_of(
    rf"(?:{_NO})(?: (?:way|thanks|wait|mind|yet|now|here|today|this time|so fast|happening|needed|necessary|ok"
    r"|an option|a chance|from me|on my watch|(?:on|for|like) this(?: one| pr)?|надо|нужно|стоит|сейчас))?",
    r"(?:(?:it|this|that)(?:'s)? )?(?:is )?(?:not|isn't) "
    r"(?:approved|granted|allowed|justified|warranted|appropriate|acceptable|going to happen)(?: here| by .*)?",
    r"not (?:until|before|unless|without|while) .*",
    r"wait|hold (?:on|off)|maybe|perhaps|kidding|nvm|nack|(?:scratch|ignore) th\w++",
    r"(?:\w++ )?(?:denied|rejected|refused|declined|vetoed|withdrawn|forbidden|prohibited"
    r"|abgelehnt|refusé|rechazado|denegado|отклон\w++"
    r"|отказано)(?: (?:by|until|for|because|as) .*)?",
    r"(?:(?:i|we)(?:'d)? )?(?:don'?t|do not|never|won't|wouldn't|would not|rather not|not)"
    r"(?: (?:do|use|run|type|merge|approve|allow)(?: (?:it|this|that))?)?(?: yet| again| here| please)?",
    r".*\b(?:don'?t|do not|never|not|no|won't) (?:\w++ )?(?:overrid|dismiss).*",
    r".*\b(?:fix|fixed|address|resolve)\b.{0,30} first|fix (?:it|this|that|f\d++)(?: please| instead| before .*)?",
    r"auf keinen fall|сначала исправ.*|не (?:разрешаю|одобряю|согласен|согласна)",
    r"不|不要.*|不(?:行|可以|同意|批准|允许)|拒绝|请?先修.*|だめ.*|ダメ.*|却下",
)
_FILLER = re.compile(r"^(?:(?:please|pls|sorry|but|so|actually|absolutely|definitely|hell|just|h?m++|bitte) )++", re.I)
_THUMBS_DOWN = re.compile(r"👎|❌|^-1\b")
_CLAUSE_BREAK = re.compile(rf"[.,;:!?()…。，；：！？]|\s<?{DASH}++\s")
_EDGES = re.compile(r"^\W++|(?<!\W)\W++$")
_QUOTATION = re.compile(r'"[^"\n]*+"|“[^“”\n]*+”|«[^«»\n]*+»|`[^`\n]*+`|https?://\S++')
_LONGEST_CLAUSE = 200


def unquoted(text: str) -> str:
    """The text less its quotations and links, whose words are not the writer's."""
    return _QUOTATION.sub("_", text.replace("’", "'"))


def assents(line: str) -> bool:
    """Whether the line is short, ends in agreement and holds no objection."""
    if len(line) > LONGEST_ASSENT or objects(line):
        return False
    text = unquoted(line)
    return any(_AFTER_ASSENT.fullmatch(text, word.end()) for word in _ASSENT.finditer(text))


def objects(line: str) -> bool:
    """Whether the line holds a negation, a condition or a question. Many a good reason does too."""
    text = unquoted(line)
    return bool(_OBJECTION.search(text) or _OBJECTION_WITHOUT_SPACES.search(text))


def refuses(line: str) -> bool:
    """Whether some clause of the line says no and nothing else."""
    text = unquoted(line)
    clauses = (_EDGES.sub("", clause[:_LONGEST_CLAUSE]) for clause in _CLAUSE_BREAK.split(text))
    return bool(_THUMBS_DOWN.search(text)) or any(_REFUSAL.fullmatch(_FILLER.sub("", clause)) for clause in clauses)

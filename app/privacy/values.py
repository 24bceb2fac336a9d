"""Whether a value is a secret, or only names, describes or stands in for one."""

import re
from enum import Enum, auto

from app.privacy.randomness import is_jumble, is_random, split_words


class Literalness(Enum):
    """How sure it is that a value is meant letter for letter."""

    LITERAL = auto()  # in quotes, or where the format has no variables
    SETTING = auto()  # alone after its key, as in YAML, but also as in a type declaration
    LOOSE = auto()  # in prose or code, where it may as well be a word or a variable


# The words in which people describe a password or make up a stand-in for one.
_VOCABULARY_TEXT = """
    a access account actual admin again an and any anything api app application arg argument array ask auth auto bad
    bar base basic baz bearer below blank body bool boolean buffer by bytes can change char characters chars check
    ciphertext client code column config confirm correct credential credentials current data database db default demo
    dev development digest digits disable display do does email empty enable enter env environment error existing
    external false field file flag foo for forbidden forgot form format from generate get github guest has hash hashes
    header here hidden id if implicit in incorrect input insecure int integer internal invalid is it jwt key keychain
    keyring kms label later leave length local localhost login long manager mandatory manual mariadb max me min minio
    mongo must my mysql n na name never new nil no none not nothing null number oauth object of off old omit omitempty
    on once one only opaque optional or other param parameter pass passphrase passwd password passwords per plain
    plaintext please policy postgres postgresql private prod production prompt public pw pwd random raw read readonly
    redis ref reference request require reset root runtime same secret secrets secure see sensitive server service set
    short should some something ssm store str string strong super tbd temp temporary test text the this time to todo
    token top true type undefined unique unknown unset up use user username val valid value var variable vault
    verifier via weak with write writeonly wrong yes
    after allow are as at before chosen configure define deprecate each encode encrypt every expire ignore inherit its
    mask miss model need only provide remove rotate salt schema send sent share supply support their they when will
"""
_VOCABULARY = frozenset(_VOCABULARY_TEXT.split())
_RUN_TOGETHER = re.compile(
    r"(?:my|the|some|super|top|very|new|old|test|db|root|admin|user|wrong|bad|auth|api|access)*+(?:secret)?"
    r"(?:pass(?:word|wd)?|pwd|secret|token|key|postgres|root|admin|guest|user)(?:123)?"
)
_INFLECTION = re.compile(r"^un|(?:s|e?d|ing|able|ly|ion)$")
_LABEL_WORD = re.compile(r"passw|pwd|secret|token|^(?:pass|passphrase|key|cred|credential)s?$")
_EXAMPLE = re.compile(
    r"example|placeholder|change[-_ ]?(?:me|it|this)|redacted|replace[-_ ]?(?:me|this|with)|x{6}|\*{3}|…|•"
    r"|^\.{3}|\.{3}(?!\w)|^<<|<{8}"
    r"|(?:^|[\W_])(?:sample|dummy|fake|x{3,}(?![a-z\d])|your(?=[\W_]|$|(?-i:[A-Z])|\w*(?:pass|pw|secret|token|key))|todo(?![a-z\d]))",
    re.IGNORECASE,
)
_TEMPLATE = re.compile(
    r"\$\{|^\$\(|\$\([\w.]+\)|\{\{|[#%]\{[\w@]|%\(\w+\)[a-z]|^<%|"
    r"\{%|^<.*>$|^<[a-z][a-z_ -]*$|^\[[\w .-]*\]$|^\{[\w.:!\[\]'\"()-]*\}$|^\{[A-Za-z_.]*$"
    r"|(?:^|[\W_])[a-z]*+\{[a-z_.]*+\}(?![A-Za-z\d])"
    r"|^\$(?:[A-Z_][A-Z\d_]*|[a-z_][A-Za-z_]*\d?|\d+|env:\w+)(?:$|[\[/-]|\.[a-z])|^%\w+%$|^%[-+#\d.]*[a-z]$"
    r"|^[:@*&!](?:[a-z_-]{2,}+)(?:[A-Z][a-z_-]{2,}+)*+$|^:[A-Z_]+$|^__\w+__$|^@[\w.]+@$"
)
_PARAMETER = re.compile(r"[:@*&!][A-Za-z_-]+")
# What no generated password looks like, however odd the names in it.
_PLAIN_REFERENCE = re.compile(
    r"\$\{.*\}|\{\{.*\}\}|\$\(.*\)|\$[A-Z_\d]+|\^.*[\]+*}]\$|[a-z]+://.*|ENC[\[(].*"
    r"|(?:\[\])?[a-z_]{3}[\w.]*+[(\[{].*|&?\[\w+;\d+\]|.*(?:a-z|A-Z|0-9).*"
)
_LOCATION = re.compile(
    r"[a-z][\w+]*://|(?:arn|vault|env|file|ssm|kms|secrets?|ref|op|urn|classpath):|ENC[\[(]|@Microsoft\.|[A-Z]:\\"
    r"|(?:~|\.{1,2})/|/[a-z\d./_-]+$|/(?:Users|etc|home|mnt|opt|run|usr|var|dev|prod|staging)/"
    r"|[\w./-]+\.(?:pem|key|txt|json|ya?ml|html?|crt|p12|env|py|js|vue)$"
)
_TECHNICAL = re.compile(
    r"(?:argon2(?:id|i|d)?|bcrypt|scrypt|pbkdf2|sha\d*|md5|hmac|aes\d*|[rhep]s\d{3}|rsa\d*|ed25519|x509|base\d\d"
    r"|utf-?8|scram|n?varchar\d?|u?int\d+|bytes\d+|oauth2?|fido2|uuid(?:v?\d)?|ipv\d|[kmt]ls\d*|k8s|1password)"
    r"(?:url)?(?!(?-i:[a-z\d]))[\w+/(),.-]*$|v?\d+(?:[-+.x–]\d*)+[a-z-]*$|[<>=~≥]*\d{1,4}(?:[-_][a-z]+|bits?|bytes?|chars?)$"
    r"|\^.*\$$|#[0-9a-f]{6}$"
    r"|\w+(?:[|,]\w+(?:[:=]\w+)?)*[|,](?:min|max|string|required)\b",
    re.IGNORECASE,
)
_PUBLIC_NUMBER = re.compile(r"0x[0-9a-fA-F]{40}|#\d+|(?:RFC|PEP|CVE|NIST|ISO|FIPS)-?\d[\w.-]*")
_EXPRESSION = re.compile(
    r"[!&*@$:(\[{-]*+(?:[A-Za-z_$]\w*+[!?]?(?:\.|::|->))+[A-Za-z_$]\w*+[!?]?(?:$|[(\[<{])"
    r"|[a-z_]{3,}+=(?!=*$)|[!&*@$(\[{]*+[A-Za-z_]\w*+[!?]?[(\[<{]|[(\[{]"
)
_NUMBER_IN_A_NAME = r"(?:16|32|64|128|256|512|\d)?"
_NUMBERED_WORD = re.compile(r"[a-z](?!(?:16|32|64|128|256|512)$)\d{2,}+[!?]?$")
_VARIABLE = re.compile(
    r"[!&*@$:]{0,2}(?:_*+[A-Za-z]++\d{0,3}+(?:_[A-Za-z]*+\d{0,3}+)++"
    rf"|_?(?:[a-z]{{2,}}+{_NUMBER_IN_A_NAME}|b64)(?:[A-Z][a-z]{{2,}}+{_NUMBER_IN_A_NAME})++)[!?]?"
)
_NAME = re.compile(r"(?:[A-Z]?[a-z]++|[A-Z]++)(?:\d{1,3}+[a-z]?)?|\d{1,3}+(?:[a-z]{0,4}|[A-Z]{1,2})|m?[A-Z]{2,}+s?")
_TYPE_NAME = re.compile(r"(?:[A-Z][A-Za-z]*+\d{0,3}+){1,3}?(?<=\d)(?:[A-Z][a-z]{3,}+)++\d?|[A-Z]{3,}v\d")
_UUID_OR_PATH = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-|^[a-z]{3,}[/:]")
_LIKE_A_PASSWORD = re.compile(r"[A-Za-z]{2}.*[\d!@$%^&*]$|[a-z]\d+[a-z]|[A-Za-z][!@$%^&*]\w")
_PATH_OR_CONSTANT = re.compile(r"/|^[A-Z]+(?:_[A-Z\d]+)+$|^[a-z]+(?:\.[a-zA-Z_]+){2,}$")
_NOT_A_LETTER = re.compile(r"[\d!@#$%^&*+=~]")


def is_marked_as_example(value: str) -> bool:
    return _EXAMPLE.search(value) is not None


def is_stand_in(value: str) -> bool:
    """Whether the value is a dummy, or something that a template or shell fills in."""
    return bool(
        is_marked_as_example(value)
        or _TEMPLATE.search(value)
        or (_PARAMETER.fullmatch(value) and _has_known_word(value))
        or _RUN_TOGETHER.fullmatch(re.sub(r"[-_]", "", value.lower()))
        or len(set(value)) == 1
    )


def is_key(value: str, literalness: Literalness) -> bool:
    if " " in value or "..." in value or _is_made_of_names(value):
        return False
    return is_random(value) and not _is_no_secret(value, literalness)


def is_opaque_key(value: str, literalness: Literalness) -> bool:
    """Judges the value of a label such as `event_key`, where a UUID or a path only identifies something."""
    return is_key(value, literalness) and not _UUID_OR_PATH.search(value)


def is_api_key(value: str, literalness: Literalness) -> bool:
    """Judges the value of a label such as `API_TOKEN`, which people also fill with words of their own."""
    is_written_out = literalness is Literalness.LITERAL and len(value) >= 12 and "..." not in value
    return is_token(value, literalness) or (is_written_out and is_password(value, literalness))


def is_token(value: str, literalness: Literalness) -> bool:
    """Judges the value of a label such as `token` or `secret`, which is as often the name or kind of one."""
    if is_key(value, literalness) or (literalness is not Literalness.LOOSE and is_generated(value)):
        return True
    if len(value) < 7 or _is_made_of_names(value) or re.search(r"[ /:#]|\.{3}", value):
        return False
    return _LIKE_A_PASSWORD.search(value) is not None and is_password(value, Literalness.LOOSE)


def is_generated(value: str) -> bool:
    """Whether the value is a generated password, in which brackets, dots and dollar signs mean nothing."""
    if not is_jumble(value) or _is_made_of_names(value):
        return False
    return not is_marked_as_example(value) and not _PLAIN_REFERENCE.fullmatch(value)


def is_password(value: str, literalness: Literalness) -> bool:
    if literalness is not Literalness.LOOSE and is_generated(value):
        return True
    shortest = 4 if literalness is Literalness.LITERAL else 6
    if len(value) < shortest or _is_no_secret(value, literalness):
        return False
    if " " in value:
        return literalness is Literalness.LITERAL and _is_passphrase(value)
    if not value.isascii():
        return re.search(r"\d|\w[!@#$%^&*]\w", value) is not None and re.fullmatch(r"[!-~À-ӿ€£§]+", value) is not None
    if is_random(value) and not _is_made_of_names(value):
        return True
    if _is_variable(value, literalness):
        return False
    if _is_made_of_names(value) or not _NOT_A_LETTER.search(value.rstrip("!")):
        return _are_secret_words(value, literalness)
    is_numbered_word = re.fullmatch(r"[a-z]+\d", value) and value[:-1] in _VOCABULARY
    return not is_numbered_word and re.search(r"[A-Za-z\d]", value) is not None


def _is_no_secret(value: str, literalness: Literalness) -> bool:
    if is_stand_in(value) or _LOCATION.match(value) or _PUBLIC_NUMBER.fullmatch(value):
        return True
    if _TECHNICAL.match(value) and (not is_random(value) or re.search(r"SHA\d|GCM", value)):
        return True
    if literalness is Literalness.LITERAL:
        return False
    return _is_expression(value, literalness) or (_TYPE_NAME.fullmatch(value) is not None and not is_random(value))


def _is_made_of_names(value: str) -> bool:
    """Whether the value is a path or a phrase such as `prod/us-east-1a/db` or `RS256-signed-JWT`."""
    parts = re.split(r"[-_/.:+]+", value)
    return len(parts) > 1 and all(_is_name(part) for part in parts)


def _is_name(part: str) -> bool:
    return bool(_NAME.fullmatch(part) or _TECHNICAL.fullmatch(part)) and not is_random(part)


def _is_expression(value: str, literalness: Literalness) -> bool:
    """Whether a value is code. A password may have brackets too, but not a plausible function name before them."""
    start = _EXPRESSION.match(value)
    if start and value.endswith("("):
        return True
    if start is None or is_random(start[0]) or re.search(r"^[A-Z][a-z]?\d|[^\[][)\]}][A-Za-z\d]", value):
        return False
    if _NUMBERED_WORD.search(value) and not _has_label_word(value):
        return False
    if literalness is Literalness.SETTING:
        return _has_known_word(value) or re.fullmatch(r"[a-z][\w.]+\(.*\)", value) is not None
    has_a_name = re.search(r"[A-Za-z][a-z]{2}|[A-Z]{3}|\.", start[0]) is not None
    return has_a_name or not is_random(value)


def _is_variable(value: str, literalness: Literalness) -> bool:
    """Whether a value names a variable. Its shape is not enough: so has a password such as `myPass123`."""
    if literalness is Literalness.LITERAL or not _VARIABLE.fullmatch(value):
        return False
    return literalness is Literalness.LOOSE or (_has_known_word(value) and not re.search(r"\d\d", value))


def _is_passphrase(value: str) -> bool:
    """Tells `correct horse battery staple` from a message about a password."""
    words = value.split()
    if not value.isascii() or len(words) > 8 or _has_label_word(value):
        return False
    if any(re.search(r"[A-Za-z]\d+[A-Za-z]|[A-Za-z]{3}\d+[!#$%&*]", word) for word in words):
        return True
    is_sentence = not value.islower() and not value.istitle()
    if is_sentence or not all(word.isalnum() for word in words):
        return False
    own_words = [word for word in words if not is_known_word(word.lower())]
    return len(words) >= 3 and len(own_words) * 3 >= len(words) * 2


def _are_secret_words(value: str, literalness: Literalness) -> bool:
    """Judges a value that is made of words, as descriptions and names are too."""
    words = [word for word in split_words(value) if len(word) > 1 and not word.isdigit()]
    plain = [word for word in words if is_known_word(word)]
    has_number = re.search(r"(?<![v\d])\d", value) is not None
    if not words or (_PATH_OR_CONSTANT.search(value) and (plain or literalness is Literalness.LOOSE)):
        return False
    if not has_number and (len(plain) == len(words) or (len(words) > 1 and _has_label_word(value))):
        return False
    if literalness is Literalness.LITERAL:
        return True
    if has_number:
        is_own_setting = literalness is Literalness.SETTING and len(plain) * 2 < len(words)
        is_like_one = is_own_setting or _LIKE_A_PASSWORD.search(value) is not None
        return len(plain) < len(words) and is_like_one and not re.search(r"v\d$", value)
    if literalness is Literalness.LOOSE:
        is_run_together = re.fullmatch(r"(?:[A-Z][a-z]{2,}){3,}", value) is not None and not plain
        return is_run_together or (len(words) >= 4 and len(plain) <= 1 and value.islower())
    return len(plain) * 2 < len(words)


def is_known_word(word: str) -> bool:
    """Whether this is one of the words in which people describe a password, in any of its forms."""
    stem = _INFLECTION.sub("", word)
    return word in _VOCABULARY or (len(stem) > 2 and not _VOCABULARY.isdisjoint((stem, stem + "e")))


def _has_known_word(value: str) -> bool:
    return _has_label_word(value) or any(is_known_word(word) for word in split_words(value) if len(word) > 2)


def _has_label_word(value: str) -> bool:
    return any(_LABEL_WORD.search(word) for word in split_words(value))

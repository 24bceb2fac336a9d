"""The names that people give to secrets, such as `DB_PASSWORD`, `clientSecret` and `secret_key_base`."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from app.privacy.randomness import split_words
from app.privacy.values import Literalness, is_api_key, is_opaque_key, is_password, is_token

Judge = Callable[[str, Literalness], bool]

FOREIGN_PASSWORDS = (
    "пароль",
    "密码",
    "パスワード",
    "contraseña",
    "kennwort",
    "senha",
    "mot de passe",
    "wachtwoord",
    "hasło",
    "lösenord",
    "비밀번호",
    "密碼",
)

# Each is matched against a label's words, joined by underscores.
_TRAILER = re.compile(
    r"(?:_(?:\d+|v|value|val|base|b|hex|str|string|plain|text|raw|default|prod|production|staging|dev|test|live|old|new"
    r"|primary|secondary|admin|root|db|confirmation|for_[a-z]+))+$"
)
_ABOUT_A_SECRET = re.compile(
    r"(?:^|_)(?:is|has|use|show|hide|allow|enable|require|forgot|reset|change|invalid|err|error|label|msg|existing|per"
    r"|min|max|hashed|page|next|prev|sync|since|from|to|cursor|continuation|idempotency|public|pub|publishable|site"
    r"|cache|foreign|partition|sort|row|object|routing|lock|design|csrf|sender|fencing|lease|dedup|kms|state|verify|first|second|last|single|render)_(?:[a-z]+_)?[a-z]+$"
)
_PASSWORD = re.compile(
    r"(?:pass_?(?:word|wd|phrase|wort|code)|pwd|(?:^|_)psk|masterauth"
    r"|(?:db|sql|pg|redis|mongo|smtp|mail|ftp|ssh|ldap|mq|admin|root|user|auth|store|key|require|bind)_?(?:pass|pw)"
    r"|(?:client|jwt|app|api|session|cookie|signing|shared|webhook|consumer|hmac|auth|key)_?secret|secret_?key)$"
)
_API_KEY = re.compile(r"(?:api_?key|(?:api|auth|admin|bot)_?token)$")
_TOKEN = re.compile(
    r"(?:(?:^|_)(?:pass|pw|pepper|passwords|api_keys)|secret|token|credentials?"
    r"|(?:access|account|private|signing|encryption|master|licen[cs]e|app|auth|shared|hmac|jwt|subscription)_?key)$"
)
_KEY = re.compile(r"(?:_key|(?:^|_)(?:auth|authorization|secrets|tokens)|key_data)$")

SECRET_WORDS = "|".join(
    (
        "pass(?:w|phrase|code)|pwd|secret|credential|creds|token|key|log ?in|jwt|hmac|cipher|[neb]crypt",
        *FOREIGN_PASSWORDS,
    )
)
_SECRET_WORD = re.compile(f"[a-z]*?(?<!pub)(?:{SECRET_WORDS})(?:ord|ort|d|ed|ion|iv)?s?")


def speaks_of_a_secret(text: str) -> bool:
    """Whether the text mentions a secret. A `public key` or a `page token` is not one."""
    if any(word in text.lower() for word in FOREIGN_PASSWORDS):
        return True
    words = split_words(text)
    return any(_names_a_secret(word, previous) for previous, word in pairwise(["a", *words]))


def _names_a_secret(word: str, previous: str) -> bool:
    if word.startswith(("key", "token")) and _ABOUT_A_SECRET.search(f"{previous}_{word}"):
        return False
    return _SECRET_WORD.fullmatch(word) is not None


@lru_cache(maxsize=4096)
def judge_for(label: str) -> Judge | None:
    """Returns what judges the values of this label, or None if it names no secret. Its last word decides."""
    if label.lower().endswith(FOREIGN_PASSWORDS):
        return is_password
    name = _TRAILER.sub("", "_".join(split_words(label)))
    if label.endswith(("_PASS", "_PW")) and not _ABOUT_A_SECRET.search(name):
        return is_password
    for pattern, judge in ((_PASSWORD, is_password), (_API_KEY, is_api_key), (_TOKEN, is_token), (_KEY, is_opaque_key)):
        if pattern.search(name):
            if not _ABOUT_A_SECRET.search(name):
                return judge
            return is_token if judge is is_password else None
    return None

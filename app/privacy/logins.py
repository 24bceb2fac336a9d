"""Passwords that have no label, and are known by their place in a command, a call or a header."""

import re
from collections.abc import Iterator
from functools import cache, partial

from app.privacy.labels import Judge
from app.privacy.literals import secret_at
from app.privacy.rules import CasedText, PrivacyRule, SecretSpan
from app.privacy.values import Literalness, is_key, is_password, is_token

_OPTIONS = r"\b(?:[^\n|;&`]|&(?!&)|(?<=\\)[ \r]{0,8}\n){0,400}?\s"
_USER = r"""[^\s:"'`]{0,100}+:"""
_ARGUMENT = r"""\s*+(?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+'|[\w.$]{1,60}+),\s*+"""
_STRING_AHEAD = r"""(?=["'])"""

# The words that begin each form, in lower case, and what leads from there to the password.
_FORMS = [
    ("curl", rf"""{_OPTIONS}(?:-[a-zA-Z]{{0,4}}[uU]|--(?:proxy-)?user)[ =]?["']?{_USER}"""),
    ("mysql|mariadb", rf"(?:dump|admin)?(?=[ \\\s]+-|\s\w+ -[uh]){_OPTIONS}-p(?!\s)"),
    ("sshpass", r" -p ?"),
    ("(?:docker|podman|registry|az|oc|cf) login|mongo(?:sh|dump|restore)? -", rf"{_OPTIONS}-p[ =]"),
    ("redis-cli|valkey-cli", rf"{_OPTIONS}-a "),
    ("sqlcmd|mosquitto_[ps]ub", rf"{_OPTIONS}-P ?"),
    ("ldap(?:search|add|modify)", rf"{_OPTIONS}-w "),
    ("htpasswd -", r"(?=\w{0,4}b)(?:\w{0,4}n\w{0,4}|\w{1,5} \S{1,200}) \S{1,100} "),
    ("zip -", r"(?:\w{1,8} -){0,3}\w{0,4}P "),
    ("rabbitmqctl add_user", r" \S{1,100} "),
    ("echo ", rf"""(?=[^\n|]{{1,200}}+\| ?(?:sudo )?chpasswd)["']?{_USER}"""),
    ("echo ", r"(?:-n )?(?=[^\n|]{1,200}+\|[^\n|]{0,200}--password-stdin)"),
    ("convertto-securestring ", r"(?i:(?:-AsPlainText |-Force |-String )*+)" + _STRING_AHEAD),
    ("gh secret set", rf"{_OPTIONS}(?:--body|-b)[ =]"),
    (r"keyvault secret set|put-parameter --name \S*?(?:passw|secret)\w*", rf"{_OPTIONS}--value[ =]"),
    (r"jwt\.(?:sign|verify|encode|decode)\(", r"\s*+(?:\{[^{}]{0,200}+\}|[\w.$]{1,60}+),\s*+" + _STRING_AHEAD),
    ("net user ", r"[\w.-]{1,60} (?!/)(?=\S{1,100} /)"),
    (r"password ?= ?(?:crypt|md5|sha\d?|password)\(", "(?=')"),
    ("identified ", r"(?:WITH \w{1,40} )?BY |(?i:(?:with \w{1,40} )?by )(?='|\S{1,100};)"),
    ("jdbc:oracle:thin:|sqlplus ", r"\w{1,60}/"),
    (r"auth ?= ?\(", _ARGUMENT + _STRING_AHEAD),
    (r"(?:basic_?auth|digestauth|credentials?|passwordauthentication|userpassword)\(", _ARGUMENT + _STRING_AHEAD),
    (r"\.login\(", _ARGUMENT + _STRING_AHEAD),
    (r"(?:getconnection|new pdo|mysqli(?:_connect)?|plainauth)\(", _ARGUMENT * 2 + _STRING_AHEAD),
]
_AUTHORIZATION = r"""bearer|authorization["'`\\\]]{0,3} ?[:=,]>? ?["'`\\]{0,2}(?:basic|token|apikey|bot)"""
_SESSION_COOKIE = r"(?:session(?:_?id)?|sessid|connect\.sid)="
_NAMED_SALT = r"[a-z]_salt"
_ASSIGNED = r"""["']?\]?[ ]?(?:=>|[:=,])[ ]*+"""
_LONG_VALUE_AHEAD = r"""(?=["']?[^\s"'=;]{16})"""
# WordPress draws these from all printable characters, spaces too.
_WORDPRESS_KEY = re.compile(r"""\b(?:AUTH|SECURE_AUTH|LOGGED_IN|NONCE)_(?:KEY|SALT)["'],\s*+'([^'\n]{32,100}+)'""")
_GO_DSN = re.compile(r"""[\w-]:([^\s"'`]{4,100})\Z""")

_PGPASS_LINE = re.compile(
    r"^[ \t]*+[\w.*-]++:(?:\d{4,5}|\*):[A-Za-z_*][\w*-]*+:[A-Za-z_*][\w.@-]*+:(\S++)[ \r]*+$", re.M
)
_LOGIN_WORDS = r"log ?in|sign in|credentials|creds"
_USER_AND_SLASH = re.compile(r"[^\n/]{0,60}?[\s:][`*]{0,2}[a-z][\w.@-]{1,60}+[`*]{0,2}(?: / |/(?=[^\s/]++(?!\S)))")


_compiled = cache(re.compile)  # on first need, since few texts trigger any of the forms


def _secrets_after(words: str, lead: str, judge: Judge, text: CasedText) -> Iterator[SecretSpan]:
    for match in _compiled(words).finditer(text.lower):
        if link := _compiled(lead).match(text.exact, match.end()):
            for span in secret_at(text.exact, link.end(), judge, Literalness.LITERAL):
                yield _without_database(text.exact, span) if link[0].endswith("/") else span


def _without_database(text: str, span: SecretSpan) -> SecretSpan:
    """Oracle writes a login as `user/password@database`."""
    at = text.rfind("@", span.start + 1, span.end)
    return span if at < 0 else span._replace(end=at)


def _go_dsn_passwords(text: CasedText) -> Iterator[SecretSpan]:
    for network in re.finditer(r"@(?:tcp|unix)\(", text.exact):
        login = _GO_DSN.search(text.exact, max(0, network.start() - 102), network.start())
        if login and is_password(login[1], Literalness.LITERAL):
            yield SecretSpan(*login.span(1), "credential")


def _wordpress_keys(text: CasedText) -> Iterator[SecretSpan]:
    for key in _WORDPRESS_KEY.finditer(text.exact):
        yield SecretSpan(*key.span(1), "credential")


def _pgpass_passwords(text: CasedText) -> Iterator[SecretSpan]:
    for line in _PGPASS_LINE.finditer(text.exact):
        if is_password(line[1], Literalness.LITERAL):
            yield SecretSpan(*line.span(1), "credential")


def _passwords_after_users(text: CasedText) -> Iterator[SecretSpan]:
    """Prose gives a login as `user / password`."""
    for match in re.finditer(_LOGIN_WORDS, text.lower):
        if user := _USER_AND_SLASH.match(text.exact, match.end()):
            # Without spaces, it may as well be a path.
            judge = is_password if user[0].endswith(" ") else is_key
            yield from secret_at(text.exact, user.end(), judge, Literalness.LOOSE)


def _rule(words: str, lead: str, judge: Judge) -> PrivacyRule:
    return PrivacyRule(words, partial(_secrets_after, words, lead, judge))


RULES = [
    *(_rule(words, lead, is_password) for words, lead in _FORMS),
    _rule(_AUTHORIZATION, r"[ \t]+", is_key),
    _rule("sig=|signature=", r"(?:(?<=[?&;]sig=)|(?<=Signature=))", is_key),
    _rule(_SESSION_COOKIE, _LONG_VALUE_AHEAD, is_key),
    _rule(_NAMED_SALT, _ASSIGNED + _LONG_VALUE_AHEAD, is_key),
    PrivacyRule(r"(?:auth|logged_in|nonce)_(?:key|salt)", _wordpress_keys),
    _rule("--from-literal", r"[= ][\w.-]{1,60}=", is_token),
    PrivacyRule(r"@(?:tcp|unix)\(", _go_dsn_passwords),
    PrivacyRule(r":(?:\d{4,5}|\*):[\w*-]+:[\w.@*-]+:", _pgpass_passwords),
    PrivacyRule(_LOGIN_WORDS, _passwords_after_users),
]

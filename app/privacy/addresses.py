"""E-mail addresses, and the passwords and private hosts in URLs."""

import ipaddress
import re
from collections.abc import Iterator

from app.privacy.rules import WORD_START, CasedText, PrivacyRule, SecretSpan
from app.privacy.values import Literalness, is_key, is_stand_in

_AUTHORITY = re.compile(
    r"://(?:(?P<user>[^\s/:@\"'`\\]{0,200}+)(?::(?P<password>[^\s/\"`\\]{1,200}))?@)?"
    r"(?P<host>[A-Za-z0-9_-]++(?:\.[A-Za-z0-9_-]++)*+|\[[0-9A-Fa-f:]{2,45}\]|<)"
)
_PRIVATE_HOST = re.compile(
    r"\.(?:internal|local|localdomain|lan|corp|intranet|intra|private|home|home\.arpa|svc|consul|ts\.net)$"
    r"|(?:^|\.)(?:internal|corp|intranet|intra)\.[^.]+\."
)
_PUBLIC_EXAMPLE = re.compile(
    r"(?:^|\.)(?:example(?:\.[a-z]+)?|test|invalid|localhost|docker\.internal|google\.internal)$"
    r"|^(?:kubernetes\.default|localhost)\."
)
_PRIVATE_NETWORKS = tuple(
    ipaddress.ip_network(network)
    for network in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7")
)
_MAIL_DOMAIN = re.compile(r"@((?:[A-Za-z0-9-]{1,63}+\.){1,8}(?:[A-Za-z]{2,24}+)|(?:[а-яё0-9-]{1,63}+\.){1,8}рф)")
_MAILBOX = re.compile(WORD_START + r"[A-Za-z0-9À-ɏА-яЁё][A-Za-z0-9À-ɏА-яЁё._%+-]*+\Z")
_NOT_A_MAIL_DOMAIN = re.compile(r"^v?\d+\.(?:\d|x\.)|\.(?:png|jpe?g|gif|svg|webp|js|ts|css|json|ya?ml|service|socket)$")
# A password as people paste it, with a slash that should have been escaped. After a real host, an @ is in the path.
_SLASHED_PASSWORD = re.compile(
    r"://[\w.-]{0,64}+:(?!\d*/|port/|[^\s/]{0,100}@(?:localhost|[\w-]{1,63}+[.:][\w.:-]{1,200}+)/)"
    r"([^\s,\"'`\\]{6,100})@[\w<]"
)


def _urls(text: CasedText) -> Iterator[SecretSpan]:
    for url in _AUTHORITY.finditer(text.exact):
        password = url["password"]
        if password and password != url["user"] and not is_stand_in(password):
            yield SecretSpan(*url.span("password"), "credential")
        if is_key(url["user"] or "", Literalness.LITERAL):
            yield SecretSpan(*url.span("user"), "credential")
        if _is_private_host(url["host"].lower()):
            yield SecretSpan(*url.span("host"), "host")


def _slashed_passwords(text: CasedText) -> Iterator[SecretSpan]:
    for url in _SLASHED_PASSWORD.finditer(text.exact):
        if "/" in url[1] and "://" not in url[1] and not is_stand_in(url[1]):
            yield SecretSpan(*url.span(1), "credential")


def _emails(text: CasedText) -> Iterator[SecretSpan]:
    logins = {url.start("host") for url in _AUTHORITY.finditer(text.exact)}
    for match in _MAIL_DOMAIN.finditer(text.exact):
        domain = match[1].lower()
        follows_a_space = text.exact[match.start() - 1 : match.start()].isspace()
        if follows_a_space or match.start(1) in logins:
            continue
        if _PUBLIC_EXAMPLE.search(domain) or _NOT_A_MAIL_DOMAIN.search(domain):
            continue
        mailbox = _MAILBOX.search(text.exact, max(0, match.start() - 64), match.start())
        if mailbox and mailbox[0] != "git":
            yield SecretSpan(mailbox.start(), match.end(), "email")


def _is_private_host(host: str) -> bool:
    if not host[-1].isdigit() and host[-1] != "]":
        return bool(_PRIVATE_HOST.search(host)) and not _PUBLIC_EXAMPLE.search(host)
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return bool(_PRIVATE_HOST.search(host))
    return any(address in network for network in _PRIVATE_NETWORKS)


RULES = [
    PrivacyRule("://", _urls),
    PrivacyRule("://", _slashed_passwords),
    PrivacyRule(r"""[^\s"'`(]@[^\s@.(]+\.""", _emails),
]

"""The privacy filter, and the type of text that has passed it."""

import hashlib
import ipaddress
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from app.privacy.invisible import without_invisible
from app.privacy.private_blocks import private_blocks
from app.privacy.spans import Kind, Span

PLACEHOLDER = re.compile(r"\[withheld-(?:private|credential|email|tax_id|host|name)-[0-9a-f]{4}\]")


class Filtered(str):
    """Text that has passed the privacy filter."""

    __slots__ = ()


@dataclass(frozen=True)
class Withheld:
    kind: Kind
    line: int
    end_line: int


@dataclass(frozen=True)
class Scan:
    text: Filtered
    withheld: tuple[Withheld, ...]
    unclosed_private: int | None = None  # the line of a <private> block that never closes


class PrivacyFilter:
    """Replaces what must not leave with stable placeholders. Every line keeps its number."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        wanted = {_lower(without_invisible(name)).strip() for name in names} - {""}
        self._names = [_name_pattern(name) for name in sorted(wanted)]

    def __call__(self, text: str) -> Filtered:
        return self.scan(text).text

    def scan(self, text: str) -> Scan:
        text = without_invisible(text)
        withheld: list[Withheld] = []
        unclosed_line = None
        # A placeholder can lay bare a secret that was glued to the one it replaces, hence the further rounds.
        for _ in range(_ROUNDS):
            blocks, unclosed = private_blocks(text)
            if unclosed is not None:
                unclosed_line = text.count("\n", 0, unclosed) + 1
            spans = _merged([*blocks, *self._sensitive(text)])
            if not spans:
                break
            text, found = _replace(text, spans)
            text = without_invisible(text)
            withheld += found
        return Scan(Filtered(text), tuple(sorted(withheld, key=lambda item: item.line)), unclosed_line)

    def _sensitive(self, text: str) -> Iterator[Span]:
        # Placeholders are masked, so that no rule or configured name matches a part of one.
        text = PLACEHOLDER.sub(lambda match: "<" * len(match[0]), text)
        lower = _lower(text)
        yield from _key_blocks(text)
        yield from _vendor_keys(text)
        yield from _labelled_secrets(text, lower)
        yield from _addresses(text)
        yield from _tax_ids(lower)
        for name in self._names:
            yield from (Span(*match.span(), "name") for match in name.finditer(lower))


def without_placeholders(text: str) -> str:
    """For text that goes into someone's file."""
    return PLACEHOLDER.sub("…", text)


def has_placeholder(text: str) -> bool:
    return PLACEHOLDER.search(text) is not None


_ROUNDS = 4


def _lower(text: str) -> str:
    """Lower case with every offset kept: only the dotted capital I would grow."""
    return text.replace("İ", "i").lower()


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _replace(text: str, spans: list[Span]) -> tuple[str, list[Withheld]]:
    parts, withheld = [], []
    done, line = 0, 1
    for start, end, kind in spans:
        line += text.count("\n", done, start)
        breaks = text.count("\n", start, end)
        # Sixteen bits tell two values apart, and are too few to confirm a guess.
        digest = hashlib.sha256("".join(text[start:end].split()).encode()).hexdigest()[:4]
        parts += [text[done:start], f"[withheld-{kind}-{digest}]", "\n" * breaks]
        withheld.append(Withheld(kind, line, line + breaks))
        done, line = end, line + breaks
    return "".join(parts) + text[done:], withheld


# Credentials

# A word also starts after an escape such as \n, because prompts hold JSON.
_WORD_START = r"(?:(?<![A-Za-z0-9])(?<!\\(?=[nrtu]))|(?<=\\[nrt])|(?<=\\u[0-9a-f]{4}))"
_AT_WORD_START = re.compile(_WORD_START)
_VENDOR_KEY = re.compile(
    r"""
      github_pat_[\w]{40,} | gl(?:pat|rt|dt|ptt)-[\w-]{20,}
    | sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,} | sk-[A-Za-z0-9]{32,}
    | sk_(?:live|test)_[A-Za-z0-9]{16,} | rk_(?:live|test)_[A-Za-z0-9]{16,} | whsec_[A-Za-z0-9+/]{24,}
    | A[KS]IA[A-Z0-9]{16,} | AIza[\w-]{35,} | ya29\.[\w-]{30,} | GOCSPX-[\w-]{24,}
    | xox[abeoprs]-[0-9][A-Za-z0-9-]{10,} | xapp-[0-9][A-Za-z0-9-]{20,}
    | hooks\.slack\.com/services/T[A-Za-z0-9/]{30,} | discord(?:app)?\.com/api/webhooks/[0-9]{10,24}/[\w-]{40,}
    | npm_[A-Za-z0-9]{36,} | pypi-Ag[\w-]{40,} | hf_[A-Za-z0-9]{30,} | gsk_[A-Za-z0-9]{40,} | xai-[A-Za-z0-9]{40,}
    | do[opr]_v1_[a-f0-9]{64,} | dckr_pat_[\w-]{24,} | dapi[a-f0-9]{32,} | shp(?:at|ss|ca)_[a-f0-9]{32,}
    | hv[sb]\.[\w-]{24,} | lin_api_[A-Za-z0-9]{40,} | AGE-SECRET-KEY-1[A-Z0-9]{50,}
    | SG\.[\w-]{22}\.[\w-]{43,} | eyJ[\w-]{8,}+(?:\.[\w-]{8,}+\.[\w-]{8,}+)?
    """,
    re.VERBOSE | re.ASCII,
)
# No word ends in ghp_, as "risk-" does in sk-, so this one need not start a word.
_GITHUB_TOKEN = re.compile(r"gh[pousr]_(?![xX]{30})[A-Za-z0-9]{30}\w*", re.ASCII)
_BOT_TOKEN = re.compile(r":(?<=[0-9]{8}:)(AA[\w-]{33,})", re.ASCII)
_KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[\s>#\"',]|\\{1,2}[nr])*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+|[A-Za-z0-9+/=]{16,}+))++"
    r"(?:[\sA-Za-z0-9+/=>#\"',\\]{0,200}-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?"
)
_ASSIGNMENT = re.compile(
    r"(?:password|passwd|passphrase|pwd|_pass|пароль|密码|secret|token|(?:api|access|account|private|signing)[_ -]?key)"
    r"(?:_?key)?(?:\\?[\"'`]|\*\*)?(?:: ?str(?= ?=))?[ \t]{0,20}(?::=|=>|[:=：])(?:\*\*)?[ \t]{0,20}"
    r"(?P<quote>\\?[\"'`])?(?P<value>(?(quote)[^\s\"'`\\]|(?:(?!&\w{1,30}=)[^\s\"'`\\,;，。])){6,}+)"
)
_AUTHORIZATION = re.compile(r"(?:bearer|authorization\W{1,6}(?:basic|token))[ \t]+([a-z0-9._~+/-]{12,}+=*)")
_DUMMY = re.compile(
    r"example|sample|dummy|fake|placeholder|change[-_]?(?:me|it|this)|redacted|your|x{4}|\*{3}|\.{3}|…|<<"
    r"|(?<![a-z])(?:test|todo|replace|foo)(?![a-z])"
    r"|^(?:my|the|some|super|top|new|old)?[-_]?(?:pass(?:word|wd)?|pwd|secret|token|postgres|root|admin|guest|user)"
    r"(?:[-_]?(?:password|key|token|123))?$",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"[$%<{\[(/~*&!@#:=]|[\w.:-]*[(\[<{]|\w+://|arn:|[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+$")
_IDENTIFIER_PART = re.compile(r"(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+|[vV]){0,8}[0-9]{0,4}")


def _key_blocks(text: str) -> Iterator[Span]:
    return (Span(*match.span(), "credential") for match in _KEY_BLOCK.finditer(text))


def _vendor_keys(text: str) -> Iterator[Span]:
    for match in _VENDOR_KEY.finditer(text):
        key = match[0]
        only_json = key.startswith("eyJ") and "." not in key
        dummy = "EXAMPLE" in key or "your" in key.lower()[:24] or key.lower().endswith("x" * 12)
        if _AT_WORD_START.match(text, match.start()) and not only_json and not dummy:
            yield Span(*match.span(), "credential")
    yield from (Span(*match.span(), "credential") for match in _GITHUB_TOKEN.finditer(text))
    yield from (Span(*match.span(1), "credential") for match in _BOT_TOKEN.finditer(text))


def _labelled_secrets(text: str, lower: str) -> Iterator[Span]:
    for match in _ASSIGNMENT.finditer(lower):
        start, end = match.span("value")
        value = text[start:end] if match["quote"] else text[start:end].rstrip(".)]}|*?:")
        if _DUMMY.search(value) or _REFERENCE.match(value):
            continue
        label = text[match.start() : start]
        if match[0].startswith(("p", "_", "пароль", "密码")) and not match[0].startswith("private"):
            literal = bool(match["quote"]) or (label.isupper() and label.endswith("="))
            secret = _is_password(value, literal)
        else:
            secret = _is_random(value)
        if secret:
            yield Span(start, start + len(value), "credential")
    for match in _AUTHORIZATION.finditer(lower):
        value = text[match.start(1) : match.end(1)].rstrip(".")
        if _is_random(value) and not _DUMMY.search(value):
            yield Span(match.start(1), match.start(1) + len(value), "credential")


def _is_password(value: str, literal: bool) -> bool:
    """A bare word after `password:` is prose or a variable; in quotes or an environment line it is the password."""
    if not value.isascii() or re.match(r"(?i)argon2|bcrypt|scrypt|pbkdf2|sha-?\d|base64|\d+[-+]|varchar", value):
        return False
    if re.fullmatch(r"[A-Za-z]+(?:[-_/ ][A-Za-z]+)+\d?", value) and "pass" in value.lower():
        return False
    return literal or re.search(r"[0-9!@#$%^&]", value) is not None


def _is_random(value: str) -> bool:
    if len(value) < 12 or not value.isascii() or not re.search(r"[A-Za-z]", value):
        return False
    return not all(_IDENTIFIER_PART.fullmatch(part) for part in re.split(r"[\W_]+", value))


# URLs and e-mail addresses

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
_MAILBOX = re.compile(_WORD_START + r"[A-Za-z0-9À-ɏА-яЁё][A-Za-z0-9À-ɏА-яЁё._%+-]*+\Z")
_NOT_A_MAIL_DOMAIN = re.compile(r"^v?\d+\.(?:\d|x\.)|\.(?:png|jpe?g|gif|svg|webp|js|ts|css|json|ya?ml|service|socket)$")


def _addresses(text: str) -> Iterator[Span]:
    logins = set()
    for url in _AUTHORITY.finditer(text):
        password = url["password"]
        logins.add(url.start("host"))
        if password and password != url["user"] and password[0] not in "$%<{[" and not _DUMMY.search(password):
            yield Span(*url.span("password"), "credential")
        if _is_private_host(url["host"].lower()):
            yield Span(*url.span("host"), "host")
    for match in _MAIL_DOMAIN.finditer(text):
        domain = match[1].lower()
        if match.start(1) in logins or _PUBLIC_EXAMPLE.search(domain) or _NOT_A_MAIL_DOMAIN.search(domain):
            continue
        mailbox = _MAILBOX.search(text, max(0, match.start() - 64), match.start())
        if mailbox and mailbox[0] != "git":
            yield Span(mailbox.start(), match.end(), "email")


def _is_private_host(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return bool(_PRIVATE_HOST.search(host)) and not _PUBLIC_EXAMPLE.search(host)
    return any(address in network for network in _PRIVATE_NETWORKS)


# Tax ids

_SSN_TAIL = re.compile(r"-(?<=\d{3}-)(?<![\w-]\d{3}-)(?<!000-|666-)(?!00)\d\d-(?!0000)\d{4}(?![\w-])", re.ASCII)
_LABELLED_TAX_ID = re.compile(
    r"(?:ssn|ein|itin|tin|inn|vat|ust-?idnr|tax(?:payer)?[ _-]?(?:id|number)|инн|огрн(?:ип)?|снилс"
    r"|身份证号?码?|统一社会信用代码|纳税人识别号|税号)(?:[ _-]?(?:id|number|no|reg))?"
    r"[\s\\\"'`*.:=#№：是为(-]{0,8}+(?:is )?"
    r"((?:[a-z]{2,3} ?)?\d(?:[0-9a-z-]| (?=\d{2})){6,20}[0-9a-z])(?![0-9a-z])"
)


def _tax_ids(lower: str) -> Iterator[Span]:
    for match in _SSN_TAIL.finditer(lower):
        yield Span(match.start() - 3, match.end(), "tax_id")
    for match in _LABELLED_TAX_ID.finditer(lower):
        is_date = re.match(r"(?:[a-z]+ )?\d{4}-\d\d-\d\d", match[1])
        if _AT_WORD_START.match(lower, match.start()) and sum(map(str.isdigit, match[1])) >= 8 and not is_date:
            yield Span(*match.span(1), "tax_id")


# Names

# Chinese and Japanese put no space between words, so their characters never continue a name.
_SPACED_LETTER = r"[^\W_\u3040-\u9fff]"


def _name_pattern(name: str) -> re.Pattern[str]:
    first, rest = re.escape(name[0]), r"(?:\s|\\n)+".join(re.escape(word) for word in re.split(r"\s+", name[1:]))
    before = rf"(?:(?<!{_SPACED_LETTER}.)|(?<=\\[nrt].))" if re.match(_SPACED_LETTER, name[0]) else ""
    after = rf"(?!{_SPACED_LETTER})" if re.match(_SPACED_LETTER, name[-1]) else ""
    return re.compile(first + before + rest + after)

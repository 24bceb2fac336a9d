"""The data of a Kubernetes Secret, which is secret whatever its keys are called."""

import re
from collections.abc import Iterator

from app.privacy.literals import value_at
from app.privacy.randomness import is_random
from app.privacy.rules import CasedText, PrivacyRule, SecretSpan
from app.privacy.values import is_stand_in

_DOCUMENT_BREAK = re.compile(r"\n(?=[ \t]*+(?:---|```|~~~|- apiVersion))")
_KIND = re.compile(r"""\bkind"?: *+["']?(\w+)""")
_DATA = re.compile(
    r"""^(?P<indent>[ \t]*+)"?(?:data|stringData)"?:[ ]*+(?:\{(?P<inline>[^\n]+)\}|\{?[ ]*+(?:\#[^\n]*+)?\r?
        (?P<entries>(?:\n(?:(?P=indent)[ \t][^\n]*+|\r?(?=\n)))++))""",
    re.MULTILINE | re.VERBOSE,
)
_ENTRY = re.compile(
    r"""(?:^|,)(?P<indent>[ \t]*+)["']?(?P<key>[\w.-]++)["']?:[ ]*+
        (?:[|>][-+]?\r?\n[ \t]*+(?P<block>[^\n]*+(?:\n(?P=indent)[ \t][^\n]*+)*+))?""",
    re.MULTILINE | re.VERBOSE,
)
# Other rules still look at what these hold.
_HARMLESS_KEY = re.compile(r"(?:user(?:name)?|host|port|database|name|region|url|uri|type)$", re.IGNORECASE)


def _secret_data(text: CasedText) -> Iterator[SecretSpan]:
    start = 0
    for document in _DOCUMENT_BREAK.split(text.exact):
        end = start + len(document)
        kinds = _KIND.findall(document)
        if "Secret" in kinds and "ConfigMap" not in kinds and "ExternalSecret" not in kinds:
            for data in _DATA.finditer(document):
                entries = data.lastgroup or 0
                for span in _values(data[entries]):
                    shift = start + data.start(entries)
                    yield SecretSpan(span.start + shift, span.end + shift, span.kind)
        start = end + 1


def _values(entries: str) -> Iterator[SecretSpan]:
    for entry in _ENTRY.finditer(entries):
        if entry["block"]:
            if not is_stand_in(entry["block"].strip()):
                yield SecretSpan(entry.start("block"), entry.end("block"), "credential")
        elif (value := value_at(entries, entry.end())) and _is_secret(entry["key"], value.text):
            yield SecretSpan(value.start, value.end, "credential")


def _is_secret(key: str, value: str) -> bool:
    if _HARMLESS_KEY.search(key) and not is_random(value):
        return False
    return len(value) > 5 and not value.startswith("<") and not is_stand_in(value)


RULES = [PrivacyRule(r"""kind"?: *["']?secret\b""", _secret_data)]

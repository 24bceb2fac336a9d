"""What a broken config may have meant. Its text need not be YAML, so it is read one key at a time."""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import Any

from app.config.errors import ConfigError
from app.config.keys import BudgetConfig, StuckConfig
from app.config.layouts import PlanFiles
from app.config.model import MAX_CONFIG_BYTES, RepoConfig, parse_config
from app.config.paths import SUFFIXES, matches

MOST_SECTIONS = 200

_KNOWN_KEYS = [*RepoConfig.model_fields, *BudgetConfig.model_fields, *StuckConfig.model_fields]
_COMMENT = re.compile(r"(?:^|(?<=\s))#.*", re.M)
_KEY = re.compile(
    r"""(?<![\w/*.-])["']?(?P<key>[A-Za-z][\w-]*+)["']?[ \t]*+(?::(?!//)|=)"""
    rf"|^(?P<without_colon>{'|'.join(RepoConfig.model_fields)})\b(?![/.-])",
    re.M,
)
_LEAVES_OUT = re.compile("ignore|exclude|skip")
_NEGATED = re.compile(r"(?<![\w\[(/])![^\s,]+")
_WORD = re.compile(r"[^\W\d_]{2,}")
_NEVER_MEANT = ("readme", "changelog", "contributing", "license", "requirements")


class BrokenConfig(RepoConfig):
    """The last valid settings. A file or a branch counts if it did under them, or may do under the broken file."""

    guesses: tuple[RepoConfig, ...] = ()  # one for each list of plan paths that can be read
    clues: tuple[frozenset[str], ...] = ()  # the words of each list that cannot
    readable: RepoConfig = RepoConfig()  # the broken file's `branches` and `exclude`, where they can be read

    def is_plan(self, path: str) -> bool:
        if super().is_plan(path):
            return True
        if matches(self.readable.exclude, path.lower()):
            return False
        return any(guess.is_plan(path) for guess in self.guesses) or any(_hints_at(clue, path) for clue in self.clues)

    def may_be_plan(self, path: str) -> bool:
        return super().may_be_plan(path) or self.is_plan(path)

    def plan_of(self, path: str, paths: Collection[str]) -> PlanFiles | None:
        plan = super().plan_of(path, paths)
        if plan is None and self.is_plan(path) and path in paths:
            return PlanFiles(path, (path,))
        return plan

    def covers_branch(self, name: str) -> bool:
        return super().covers_branch(name) or self.readable.covers_branch(name)


def salvage(source: bytes, last_valid: RepoConfig) -> BrokenConfig:
    """Widen the last valid config, so that a mistake cannot let a plan pass as an ordinary file."""
    sections = _sections_of(source)
    guesses = []
    clues = []
    for key, value in sections:
        if not (value.strip() and _may_name_plans(key, value)):
            continue
        if guess := _alone("paths", value):
            guesses.append(guess)
            if key == "folders":  # of a layout, so all that is inside them counts
                guesses.append(guess.model_copy(update={"paths": tuple(f"{glob}/**" for glob in guess.paths)}))
        elif (words := _words(value)) or _resembles_paths(key):
            clues.append(words)
    if not any(key == "paths" and value.strip() for key, value in sections):
        guesses.append(RepoConfig())
    readable = RepoConfig.model_construct(
        branches=_readable(sections, "branches").branches, exclude=_readable(sections, "exclude").exclude
    )
    redact = tuple(dict.fromkeys([*last_valid.redact, *readable_value(source, "redact")]))
    given = last_valid.model_fields_set & RepoConfig.model_fields.keys()
    settings: dict[str, Any] = {key: getattr(last_valid, key) for key in given}
    settings["redact"] = redact
    return BrokenConfig.model_construct(**settings, guesses=tuple(guesses), clues=tuple(clues), readable=readable)


def widen(own: RepoConfig, shared_source: bytes) -> RepoConfig:
    """A repository's config under a shared file that has never been valid, and may take more files for plans."""
    locks = may_lock(shared_source)
    if "paths" in own.model_fields_set and not locks:
        return own
    shared = salvage(shared_source, own)
    if isinstance(own, BrokenConfig):
        return own.model_copy(update={"guesses": (*own.guesses, *shared.guesses), "clues": (*own.clues, *shared.clues)})
    return shared if locks else shared.model_copy(update={"readable": own})


def readable_value(source: bytes, key: str) -> tuple[str, ...]:
    """The entries that can be read of a broken file's list, wherever the key is given."""
    configs = [_alone(key, value) for name, value in _sections_of(source) if name == key]
    return tuple(entry for config in configs if config for entry in getattr(config, key))


def may_lock(source: bytes) -> bool:
    return any("lock" in key for key, _ in _sections_of(source))


def _sections_of(source: bytes) -> list[tuple[str, str]]:
    # Without its zero bytes, UTF-16 shows its keys and most paths too.
    text = _COMMENT.sub("", source[:MAX_CONFIG_BYTES].replace(b"\0", b"").decode("utf-8-sig", errors="ignore"))
    return list(dict.fromkeys(_sections(text)))[:MOST_SECTIONS]


def _sections(text: str) -> Iterator[tuple[str, str]]:
    """Each key, at any depth, with the text up to the next one. Text before the first has the key ""."""
    key = ""
    start = 0
    for match in _KEY.finditer(text):
        yield key, text[start : match.start()].rstrip(" \t\r\n,-")
        key = (match["key"] or match["without_colon"]).lower()
        start = match.end()
    yield key, text[start:]


def _resembles_paths(key: str) -> bool:
    return bool(get_close_matches(key[:40], ["paths", "include", "files", "plans", "folders", "patterns"]))


def _may_name_plans(key: str, value: str) -> bool:
    """`paths` does. So may an unknown key that holds a pattern, unless it is a misspelling of another."""
    nearest = get_close_matches(key[:40], _KNOWN_KEYS, n=1, cutoff=0.75)
    if _LEAVES_OUT.search(key) or nearest not in ([], ["paths"]):
        return False
    return _resembles_paths(key) or "/" in value or "*" in value


def _alone(key: str, value: str) -> RepoConfig | None:
    try:
        return parse_config(f"{key}: {value}".encode())
    except ConfigError:
        return None


def _readable(sections: list[tuple[str, str]], wanted: str) -> RepoConfig:
    """A config with that key alone. It has the default if the key is absent, given twice or wrong."""
    values = [value for key, value in sections if key == wanted]
    return (_alone(wanted, values[0]) if len(values) == 1 else None) or RepoConfig()


def _words(value: str) -> frozenset[str]:
    found = _WORD.findall(_NEGATED.sub("", value.lower()))
    return frozenset(word for word in found if f".{word}" not in SUFFIXES)


def _hints_at(words: frozenset[str], path: str) -> bool:
    """Whether it is a document with one of the words in its path. With no words to go by, nearly any document is."""
    path = path.lower()
    if not path.endswith(SUFFIXES) or path.startswith(".github/plan-panel/"):
        return False
    if not words:
        return not path.startswith(_NEVER_MEANT)
    return any(word in path for word in words)

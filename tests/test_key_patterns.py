"""The saved patterns spare the scanner its loading, and change nothing of what is withheld."""

import json
import random
import re
import string
from functools import cache
from re import _constants as codes
from re import _parser

import pytest
from kingfisher_sdk import Rules, Scanner

from app.privacy import PLACEHOLDER, PrivacyFilter, guessing_keys, scanner
from app.privacy.key_patterns import KeyPatterns, saved_patterns

PRINTABLE = string.ascii_letters + string.digits + string.punctuation + " \t"
CATEGORIES = {
    codes.CATEGORY_DIGIT: string.digits,
    codes.CATEGORY_WORD: string.ascii_letters + string.digits + "_",
    codes.CATEGORY_SPACE: " \t",
}
AN_ID = "avatar mxc://example.com/oumMVlgDnLYFaPVkExemNVVZ"
A_KEY = "AIza" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=35))


def characters_of(kind, value):
    if kind is codes.RANGE:
        return "".join(map(chr, range(value[0], min(value[1], 126) + 1)))
    return chr(value) if kind is codes.LITERAL else CATEGORIES.get(value, PRINTABLE)


def drawn_from(parsed, dice):
    """A text that the parsed pattern is likely to match."""
    text = ""
    for kind, value in parsed:
        if kind is codes.LITERAL:
            text += chr(value)
        elif kind in (codes.ANY, codes.NOT_LITERAL):
            text += dice.choice(string.ascii_letters)
        elif kind is codes.IN:
            listed = "".join(characters_of(*each) for each in value if each[0] is not codes.NEGATE)
            text += dice.choice(sorted(set(PRINTABLE) - set(listed)) if value[0][0] is codes.NEGATE else listed)
        elif kind is codes.BRANCH:
            text += drawn_from(dice.choice(value[1]), dice)
        elif kind is codes.SUBPATTERN:
            text += drawn_from(value[3], dice)
        elif kind in (codes.MAX_REPEAT, codes.MIN_REPEAT):
            least, most, repeated = value
            text += "".join(drawn_from(repeated, dice) for _ in range(dice.randint(least, min(most, least + 20))))
    return text


def as_python(pattern):
    return re.sub(r"\(\?-?[a-z]+\)", "", pattern).replace(r"\z", "$").replace("[:alnum:]", "a-zA-Z0-9")


@pytest.fixture(scope="module")
def rules():
    return Rules()


@pytest.fixture
def new_process(rules, tmp_path, monkeypatch):
    """Forgets what has been loaded, in a home folder that is empty at first. Only the compiled rules are shared."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("kingfisher_sdk.Rules", lambda: rules)

    def start():
        for name in ("_scanner", "_key_patterns"):
            monkeypatch.setattr(scanner, name, cache(getattr(scanner, name).__wrapped__))

    start()
    return start


@pytest.fixture
def saved(new_process, tmp_path):
    PrivacyFilter()(AN_ID)
    new_process()
    [file] = (tmp_path / ".cache/plan-panel").iterdir()
    return file


def is_loaded():
    return scanner._scanner.cache_info().currsize > 0


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_whatever_a_rule_of_the_scanner_finds_its_saved_pattern_matches(rules, saved):
    whole = Scanner(rules, base64=False)
    dice = random.Random(0)
    patterns = saved_patterns()
    found = set()
    for pattern in patterns.values():
        parsed = _parser.parse(as_python(pattern))
        for case in (str, str, str, str.upper):
            line = f"{dice.choice(['', 'key = ', '('])}{case(drawn_from(parsed, dice))}\n;\n".encode()
            for rule in {finding.rule_id for finding in whole.scan(line) if finding.visible}:
                assert KeyPatterns([patterns[rule]]).may_match(line), (rule, line)
                found.add(rule)
    assert len(found) > 0.75 * len(patterns)


def test_an_id_does_not_load_the_scanner_but_a_key_does(saved):
    with guessing_keys() as guesses:
        assert PrivacyFilter()(AN_ID) == AN_ID
    assert (PrivacyFilter()(AN_ID), guesses, is_loaded()) == (AN_ID, [], False)

    with guessing_keys() as guesses:
        assert PLACEHOLDER.fullmatch(PrivacyFilter()(A_KEY))
    assert (len(guesses), is_loaded()) == (1, False)

    assert PLACEHOLDER.fullmatch(PrivacyFilter()(A_KEY))
    assert is_loaded()


@pytest.mark.parametrize(
    ("text", "mode"),
    [
        ("", 0o600),
        ("{}", 0o600),
        ('{"rule": "ghp_', 0o600),
        ('["ghp_"]', 0o600),
        ('{"rule": null}', 0o600),
        (json.dumps({"rule": "ghp_", "not for RE2": "(?<=a)b"}), 0o600),
        (json.dumps({"rule": "ghp_"}), 0o660),
        (json.dumps({"rule": "ghp_"}), 0o606),
    ],
)
def test_patterns_that_are_damaged_or_open_to_others_rule_nothing_out(saved, text, mode):
    saved.write_text(text)
    saved.chmod(mode)

    assert PLACEHOLDER.fullmatch(PrivacyFilter()(A_KEY))


def test_another_releases_patterns_are_not_used(saved, monkeypatch):
    monkeypatch.setattr("app.privacy.key_patterns.version", lambda _: "99.0")

    assert saved_patterns() == {}


def test_keys_are_found_where_nothing_can_be_saved(new_process, tmp_path):
    (tmp_path / ".cache").write_text("in the way")

    assert PLACEHOLDER.fullmatch(PrivacyFilter()(A_KEY))

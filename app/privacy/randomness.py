"""Tells what a machine drew at random from what a person named."""

import re

_PART = re.compile(r"[A-Za-z0-9]{8,}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_HEX = re.compile(r"(?=\d*+[a-f])(?=[a-f]*+\d)[0-9a-f]{12,}", re.IGNORECASE)
_SHORT_WORDS = frozenset(["as", "at", "by", "db", "id", "if", "in", "ip", "is", "my", "no", "of", "on", "or", "to"])
# Each letter, and the letters that often follow it in English words.
_FOLLOWERS = """
    a:bcdfgiklmnprstuvwy b:aeilorsu c:acehiklorstuy d:abdeilmorsuvy e:abcdefghilmnopqrstuvwxy f:aefilortuy
    g:aeghilnorstu h:aeiortu i:abcdefglmnoprstvxz j:aeo k:eis l:adeilopstuvy m:abeilmopsu n:acdefghiklnopstuvy
    o:abcdfgiklmnoprstuvwx p:adehiloprstuy q:u r:acdefgiklmnoprstuvy s:acehiklmnopstuwy t:acdehiloprstuwy
    u:abcdefgilmnprst v:aeio w:aehinors x:ceipt y:inps z:ae
"""
_USUAL_PAIRS = frozenset(entry[0] + letter for entry in _FOLLOWERS.split() for letter in entry[2:])
_ENOUGH_TO_TELL = 200


def split_words(name: str) -> list[str]:
    """Splits a name at separators, digits and changes of case. The words are in lower case."""
    return [piece.lower() for piece in _PIECE.findall(name)]


def is_random(value: str) -> bool:
    if len(value) < 12 or not value.isascii():
        return False
    sample = value[:_ENOUGH_TO_TELL]
    if any(_HEX.fullmatch(part) or _is_odd(part, 0.25) for part in _PART.findall(sample)):
        return True
    # Symbols may cut a random value into short parts, but then it also changes case in mid-word.
    return re.search(r"[A-Za-z\d][a-z][A-Z]|[A-Z]{2}[a-z]", sample) is not None and _is_odd(sample, 0.36)


def is_jumble(value: str) -> bool:
    """Whether the value mixes kinds of characters and spells next to nothing, as a generated password does."""
    if not 8 <= len(value) <= _ENOUGH_TO_TELL or " " in value or not value.isascii():
        return False
    is_mixed = value not in (value.lower(), value.upper()) and not value.isalpha()
    if is_mixed and _is_odd(value, 0.4):
        return True
    symbols = {character for character in value if not character.isalnum()}
    return len(symbols) >= 4 and not spells_a_word(value, 3) and re.search(r"[A-Za-z]", value) is not None


def spells_a_word(value: str, shortest: int) -> bool:
    return any(len(word) >= shortest and word.isalpha() and not _oddities(word) for word in split_words(value))


def may_be_random(value: str) -> bool:
    """Whether a value is random enough to be worth trying against the vendors' patterns."""
    if is_random(value) or re.search(r"[0-9a-f]{20}", value):
        return True
    return re.search(r"[a-z][A-Z]", value) is not None and _is_odd(value[-40:], 0.16)


def _is_odd(value: str, share: float) -> bool:
    """Whether this share of the characters or more would be odd in a name. Of random ones, about half are."""
    words = split_words(value)
    oddities = sum(map(_oddities, words))
    return oddities >= 4 and oddities >= share * sum(map(len, words))


def _oddities(word: str) -> int:
    if word.isdigit() or len(word) <= 2:
        return 0 if word in _SHORT_WORDS else 1
    return sum(word[index : index + 2] not in _USUAL_PAIRS for index in range(len(word) - 1))

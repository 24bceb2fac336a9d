"""The readers of a comment's own words, for tests that start from its body."""

from handlers import ticks
from handlers.mail import own_words


def read_reply(body):
    return ticks.read_reply(own_words(body))


def is_unclear_pick(body):
    return ticks.is_unclear_pick(own_words(body))

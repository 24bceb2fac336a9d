"""Runs git."""

NO_GIT = "git is not on PATH."


class GitError(Exception):
    """The message is a sentence for a person, and holds no token."""

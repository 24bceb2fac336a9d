"""Conversation on a pull request."""

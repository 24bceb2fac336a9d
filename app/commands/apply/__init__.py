"""Commits offered text to the branch."""

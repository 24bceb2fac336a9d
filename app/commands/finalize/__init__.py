"""Checks that a change implements its plan."""

"""Checking code against its plan. It starts in `protocol`."""

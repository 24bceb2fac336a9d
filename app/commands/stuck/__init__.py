"""Finds a way forward for work that has stalled."""

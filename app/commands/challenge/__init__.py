"""Attacks a plan and hears its defence."""

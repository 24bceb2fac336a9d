"""Dismisses a finding, or overrides the gate."""

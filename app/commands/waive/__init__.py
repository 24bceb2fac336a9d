"""Dismisses a finding, overrides the gate, or undoes either."""

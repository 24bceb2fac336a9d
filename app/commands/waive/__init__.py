"""Dismisses a finding, undoes that, or overrides the gate."""

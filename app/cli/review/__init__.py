"""plan-panel review."""

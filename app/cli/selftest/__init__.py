"""plan-panel selftest."""

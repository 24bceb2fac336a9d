"""plan-panel stuck."""

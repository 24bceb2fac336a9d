"""plan-panel finalize."""

"""plan-panel doctor."""

"""plan-panel plans: what counts as a plan in a checkout, and why."""

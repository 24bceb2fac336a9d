"""Reviews a plan as Claude Code leaves plan mode."""

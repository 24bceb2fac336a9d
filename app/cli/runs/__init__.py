"""plan-panel runs and stats: reading and keeping the archive."""

"""/finalize."""

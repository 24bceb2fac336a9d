"""A webhook delivery in, typed requests out. Nothing here does I/O."""

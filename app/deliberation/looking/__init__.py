"""How roles search and read the repository. It starts in `turns`."""

"""The command in a terminal."""

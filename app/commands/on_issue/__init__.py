"""How commands differ on an issue."""

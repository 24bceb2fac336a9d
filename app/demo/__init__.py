"""The real service on one pull request in the sandbox, to watch in a browser or a terminal."""

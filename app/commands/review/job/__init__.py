"""The command on a pull request."""

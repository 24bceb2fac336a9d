"""Each command on a pull request: `ask` takes it, `run` deliberates, and `watch` follows it up."""

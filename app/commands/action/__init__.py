"""One run of the GitHub Action: a pull request's review and commands, with a file in the Actions cache for a memory."""

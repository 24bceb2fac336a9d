"""--via-agent: the user's own coding agent answers for the models, through files."""

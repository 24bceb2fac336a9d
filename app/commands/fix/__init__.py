"""/panel fix and `review --fix`."""

"""Reviews the plans in a commit, for pre-commit."""

"""GitHub, through githubkit. Nothing else imports it."""

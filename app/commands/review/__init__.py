"""Reviews a plan: seats the roles, hears them, and has the judge rule."""

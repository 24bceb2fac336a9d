"""Installs the skill that teaches a coding agent to use Plan Panel."""

"""Turns values into text: the templates, their escaping, and names for files."""

"""Scores the panel, the lite panel and a coding agent against answer keys."""

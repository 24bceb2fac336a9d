"""Scores the panel, the lite panel and a single prompt against answer keys."""

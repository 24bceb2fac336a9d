"""Turns a diagram's file into what a model can read: words and arrows, or a picture. Nothing here is filtered."""

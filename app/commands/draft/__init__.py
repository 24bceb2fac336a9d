"""Writes a plan from a task, and revises it until it passes."""

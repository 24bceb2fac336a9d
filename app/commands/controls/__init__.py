"""The commands that need no model: status, pause, resume, cancel and help."""

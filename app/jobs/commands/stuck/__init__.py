"""/stuck, and noticing unasked that it is needed."""

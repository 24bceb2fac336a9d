"""Many pull requests through real processes while everything around them fails. Run it as `python -m soak`."""

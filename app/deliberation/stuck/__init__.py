"""The quorum for work that is stuck. It starts in `protocol`."""

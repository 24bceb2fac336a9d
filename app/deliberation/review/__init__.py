"""The panel's review of a plan. It starts in `protocol`."""

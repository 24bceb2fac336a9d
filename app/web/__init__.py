"""The HTTP side: it verifies and stores deliveries, and imports no SDK."""

"""Upgrades a whole Redis in place. The rest of `app.migration` is pure, and is used by the store itself."""

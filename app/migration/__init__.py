"""Upgrades what was stored in format 1 to format 2. `steps` lists each change, and `upgrade` applies them."""

FORMAT = 2  # of Redis, backups and run folders

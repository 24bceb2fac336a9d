"""Upgrades what was stored in format 1 to format 2. `steps` lists each change, and `upgrade` applies them."""

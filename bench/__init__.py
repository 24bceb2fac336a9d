"""Speed and cost, measured on real processes against the stand-ins. Run `make bench`."""

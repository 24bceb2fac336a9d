"""From a need to requirements, a design and specs. It starts in `protocol`."""

"""Hears a person's argument against a finding."""

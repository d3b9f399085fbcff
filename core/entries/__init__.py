"""Canonical context: one value a key."""

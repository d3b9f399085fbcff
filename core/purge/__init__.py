"""Erasing evidence, memory or a candidate for good."""

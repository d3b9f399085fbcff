"""Asking the user's own model: only with their consent, with text and nothing else, and within a daily cap."""

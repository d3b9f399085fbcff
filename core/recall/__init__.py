"""Packs, search and get."""

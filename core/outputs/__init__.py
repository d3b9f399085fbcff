"""Registered outputs and their lineage."""

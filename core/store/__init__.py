"""Workspace, settings, lock, journal, receipts and the private catalog. It knows no owner."""

"""Findings: `check`, `review` and `audit`."""

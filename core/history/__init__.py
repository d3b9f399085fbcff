"""What memory holds, where it came from and what it did: `log`, `why`, `diff` and `usage`."""

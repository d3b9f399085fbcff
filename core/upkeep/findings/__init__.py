"""One read-only scan of everything that can go wrong with memory, reported as metadata."""

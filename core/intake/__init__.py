"""Taking material in, and drawing candidates from it."""

"""The disposable FTS5 indexes, and what they are built from."""

"""The index, search, get and context packs."""

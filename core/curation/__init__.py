"""Changing approved memory: rewording, scoping, retiring, vouching and undoing."""

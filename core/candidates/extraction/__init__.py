"""Finding claims in text."""

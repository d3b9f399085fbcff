"""AIWG's files, in and out."""

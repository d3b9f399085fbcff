"""The Textual review console."""

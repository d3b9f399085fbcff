"""Preserved sources and the sessions read from them."""

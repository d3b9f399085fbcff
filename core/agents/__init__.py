"""Wiring agents up: what each expects, its settings, and the add-ons."""

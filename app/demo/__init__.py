"""A sample project, built through the real pipeline."""

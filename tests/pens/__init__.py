"""Pens for tests: synthetic Qt events, and virtual devices behind real platform plugins."""

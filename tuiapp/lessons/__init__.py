"""Guided lessons. A lesson is data, in TOML, and can run no code."""

"""Suprema and infima, as certified brackets."""

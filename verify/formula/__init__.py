"""Formulas: exact trees read from text, with one evaluator for floats, mpmath, balls and intervals."""

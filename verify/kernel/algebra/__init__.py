"""Exact algebra: the normal form of a smooth formula, and the signs of polynomials."""

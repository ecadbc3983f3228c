"""The pair in floating point, for NumPy."""

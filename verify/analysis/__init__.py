"""Real analysis of a formula in one variable, called t here: exact numbers, zeros, pieces, extremes and integrals.

This code is outside the kernel. What it cannot show, it reports as not known.
"""

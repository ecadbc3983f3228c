"""Closed forms of the pair. SymPy proposes them, in the worker, and `identities` checks each before it is kept."""

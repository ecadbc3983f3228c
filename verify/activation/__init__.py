"""Activations: admissibility, certified constants, and the Fenchel pair."""

from verify.activation.activation import Activation

__all__ = ["Activation"]

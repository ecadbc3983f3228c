"""Activations that are given by their links."""

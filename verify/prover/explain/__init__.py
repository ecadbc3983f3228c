"""Checked proofs in words."""

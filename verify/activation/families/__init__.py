"""Activations with parameters. One member suggests each answer, and the prover then shows it for all."""

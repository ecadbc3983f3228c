"""The trusted part of the prover. It checks what it is given and never looks for a proof."""

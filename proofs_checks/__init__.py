"""The statements of "Agnostically Learning Single-Index Models using Omnipredictors", as claims.

The paper is by Gollakota, Gopalan, Klivans and Stavropoulos (NeurIPS 2023, arXiv 2306.10615).
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import verify
from proofs_checks.activations import applications
from verify import Claim, Suite

__all__ = ["applications", "experiment", "suite"]

# Each section of the report, with the statements under it in the paper's order.
_SECTIONS = {
    "Definitions": ("def-1.6", "def-1.7", "def-1.10"),
    "Distortion bounds": ("lemma-2.2", "thm-2.1", "thm-b.1"),
    "Omniprediction and the main theorem": ("thm-3.1", "thm-3.2", "alg-1", "lemma-3.3"),
    "Logistic regression": ("thm-4.1", "lemma-4.2", "thm-4.3", "lemma-4.4"),
    "The lower bound": ("thm-5.1",),
    "Appendices": ("prop-a.1", "prop-a.2", "def-c.1", "prop-c.2", "thm-c.3", "eq-d.9"),
    "Sharper than the paper": ("sharper",),
    "Steps of the proofs": tuple(f"step-s{number}" for number in range(1, 23)),
    "Further claims": ("",),
}
_PLACES = [(section, name) for section, names in _SECTIONS.items() for name in names]


def suite(activations: Sequence[str] = ()) -> Suite:
    """Every claim, for these activations or else for the usual ones."""
    from proofs_checks import activations as activation_claims
    from proofs_checks import pointwise, proofs, theorems

    for formula in activations:
        verify.Activation(formula)  # Refuse a bad formula now, and not in each claim that uses it.
    claims = [claim for part in (proofs, activation_claims, pointwise, theorems) for claim in part.claims(activations)]
    return Suite(
        title="Agnostically Learning Single-Index Models using Omnipredictors",
        summary="Gollakota, Gopalan, Klivans and Stavropoulos, NeurIPS 2023 (arXiv 2306.10615).",
        main=["thm-3.1"],
        thorough=True,
        claims=[replace(claim, section=_PLACES[_position(claim)][0]) for claim in sorted(claims, key=_position)],
    )


def experiment(source: Any, **options: Any) -> Suite:
    """The theorems, held against one run."""
    from proofs_checks import theorems  # It loads NumPy and the learners.

    return theorems.experiment(source, **options)


def _position(claim: Claim) -> int:
    return next(at for at, (_, name) in enumerate(_PLACES) if re.match(rf"({re.escape(name)})\b(?!\.?\d)", claim.id))

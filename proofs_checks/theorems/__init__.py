"""The statements that need a distribution or a run."""

from collections.abc import Sequence

from proofs_checks.theorems import (
    adversary,
    algorithm,
    chosen,
    errata,
    error_bounds,
    omniprediction,
    sharper,
    supporting,
)
from proofs_checks.theorems.bounds import experiment
from verify import Claim

__all__ = ["claims", "experiment"]


def claims(activations: Sequence[str]) -> list[Claim]:
    """With activations, each theorem that takes one is run for those, in place of its own scenario."""
    if activations:
        general = list({claim.id: claim for each in activations for claim in chosen.claims(each)}.values())
    else:
        general = [claim for part in (error_bounds, omniprediction, algorithm) for claim in part.for_any_activation()]
    others = [claim for part in (omniprediction, algorithm, supporting, sharper, adversary) for claim in part.claims()]
    return [*errata.claims(), *general, *error_bounds.for_the_sigmoid(), *others]

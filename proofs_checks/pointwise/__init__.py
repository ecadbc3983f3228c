"""The paper's statements about numbers alone, which the prover decides."""

from collections.abc import Sequence

from proofs_checks.pointwise import absolute_loss, bounded_links, logistic, steps
from verify import Claim


def claims(activations: Sequence[str]) -> list[Claim]:
    """None of these depends on a chosen activation."""
    return [*logistic.claims(), *absolute_loss.claims(), *bounded_links.claims(), *steps.claims()]

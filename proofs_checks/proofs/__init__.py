"""The paper's theorems in the statement language, for every distribution, every activation and every dimension.

Each is stated for one weight vector w of the ball, whichever it is. Its bound is affine or continuous in that vector's
error, so it holds at the infimum `opt` too, whether or not any w attains it.
"""

from collections.abc import Sequence

from proofs_checks.proofs import algorithm, distortion, logistic, omniprediction, tightness
from verify import Claim


def claims(activations: Sequence[str]) -> list[Claim]:
    """None of these depends on a chosen activation."""
    return [claim for part in (distortion, omniprediction, algorithm, logistic, tightness) for claim in part.claims()]

"""A dense scan in floats, for a violation too small in area for exact sampling to land on."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from verify.approximate import Array, evaluate_floats
from verify.kernel.budget import spend
from verify.kernel.check import violates
from verify.kernel.goals import Goal
from verify.kernel.ranges import Span
from verify.prover.search.sampling import ball_at, size

_POINTS = 100_000
_SUSPECTS = 20
_LARGEST_FORMULA = 600


def _spread(span: Span, u: Array) -> Array:
    lo, hi = (None if end is None or abs(end) > 1e300 else float(end) for end in span[:2])
    if lo is not None:
        return lo + (hi - lo) * u if hi is not None else lo + u / (1 - u)
    return hi - u / (1 - u) if hi is not None else np.tan(np.pi * (u - 0.5))


def scan(claim: Goal, seed: int) -> dict[str, Fraction] | None:
    """Rounding makes many gaps look negative, so only the most negative few go to the kernel."""
    if not claim.box or size(claim.expr) > _LARGEST_FORMULA:
        return None
    spend(5 * size(claim.expr))
    rng = np.random.default_rng(abs(seed))
    with np.errstate(all="ignore"):
        columns = {name: _spread(span, rng.random(_POINTS)) for name, span in claim.box.items()}
    gaps = evaluate_floats(claim.expr, columns)
    suspects = np.flatnonzero(np.isfinite(gaps + sum(columns.values())) & (gaps < 0))
    for row in suspects[np.argsort(gaps[suspects])[:_SUSPECTS]]:
        point = {name: Fraction(column[row]) for name, column in columns.items()}
        if ball_at(claim.expr, point) < 0 and violates(claim, point):
            return point
    return None

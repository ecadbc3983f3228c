"""The numbers that turn the calibrated-multiaccuracy loop into one algorithm."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

from verify.learning.arrays import Array, require_positive

FINEST_GRID = 2**52
"""Floats in [0,1] cannot be told apart by a finer one."""


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """A test is switched off by a tolerance of infinity."""

    accuracy: float
    """The inner loop ends when its estimate v of E[x(y − p)] has ‖v‖ at most this."""
    calibration: float
    """The run ends when its estimate of the rounded predictor's calibration error is at most this."""
    buckets: int
    """1/δ, for rounding."""
    step: Callable[[Array], Array] | None = None
    """The weights that v adds to p; by default, the least-squares fit of the residual."""
    inner_batch: int | None = None
    outer_batch: int | None = None
    """Fresh points with Bernoulli labels for each estimate; by default, the data itself."""
    isotonic: bool = False
    """Recalibrate by isotonic regression on the buckets, and round to a bucket's mean prediction."""
    stop_at_noise: bool = False
    """Treat the data as a sample: raise each tolerance to its estimate's noise, and narrow the buckets at 0 and 1."""
    max_steps: int = 100_000

    @classmethod
    def fast(cls, epsilon: float, *, norm_bound: float, link_bound: float, second_moment: float) -> Schedule:
        """Least-squares steps and isotonic recalibration on one sample, until R·CE + B·MA ≤ ε.

        CE takes half of ε and MA a quarter. Rounding moves p by at most δ, which costs at most the last quarter.
        """
        require_positive(epsilon=epsilon, norm_bound=norm_bound, link_bound=link_bound)
        delta = min((epsilon / link_bound) ** 2 / 8, epsilon / (4 * norm_bound * math.sqrt(second_moment)))
        return cls(
            accuracy=epsilon / (4 * norm_bound),
            calibration=epsilon / (2 * link_bound),
            buckets=math.ceil(1 / max(delta, 1 / FINEST_GRID)),
            isotonic=True,
            max_steps=10_000,
        )

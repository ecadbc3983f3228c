"""Marginals with infinite or huge support, and confidence intervals for what is estimated from their samples."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from verify.errors import InputError
from verify.evidence import Bracket
from verify.learning.arrays import Array, require_positive
from verify.learning.distribution import Distribution


@dataclass(frozen=True)
class Sampler:
    """Independent coordinates with mean 0 and variance scale², so that E xxᵀ = scale²·I."""

    name: str
    dimension: int
    scale: float
    standard: Callable[[np.random.Generator, tuple[int, int]], Array]
    """Draws an array of this shape, with variance 1."""

    def __post_init__(self) -> None:
        require_positive(dimension=self.dimension, scale=self.scale)

    @classmethod
    def gaussian(cls, dimension: int, scale: float = 1.0) -> Sampler:
        return cls("Gaussian", dimension, scale, lambda rng, shape: rng.standard_normal(shape))

    @classmethod
    def heavy_tailed(cls, dimension: int, scale: float = 1.0) -> Sampler:
        """Student's t with 2.5 degrees of freedom: its variance is 5, and it has no third moment."""
        return cls("heavy-tailed", dimension, scale, lambda rng, shape: rng.standard_t(2.5, shape) / math.sqrt(5))

    @classmethod
    def cube(cls, dimension: int, scale: float = 1.0) -> Sampler:
        return cls("Boolean cube", dimension, scale, lambda rng, shape: rng.choice([-1.0, 1.0], shape))

    @property
    def second_moment(self) -> float:
        return max(1.0, self.scale**2)

    def sample(self, rows: int, label: Callable[[Array], Array], seed: int = 0) -> Distribution:
        """A table of independent points, labelled by a function of the matrix of them."""
        x = self.scale * self.standard(np.random.default_rng(seed), (rows, self.dimension))
        return Distribution(x, label(x))


def mean_interval(values: Array, *, largest: float = 1.0, level: float = 0.999) -> Bracket:
    """The mean of a law on [0, largest], from independent draws.

    This is the empirical Bernstein bound (Maurer and Pontil, 2009), which holds at every sample size.
    """
    if len(values) < 2 or not (values.min() >= 0 and values.max() <= largest):
        raise InputError(f"a confidence interval needs two or more values, all in [0, {largest:g}]")
    n, log_odds, mean = len(values), math.log(4 / (1 - level)), float(values.mean())
    width = math.sqrt(2 * values.var(ddof=1) * log_odds / n) + 7 * largest * log_odds / (3 * (n - 1))
    return Bracket.between(max(mean - width, 0.0), min(mean + width, largest), basis="statistical", level=level)


def probability_interval(successes: int, trials: int, *, level: float = 0.99) -> Bracket:
    """The Clopper–Pearson interval."""
    from scipy.special import betaincinv

    tail, failures = (1 - level) / 2, trials - successes
    lo = float(betaincinv(successes, failures + 1, tail)) if successes else 0.0
    hi = float(betaincinv(successes + 1, failures, 1 - tail)) if failures else 1.0
    return Bracket.between(lo, hi, basis="statistical", level=level)

"""Algorithm 1's numbers: as its box prints them, as repaired, and for speed. All three run the same loop."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from proofs_checks.theorems.scenarios import Scenario
from verify import InputError
from verify.learning import Schedule

C = 4
"""The box's "sufficiently large universal constant"."""
WORK = 100_000_000
"""Steps × atoms, after which a run is stopped and reported as unfinished."""


def printed(scenario: Scenario) -> Schedule:
    """The box, with 1/δ rounded up to a whole number."""
    epsilon, B, R = scenario.epsilon, scenario.norm_bound, scenario.link_bound
    A, lam, d = B * scenario.lipschitz, scenario.distribution.second_moment, scenario.distribution.x.shape[1]
    if not (epsilon < 1 and min(B, R, scenario.lipschitz) >= 1):
        raise InputError("the printed and repaired schedules need ε < 1, and B, R and L of at least 1")
    size = Fraction(A) ** 2 * Fraction(lam) * Fraction(R) ** 2 / Fraction(epsilon) ** 2
    delta = float(1 / (C * size))
    sigma = (epsilon - delta * R) / (2 * C * A**2 * lam * R)
    return Schedule(
        accuracy=3 * (epsilon - A * math.sqrt(lam) * delta) / (4 * A),
        calibration=epsilon / 2,
        buckets=math.ceil(C * size),
        step=lambda v: sigma * B * v / np.linalg.norm(v),
        inner_batch=math.ceil(C * d**2 * size),
        outer_batch=math.ceil(C * size**4 * Fraction(max(math.log(A * lam * R / epsilon), 1))),
        max_steps=WORK // max(len(scenario.distribution.y), 1000),
    )


def repaired(scenario: Scenario) -> Schedule:
    """The two tests rescaled so that R·CE + B·MA ≤ ε, and the box's batches for ε/3.

    The step is v/λ, the longest that is sure to lower the potential by ‖v‖²/λ.
    """
    epsilon, R, lam = scenario.epsilon, scenario.link_bound, scenario.distribution.second_moment
    return replace(
        printed(replace(scenario, epsilon=epsilon / 3)),
        accuracy=epsilon / (4 * scenario.norm_bound),
        calibration=epsilon / (2 * R),
        buckets=fast(scenario).buckets,
        step=lambda v: v / lam,
    )


def fast(scenario: Scenario) -> Schedule:
    return Schedule.fast(
        scenario.epsilon,
        norm_bound=scenario.norm_bound,
        link_bound=scenario.link_bound,
        second_moment=scenario.distribution.second_moment,
    )


def on_the_population(schedule: Schedule) -> Schedule:
    """With exact expectations in place of fresh samples."""
    return replace(schedule, inner_batch=None, outer_batch=None)


SCHEDULES: dict[str, Callable[[Scenario], Schedule]] = {"printed": printed, "repaired": repaired, "fast": fast}

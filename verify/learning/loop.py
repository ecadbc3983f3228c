"""Calibrated multiaccuracy: the one loop, which every schedule runs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from verify.learning import arrays
from verify.learning.arrays import Array
from verify.learning.distribution import Distribution
from verify.learning.features import Features
from verify.learning.schedule import FINEST_GRID, Schedule

LARGEST_DRAW = 10**18
"""NumPy's binomial is distorted beyond this, so a larger batch is drawn from its Gaussian limit."""
_ZIGZAG = 8


@dataclass(frozen=True)
class Grid:
    buckets: int
    stretched: bool
    """Even in √p − √(1 − p), where a mean label is about as noisy everywhere, so rare events keep their order."""

    def index(self, p: Array) -> Array:
        if not self.stretched:
            return np.asarray(np.rint(p * self.buckets).astype(np.int64))
        root = p.astype(np.float32)  # Ample for choosing among so few buckets, and three times as fast.
        complement = 1 - root
        np.sqrt(root, out=root)
        root -= np.sqrt(complement, out=complement)
        root += 1
        root *= self.buckets / 2
        return np.asarray(root.astype(np.int64))

    def group(self, p: Array) -> tuple[Array, Array]:
        """Bucket indices in order, and each prediction's place among them; a sort only where buckets outnumber rows."""
        index = self.index(p)
        return (np.arange(self.buckets + 1), index) if self.buckets < len(p) else np.unique(index, return_inverse=True)


@dataclass(frozen=True)
class Lookup:
    """A value for each bucket that was seen; the others interpolate between their neighbours."""

    grid: Grid
    indices: Array
    values: Array

    def at(self, indices: Array) -> Array:
        return np.asarray(np.interp(indices, self.indices, self.values))


Stage = Array | Lookup | Grid
"""Add the scores of these weights and clip; look up; or round."""


def replay(stages: Sequence[Stage], p: Array, scores: Callable[[Array], Array]) -> Array:
    """The predictor that the stages build from the start p, on the points that `scores` reads."""
    for stage in stages:
        if isinstance(stage, Lookup):
            indices, bucket = stage.grid.group(p)
            p = stage.at(indices)[bucket]
        elif isinstance(stage, Grid):
            p = stage.index(p) / stage.buckets
        else:
            moved = scores(stage)
            moved += p
            p = np.clip(moved, 0, 1, out=moved)
    return p


@dataclass
class Trace:
    """What a run did."""

    stages: list[Stage] = field(default_factory=list)
    potential: list[float] = field(default_factory=list)
    """E(E[y|x] − p)², at the start and after each update or recalibration."""
    evidence: list[float] = field(default_factory=list)
    """The estimate that called for each of these steps: ‖v‖, or the calibration error."""
    recalibrations: list[int] = field(default_factory=list)
    """Which of the steps were recalibrations."""
    samples: int = 0
    gaussian_limit: bool = False
    stopped_at_noise: bool = False
    """Whether a last test passed only because its tolerance was raised to the sampling noise."""
    finished: bool = False
    """False where the cap on steps ended the run."""

    @property
    def updates(self) -> int:
        return len(self.evidence) - len(self.recalibrations)

    def predict(self, x: ArrayLike) -> Array:
        """The output of `calibrated_multiaccuracy` at these points."""
        points = arrays.matrix(x)
        return replay(self.stages, np.zeros(len(points)), lambda w: points @ w)


def calibrated_multiaccuracy(distribution: Distribution, schedule: Schedule, seed: int = 0) -> tuple[Array, Trace]:
    """Run the loop from p = 0. Returns its output at each atom, and its trace."""
    points = distribution.points
    p, trace = run(Features(points.x, points.mass), points.y, np.zeros(len(points.y)), schedule, seed)
    return p[points.of_atom], trace


def run(features: Features, y: Array, p: Array, schedule: Schedule, seed: int = 0) -> tuple[Array, Trace]:
    """Any start p is valid, since the two tests alone give the guarantee."""
    rng, trace, mass = np.random.default_rng(seed), Trace(), features.mass
    grid = Grid(min(schedule.buckets, FINEST_GRID), schedule.stop_at_noise)
    ones, residual, weighted = mass * y, np.empty(len(y)), np.empty(len(y))

    def batch(size: int | None) -> tuple[Array, Array]:
        if size is None:
            return mass, ones
        trace.samples += size
        trace.gaussian_limit |= size > LARGEST_DRAW
        return draw_counts(mass, y, size, rng)

    while True:
        while True:
            np.subtract(y, p, out=residual)
            np.multiply(mass, residual, out=weighted)
            trace.potential.append(float(weighted @ residual))
            if schedule.inner_batch is not None:
                share, share_of_ones = batch(schedule.inner_batch)
                weighted = share_of_ones - share * p
            v = features.correlation(weighted)
            size = float(np.linalg.norm(v))
            accurate = size <= schedule.accuracy
            if schedule.stop_at_noise and not accurate:
                variance = max(weighted @ factor for factor in _noise_factors(features, y, p, weighted))
                accurate = size**2 <= features.spectrum[0].sum() * variance
            if accurate or len(trace.evidence) >= schedule.max_steps:
                break
            w = (schedule.step or features.least_squares)(v)
            if schedule.step is None and trace.stages and not isinstance(trace.stages[-1], Lookup):
                w = _improved(w, trace.stages, features, p, y)
            trace.evidence.append(size)
            trace.stages.append(w)
            p = replay([w], p, features.scores)

        indices, bucket = grid.group(p)
        share, share_of_ones = batch(schedule.outer_batch)
        weight = np.bincount(bucket, share, len(indices))
        seen = weight > 0
        weight = weight[seen]
        mean_label = np.minimum(np.bincount(bucket, share_of_ones, len(indices))[seen] / weight, 1)
        rounding: Stage = grid
        levels = indices / grid.buckets
        if schedule.isotonic:
            mean_prediction = np.bincount(bucket, share * p, len(indices))[seen] / weight
            rounding = Lookup(grid, indices[seen], np.minimum(mean_prediction, 1))
            levels = rounding.at(indices)
        miscalibration = float(weight @ abs(levels[seen] - mean_label))
        calibrated = miscalibration <= max(schedule.calibration, 4 / FINEST_GRID)
        if schedule.stop_at_noise and not calibrated:
            factors = _noise_factors(features, y, p, weighted)
            variances = np.maximum(*(np.bincount(bucket, weighted * factor) for factor in factors))
            # The mean of a sum of folded normals, and two of its standard deviations.
            chance = 0.8 * np.sqrt(variances).sum() + 1.2 * math.sqrt(variances.sum())
            # Each direction that p was fitted in lets it sort that much more of the noise.
            calibrated = miscalibration**2 <= chance**2 + len(features.spectrum[0]) * variances.sum()
        if calibrated or len(trace.evidence) >= schedule.max_steps:
            trace.finished = bool(accurate and calibrated)
            trace.stopped_at_noise = trace.finished and (
                size > schedule.accuracy or miscalibration > schedule.calibration
            )
            trace.stages.append(rounding)
            return levels[bucket], trace

        recalibration = Lookup(grid, indices[seen], isotonic(mean_label, weight) if schedule.isotonic else mean_label)
        trace.recalibrations.append(len(trace.evidence))
        trace.evidence.append(miscalibration)
        trace.stages.append(recalibration)
        p = recalibration.at(indices)[bucket]


def _improved(w: Array, stages: Sequence[Stage], features: Features, p: Array, y: Array) -> Array:
    """A second update in a row means that the first was clipped, or overshot. So search along its line.

    A long row of updates zigzags, and the method of parallel tangents cuts across it.
    """
    best = _stretched(w, features, p, y)
    recent = [stage for stage in stages[-_ZIGZAG:] if isinstance(stage, np.ndarray)]
    if len(recent) < _ZIGZAG:
        return best[1]
    across = [_stretched(best[1] + sum(recent[-k:]), features, p, y) for k in (1, 2)]
    return min([best, *across], key=lambda found: found[0])[1]


def _stretched(w: Array, features: Features, p: Array, y: Array) -> tuple[float, Array]:
    """The potential after the best multiple of the update by a power of 2, and that multiple."""
    move = features.scores(w)

    def potential(factor: float) -> float:
        return float(features.mass @ (y - np.clip(p + factor * move, 0, 1)) ** 2)

    factor, least = 1.0, potential(1.0)
    for change in (2, 0.5):
        while (better := potential(change * factor)) < least:
            factor, least = change * factor, better
    return least, factor * w


def _noise_factors(features: Features, y: Array, p: Array, weighted: Array) -> tuple[Array, Array]:
    """Times the weighted residual, two estimates of what each row adds to the variance of a mean residual.

    One is (y − p)², which a model understates on its own sample. The other, p(1 − p) − y(1 − y), holds if p is
    calibrated.
    """
    other = y + p
    other -= 1
    other *= features.mass
    return features.per_copy(weighted), features.per_copy(other)


def draw_counts(mass: Array, y: Array, size: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Of `size` fresh points with Bernoulli(y) labels, the share at each atom, and the share there with label 1."""
    if size <= LARGEST_DRAW:
        counts = rng.multinomial(size, mass)
        return counts / size, rng.binomial(counts, y) / size
    cells = np.stack([mass * y, mass * (1 - y)])
    noise = np.sqrt(cells) * rng.standard_normal(cells.shape)
    shares = np.maximum(cells + (noise - cells * noise.sum()) * math.exp(-math.log(size) / 2), 0)
    return shares.sum(axis=0), shares[0]


def isotonic(values: Array, weights: Array) -> Array:
    from scipy.optimize import isotonic_regression

    return np.asarray(np.clip(isotonic_regression(values, weights=weights).x, 0, 1))

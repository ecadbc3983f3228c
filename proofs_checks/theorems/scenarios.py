"""Distributions on which the bounds say something, each with the parameters that go with it.

On most distributions a constant predictor meets these bounds, so a run there is no evidence. Each of these has a
small opt, and labels that a learner can fit only by being both calibrated and multiaccurate.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from verify.learning import Array, Distribution, NumericPair, Sampler, read_table

ANES96 = Path(__file__).parents[1] / "data" / "anes96.csv"
PLATEAU = NumericPair.through([(-1.1, 0), (-0.6, 0.5), (0.6, 0.5), (1.1, 1)], name="the plateau")
KINKED = NumericPair.through([(0, 0.25)], (0.1, 0.3), name="1/4 + max(t/10, 3t/10)")
RELU = NumericPair.through([(0, 0)], (0, 1), name="ReLU")


class Unmet(Exception):
    """A hypothesis on the distribution or the activation fails, or cannot be shown to hold."""


@dataclass(frozen=True)
class Scenario:
    name: str
    distribution: Distribution
    activation: NumericPair | str
    """The pair, or the reason why the chosen activation has none."""
    epsilon: float
    norm_bound: float = 1.0
    link_bound: float = 1.0
    lipschitz: float = 1.0

    @property
    def pair(self) -> NumericPair:
        if isinstance(self.activation, str):
            raise Unmet(self.activation)
        return self.activation

    @property
    def score_bound(self) -> float:
        """K = B√λ, so that E(w·x)² ≤ K² on the ball."""
        return self.norm_bound * math.sqrt(self.distribution.second_moment)

    def covering(self, activation: NumericPair | str) -> Scenario:
        """With another activation, and with R and L raised to cover it where finite ones can."""
        if isinstance(activation, str):
            return replace(self, activation=activation)
        R, L = float(abs(link_values(activation, np.array([0.0, 1.0]))).max()), float(activation.beta)
        return replace(
            self,
            activation=activation,
            link_bound=max(self.link_bound, R if math.isfinite(R) else 0),
            lipschitz=max(self.lipschitz, L if math.isfinite(L) else 0),
        )

    def __str__(self) -> str:
        numbers = (self.epsilon, self.norm_bound, self.link_bound, self.lipschitz, self.distribution.second_moment)
        named = ", ".join(f"{name} = {number:.4g}" for name, number in zip("εBRLλ", numbers, strict=True))
        atoms, dimension = self.distribution.x.shape
        return f"{self.name} ({atoms:,} atoms, d = {dimension}; {named})"


def grid(side: int = 30) -> Array:
    """A square grid of unit variance, and an intercept."""
    ticks = np.arange(side) - (side - 1) / 2
    ticks /= ticks.std()
    return np.column_stack([np.repeat(ticks, side), np.tile(ticks, side), np.ones(side**2)])


def polar_grid(gamma: float, rings: int = 24, spokes: int = 24, reach: float = 7.0) -> tuple[Array, Array]:
    """Points and masses with P(‖x‖ ≥ r) just under exp(−r^γ), which makes them (1,γ)-concentrated."""
    radii = np.linspace(0, reach ** (1 / gamma), rings + 1)
    mass = -np.diff(np.exp(-(radii**gamma)), append=0)
    angles = np.linspace(0, 2 * math.pi, spokes, endpoint=False)
    x = np.kron((1 - 1e-9) * radii[1:, None], np.column_stack([np.cos(angles), np.sin(angles)]))
    return np.vstack([[0, 0], x]), np.r_[mass[0], np.repeat(mass[1:] / spokes, spokes)]


def _planted(
    pair: NumericPair, x: Array, seed: int, shift: float, every: int = 50, mass: Array | None = None
) -> Distribution:
    """Labels from a unit vector that the seed turns, with one in `every` moved by `shift` towards its far end."""
    rng = np.random.default_rng(seed)
    angle = rng.uniform(0.4, 0.6)
    y = np.clip(pair.activation(x[:, :2] @ [math.cos(angle), math.sin(angle)]), 0, 1)
    moved = slice(rng.integers(every), None, every)
    y[moved] = np.clip(y[moved] + np.where(y[moved] < 0.5, shift, -shift), 0, 1)
    return Distribution(x, y, mass)


def bi_lipschitz(seed: int, shift: float = 0.1, every: int = 50) -> Scenario:
    return Scenario("bi-lipschitz", _planted(KINKED, grid(), seed, shift, every), KINKED, 1e-3, link_bound=2.5)


def plateau(seed: int, shift: float = 0.002, side: int = 30) -> Scenario:
    return Scenario("plateau", _planted(PLATEAU, grid(side), seed, shift), PLATEAU, 5e-4, link_bound=1.1)


def flipped(seed: int, side: int = 30) -> Scenario:
    """The plateau with two corners flipped, which no single index fits."""
    clean = _planted(PLATEAU, grid(side), seed, 0)
    y = np.where(clean.x[:, 0] * clean.x[:, 1] < -2, 1 - clean.y, clean.y)
    return Scenario("flipped", Distribution(clean.x, y), PLATEAU, 2e-3, norm_bound=2, link_bound=4)


def relu(seed: int) -> Scenario:
    return Scenario("relu", _planted(RELU, grid() * [0.4, 0.4, 1], seed, 0.05), RELU, 5e-4)


def logistic(seed: int, shift: float = 0.02, every: int = 50) -> Scenario:
    sigmoid, (x, mass) = NumericPair.sigmoid(), polar_grid(gamma=2)
    return Scenario("logistic", _planted(sigmoid, x, seed, shift, every, mass), sigmoid, 2e-3, link_bound=3)


def halfspace(seed: int) -> Scenario:
    """Binary labels on a (1,1)-concentrated marginal. The atom at the origin, which it needs, has a fair coin."""
    sigmoid, (x, mass) = NumericPair.sigmoid(), polar_grid(gamma=1, rings=60, spokes=12, reach=6)
    side = _planted(sigmoid, x, seed, 0).y > 0.5
    coin = Distribution(np.vstack([x[:1], x]), np.r_[True, side], np.r_[mass[0] / 2, mass[0] / 2, mass[1:]])
    return Scenario("halfspace", coin, sigmoid, 0.01, norm_bound=50, link_bound=10)


def margin(seed: int) -> Scenario:
    """A halfspace with a margin and rare flips. It is (λ,1)-concentrated for some λ > 1."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(0.8, 1.2, 40) * np.tile([-1, 1], 20)
    noisy = Distribution(x, x > 0).with_random_noise(flip=2e-4)
    return Scenario("margin", noisy, NumericPair.sigmoid(), 0.01, norm_bound=12, link_bound=10)


def rare_label(seed: int) -> Scenario:
    """A label so rare that the printed calibration test lets p = 0 pass."""
    coins = Distribution([-1, 1], [0, 0]).with_random_noise(flip=0.045)
    return Scenario("rare-label", coins, PLATEAU, 0.1, link_bound=4)


def plateau_sample(sampler: Sampler, rows: int, seed: int) -> Distribution:
    """Points with an intercept, labelled by the plateau along the diagonal."""
    table = sampler.sample(rows, lambda x: PLATEAU.activation(x.sum(axis=1) / math.sqrt(sampler.dimension)), seed)
    return Distribution(np.column_stack([table.x, np.ones(rows)]), table.y)


def sampled(sampler: Sampler, seed: int) -> Scenario:
    """One label in a hundred is moved, where that does most harm."""
    table = plateau_sample(sampler, 500, seed).with_adversarial_noise(0.01, shift=0.005)
    return Scenario(f"a {sampler.name} sample", table, PLATEAU, 5e-4, link_bound=1.1)


def anes96(seed: int) -> Scenario:
    table = read_table(ANES96, "y")
    standard = np.column_stack([(table.x - table.x.mean(axis=0)) / table.x.std(axis=0), np.ones(len(table.y))])
    return of_distribution(Distribution(standard, table.y), "anes96, standardised")


def of_distribution(distribution: Distribution, name: str) -> Scenario:
    return Scenario(name, distribution, NumericPair.sigmoid(), 0.02, link_bound=4)


def of_activation(pair: NumericPair, seed: int) -> Scenario:
    """Labels from any activation, on the scores over which it climbs through most of its values in [0,1]."""
    bottom, top = np.clip(pair.activation(np.array([-1e9, 1e9])), 0, 1)
    if not bottom < top:
        raise Unmet(f"{pair.name} is constant wherever it lies in [0,1], which leaves nothing to learn")
    low, high = pair.link(bottom + (top - bottom) * np.array([0.1, 0.9]))
    centre, width = (low + high) / 2, (high - low) / 4.6
    B = max(1.0, 1.2 * math.hypot(centre, width))
    # The bounds grow with B and L, so the noise and ε must shrink for them to say something.
    room = (top - bottom) ** 2 / (B * max(pair.beta, 1))
    rescaled = replace(pair, activation=lambda t: pair.activation(width * t + centre))
    labels = _planted(rescaled, grid(20), seed, 0.002 * room)
    return Scenario(f"labels from {pair.name}", labels, pair, max(5e-4 * room**2, 1e-9), norm_bound=B).covering(pair)


def link_values(pair: NumericPair, levels: Array) -> Array:
    """The link, with infinity wherever it is undefined."""
    with np.errstate(all="ignore"):
        return np.asarray(np.nan_to_num(pair.link(levels), nan=math.inf, posinf=math.inf, neginf=-math.inf))


SCENARIOS: dict[str, Callable[[int], Scenario]] = {
    "bi-lipschitz": bi_lipschitz,
    "plateau": plateau,
    "flipped": flipped,
    "relu": relu,
    "logistic": logistic,
    "halfspace": halfspace,
    "margin": margin,
    "rare-label": rare_label,
    "gaussian": partial(sampled, Sampler.gaussian(2)),
    "heavy-tailed": partial(sampled, Sampler.heavy_tailed(2)),
    "cube": partial(sampled, Sampler.cube(5)),
    "anes96": anes96,
}

"""The dynamic programs against general solvers."""

import numpy as np
import pytest
from scipy.optimize import linprog, lsq_linear

from verify.learning.isotonic import lipschitz_isotonic


def problem(seed):
    """With tied scores, tied labels and very unequal masses among the cases."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1, 40))
    t = np.sort(rng.normal(size=n).round(rng.choice([1, 8]))) * rng.choice([0.05, 1, 20])
    y = (0.5 + rng.choice([-1, 0, 1]) * np.tanh(t) / 3 + rng.normal(size=n) / 3).clip(0, 1).round(rng.choice([0, 8]))
    return t, y, rng.random(n) ** rng.choice([0, 1, 6]) + 1e-9


def fit(t, y, mass, absolute):
    u = lipschitz_isotonic(t[None], y[None], mass[None], absolute=absolute)[0]
    assert (np.diff(u) >= 0).all()
    assert (np.diff(u) <= np.diff(t) + 1e-14).all()
    return u


@pytest.mark.parametrize("seed", range(60))
def test_squared_error_matches_bounded_least_squares(seed):
    t, y, mass = problem(seed)
    scores = np.unique(t)
    sums, root = 1.0 * (t[:, None] >= scores), np.sqrt(mass)
    bounds = np.r_[-9, np.zeros(len(scores) - 1)], np.r_[9, np.diff(scores)]
    reference = sums @ lsq_linear(sums * root[:, None], y * root, bounds, method="bvls", tol=1e-14, max_iter=999).x
    assert mass @ (y - fit(t, y, mass, False)) ** 2 == pytest.approx(mass @ (y - reference) ** 2, abs=1e-9)


@pytest.mark.parametrize("seed", range(60))
def test_absolute_error_matches_a_linear_program(seed):
    t, y, mass = problem(seed)
    n = len(t)
    bounds = [(None, None), *((0, gap) for gap in np.diff(t)), *[(0, None)] * 2 * n]
    equations = np.hstack([np.tri(n), np.eye(n), -np.eye(n)])
    reference = linprog(np.r_[np.zeros(n), mass, mass], A_eq=equations, b_eq=y, bounds=bounds).fun
    assert mass @ abs(y - fit(t, y, mass, True)) == pytest.approx(reference, abs=1e-6)

import numpy as np
import pytest

from verify import InputError
from verify.learning import Distribution, NumericPair, optimum
from verify.learning.isotonic import lipschitz_isotonic

SIGMOID = NumericPair.sigmoid()
STAIRS = NumericPair.through([(-1, 0), (-0.8, 0.4), (0.7, 0.4), (1, 1)])
CLASSES = [(pair, error) for pair in (None, SIGMOID, STAIRS) for error in ("squared", "absolute")]


def brute_force(d, B, pair, error):
    """The least error over a dense set of weights in the ball, interior ones included."""
    directions = np.random.default_rng(0).normal(size=(20_000 if d.x.shape[1] > 1 else 2000, d.x.shape[1]))
    lengths = np.minimum(np.linspace(0, 2, len(directions)), 1)[:, None]
    t = (B * lengths * directions / np.linalg.norm(directions, axis=1, keepdims=True)) @ d.x.T
    order = np.argsort(t, axis=1)
    t, y, mass = np.take_along_axis(t, order, axis=1), d.y[order], d.mass[order]
    p = pair.activation(t) if pair else lipschitz_isotonic(t, y, mass, absolute=error == "absolute")
    return (mass * abs(y - p) ** (2 if error == "squared" else 1)).sum(axis=1).min()


@pytest.mark.parametrize(("pair", "error"), CLASSES)
@pytest.mark.parametrize("seed", range(12))
def test_the_bracket_agrees_with_brute_force(seed, pair, error):
    rng = np.random.default_rng(seed)
    dimension, B = 1 + seed % 3, [1, 2, 0.3, 5][seed % 4]
    x = (rng.normal(size=(8, dimension)) * rng.choice([0.1, 1, 3], dimension) + rng.choice([0, 2])).round(1)
    d = Distribution(x, rng.random(8).round(rng.choice([0, 2])), rng.random(8))
    best = optimum(d, B, pair, error=error)
    lo, hi, reference = float(best.value.lo), float(best.value.hi), brute_force(d, B, pair, error)
    assert lo <= reference
    assert hi <= 1.02 * lo + 1e-9
    assert np.linalg.norm(best.w) <= B
    measure = d.squared_error if error == "squared" else d.absolute_error
    assert measure(best.predictions) == pytest.approx(hi, rel=1e-9, abs=1e-11)
    t = d.x @ best.w
    if pair:
        assert best.predictions == pytest.approx(pair.activation(t))
    else:
        rises = np.diff(best.predictions[np.argsort(t)])
        assert ((rises >= -1e-12) & (rises <= np.diff(np.sort(t)) + 1e-12)).all()


@pytest.mark.parametrize("error", ["squared", "absolute"])
@pytest.mark.parametrize("seed", range(6))
def test_with_noisy_labels_and_a_large_ball_the_bracket_is_still_narrow_and_valid(seed, error):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(70, 2)) * [3, 1]
    d, B = Distribution(x, (rng.random(70) + SIGMOID.activation(x[:, 1])).round(seed % 2) / 2), [1, 5, 20][seed % 3]
    value = optimum(d, B, error=error).value
    assert float(value.hi) / 1.02 <= float(value.lo) <= brute_force(d, B, None, error)


@pytest.mark.parametrize(("pair", "error"), CLASSES[:4])
def test_two_hundred_atoms_in_three_dimensions_come_within_two_percent(pair, error):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(200, 3))
    y = np.clip(SIGMOID.activation(x @ [1, -1, 0.5]) + 0.1 * rng.normal(size=200), 0, 1)
    value = optimum(Distribution(x, y), 2, pair, error=error).value
    assert 0 < float(value.lo) <= float(value.hi) <= 1.02 * float(value.lo)


@pytest.mark.parametrize(("pair", "error"), CLASSES)
@pytest.mark.parametrize("seed", range(4))
def test_with_no_search_the_lower_end_is_positive_and_still_valid(seed, pair, error):
    rng = np.random.default_rng(seed)
    d = Distribution(rng.normal(size=(30, 2)), rng.integers(0, 2, 30), 1 + rng.random(30))
    assert 0 < float(optimum(d, 3, pair, error=error, work=0).value.lo) <= brute_force(d, 3, pair, error)


def test_in_many_dimensions_a_planted_model_is_found_and_the_lower_end_stays_below_it():
    x = np.random.default_rng(0).normal(size=(300, 12))
    clean = Distribution(x, SIGMOID.activation(x @ np.full(12, 0.2)))
    assert float(optimum(clean, 1, SIGMOID).value.hi) < 1e-12
    noisy = clean.with_random_noise(spread=0.01)
    for pair in (None, SIGMOID):
        value = optimum(noisy, 1, pair).value
        assert float(value.lo) <= 1e-4 <= float(value.hi) <= 1.02e-4


@pytest.mark.parametrize(("pair", "error"), CLASSES[:4])
def test_features_that_are_all_zero_leave_a_constant(pair, error):
    value = optimum(Distribution(np.zeros((2, 2)), [0, 1]), 1, pair, error=error).value
    assert float(value) == pytest.approx(0.25 if error == "squared" else 0.5)


def test_an_unknown_error_is_refused():
    with pytest.raises(InputError, match="squared"):
        optimum(Distribution([1], [1]), 1, error="log")

from fractions import Fraction

import numpy as np
import pytest

from verify import InputError
from verify.learning import Distribution, Sampler, concentration, mean_interval, probability_interval


def test_measures_are_exact_in_fractions():
    d = Distribution.exact([1, 2, 3], ["1/3", "1/3", "5/6"], [1, 1, 2])
    p = np.array([Fraction(1, 2), Fraction(1, 2), Fraction(1)])
    assert d.squared_error(p) == Fraction(1, 36)
    assert d.absolute_error(p) == d.calibration_error(p) == Fraction(1, 6)
    assert list(d.correlation(p)) == [Fraction(-3, 8)]


def test_calibration_error_pools_equal_predictions_and_keeps_opposite_biases_apart():
    d = Distribution([0, 1, 2, 3], [0, 1, 0.5, 0.5])
    assert d.calibration_error(np.full(4, 0.5)) == 0
    assert d.calibration_error(np.array([0.5, 0.5, 0.1, 0.9])) == pytest.approx(0.2)
    assert d.regret_certificate(np.full(4, 0.5), norm_bound=2, link_bound=7) == pytest.approx(0.25)


def test_atoms_with_one_x_share_a_point():
    d = Distribution([0.0, -0.0, 1], [0, 1, 1], [1, 3, 4])
    assert d.points.y.tolist() == [0.75, 1]
    assert d.noise == pytest.approx(0.5 * 3 / 16)


def test_the_second_moment_is_uncentred_and_at_least_one():
    assert Distribution([[3, 4], [3, 4]], [0, 1]).second_moment == pytest.approx(25)
    assert Distribution([0.1], [0]).second_moment == 1


def test_random_noise_has_the_stated_size():
    clean = Distribution([0, 1], [0.25, 0.5])
    assert clean.with_random_noise(spread=0.1).noise == pytest.approx(0.01)
    assert clean.with_random_noise(flip=0.2).points.y == pytest.approx([0.35, 0.5])


def test_adversarial_noise_spends_its_mass_on_the_farthest_points():
    noisy = Distribution([1, 2, 9, -3], [1, 1, 1, 0]).with_adversarial_noise(0.3)
    assert noisy.points.y == pytest.approx([0.2, 1, 1, 0])


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Distribution([1, 2], [0, 1.5]), r"y\[1\] is 1.5"),
        (lambda: Distribution([1, np.nan], [0, 1]), r"X\[1, 0\] is nan"),
        (lambda: Distribution([1, 2], [0]), "one number for each"),
        (lambda: Distribution([], []), "at least one row"),
        (lambda: Distribution(["a"], [0]), "real numbers"),
        (lambda: Distribution([1, 2], [0, 1], [1, -1]), "non-negative"),
        (lambda: Distribution([1], [0]).with_random_noise(flip=2), "flip"),
        (lambda: Distribution([1], [0]).with_adversarial_noise(-1), "fraction"),
    ],
)
def test_bad_input_is_named(build, cause):
    with pytest.raises(InputError, match=cause):
        build()


def test_a_binary_sample_keeps_the_conditional_means():
    sample = Distribution([0, 1], [0.2, 0.9], [3, 1]).sample(40_000, binary=True)
    assert set(sample.y) == {0, 1}
    assert sample.points.y == pytest.approx([0.2, 0.9], abs=0.01)
    assert sample.points.mass == pytest.approx([0.75, 0.25], abs=0.01)


@pytest.mark.parametrize("gamma", [1, 2])
@pytest.mark.parametrize("seed", range(8))
def test_concentration_agrees_with_a_sweep_of_directions(seed, gamma):
    rng = np.random.default_rng(seed)
    d = Distribution(rng.normal(size=(7, 2 + seed % 2)), np.zeros(7), rng.random(7))
    directions = rng.normal(size=(20_000, d.x.shape[1]))
    sizes = abs(directions @ d.x.T) / np.linalg.norm(directions, axis=1, keepdims=True)
    swept = (((sizes[:, None, :] >= sizes[:, :, None]) @ d.mass) * np.exp(sizes**gamma)).max()
    lam = concentration(d, gamma)
    assert swept <= float(lam.hi) <= 1.011 * float(lam.lo) <= 1.06 * swept


def test_lambda_one_needs_an_atom_at_the_origin():
    assert concentration(Distribution([0, 1, -1], [0] * 3, [0.64, 0.18, 0.18]), 2).hi == "1"
    assert float(concentration(Distribution([0.01, -0.01], [0, 0]), 2).lo) > 1
    assert concentration(Distribution([1e3], [0]), 2).hi == "inf"


@pytest.mark.parametrize(
    ("make", "tolerance"), [(Sampler.gaussian, 0.02), (Sampler.cube, 0.02), (Sampler.heavy_tailed, 0.3)]
)
def test_a_sampler_has_the_second_moment_that_it_states(make, tolerance):
    sampler = make(3, scale=2)
    sample = sampler.sample(100_000, lambda x: x[:, 0] > 0)
    assert np.median((sample.x**2).mean(axis=0)) == pytest.approx(sampler.second_moment, rel=tolerance)


def test_a_mean_interval_covers_a_skewed_law_and_narrows():
    rng = np.random.default_rng(0)
    intervals = [mean_interval((rng.random(200) < 0.01) * 1.0, level=0.9) for _ in range(200)]
    assert sum(float(each.lo) <= 0.01 <= float(each.hi) for each in intervals) >= 180
    assert float(mean_interval(rng.random(100_000)).lo) > 0.49
    with pytest.raises(InputError, match="all in"):
        mean_interval(np.array([0.0, 2.0]))


def test_a_probability_interval_is_clopper_and_pearsons():
    assert float(probability_interval(20, 20).lo) == pytest.approx(0.005 ** (1 / 20))
    middle = probability_interval(5, 10, level=0.95)
    assert (float(middle.lo), float(middle.hi)) == pytest.approx((0.187086, 0.812914), abs=1e-6)

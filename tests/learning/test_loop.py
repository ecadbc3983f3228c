import math
from dataclasses import replace

import numpy as np
import pytest

from verify.learning import Distribution, Schedule, calibrated_multiaccuracy, draw_counts

BY_HAND = Schedule(accuracy=0.01, calibration=0.01, buckets=100, step=lambda v: v / 10)


def random_distribution(seed):
    rng = np.random.default_rng(seed)
    atoms = rng.integers(1, 60)
    x = rng.normal(size=(atoms, rng.integers(1, 5))).round(1) * rng.choice([0.1, 1, 10])
    return Distribution(x, rng.random(atoms).round(rng.choice([0, 3])), rng.random(atoms))


def fast(d, epsilon):
    return Schedule.fast(epsilon, norm_bound=2, link_bound=3, second_moment=d.second_moment)


def test_a_run_that_can_be_followed_by_hand():
    # From p = 0, v = E xy = 1 and then 1/2, so p = (0.15, 0.45); the tests are loose, so that is rounded and returned.
    d = Distribution([1, 3], [0.2, 0.6])
    p, trace = calibrated_multiaccuracy(d, replace(BY_HAND, accuracy=0.3, calibration=0.2, buckets=5))
    assert trace.evidence == pytest.approx([1, 0.5])
    assert trace.potential == pytest.approx([0.2, 0.05, 0.0125])
    assert p == pytest.approx([0.2, 0.4])
    assert trace.finished


def test_updates_are_clipped():
    p, _ = calibrated_multiaccuracy(Distribution([-1, 1, 30], [0, 1, 1]), replace(BY_HAND, calibration=math.inf))
    assert (p[0], p[2]) == (0, 1)


def test_recalibration_replaces_a_bucket_by_its_mean_label():
    p, trace = calibrated_multiaccuracy(Distribution([-1, 0, 1], [1, 0, 1]), BY_HAND)
    assert p == pytest.approx([0.67] * 3)
    assert (trace.updates, trace.recalibrations) == (0, [0])


@pytest.mark.parametrize("seed", range(40))
def test_the_fast_schedule_reaches_its_certificate_and_replays(seed):
    d = random_distribution(seed)
    p, trace = calibrated_multiaccuracy(d, fast(d, 0.02))
    assert trace.finished
    assert d.regret_certificate(p, norm_bound=2, link_bound=3) <= 0.02
    assert np.diff(trace.potential).max(initial=0) <= 2 / fast(d, 0.02).buckets
    assert trace.predict(d.points.x)[d.points.of_atom] == pytest.approx(p, abs=1e-12)


def test_separable_labels_do_not_stall_the_fast_schedule():
    x = np.random.default_rng(0).normal(size=(500, 3))
    d = Distribution(x, x @ [1, 2, 3] > 0)
    trace = calibrated_multiaccuracy(d, fast(d, 1e-3))[1]
    assert trace.finished
    assert trace.updates < 1000


def test_a_run_that_cycles_is_stopped_and_says_so():
    trace = calibrated_multiaccuracy(Distribution([1], [0.5]), replace(BY_HAND, step=lambda v: 9 * v, max_steps=50))[1]
    assert (trace.finished, len(trace.evidence)) == (False, 50)


def test_batches_are_counted_and_seeded():
    d, schedule = random_distribution(3), replace(BY_HAND, inner_batch=10**4, outer_batch=10**25, max_steps=20)
    (p, trace), again, other = (calibrated_multiaccuracy(d, schedule, seed) for seed in (1, 1, 2))
    assert trace.gaussian_limit
    assert trace.samples % 10**25 == 10**4 * len(trace.potential)
    assert (p == again[0]).all()
    assert trace.evidence != other[1].evidence


@pytest.mark.parametrize("size", [50, 10**12, 10**18, 10**20])
def test_counts_have_the_mean_and_variance_of_a_sample_of_that_size(size):
    rng, mass, y = np.random.default_rng(0), np.array([0.2, 0.8]), np.array([0.5, 0.1])
    draws = np.array([np.concatenate(draw_counts(mass, y, size, rng)) for _ in range(3000)])
    chance = np.r_[mass, mass * y]
    scores = (draws - chance) * np.sqrt(size / (chance * (1 - chance)))
    assert scores.mean(axis=0) == pytest.approx(0, abs=0.08)
    assert scores.std(axis=0) == pytest.approx(1, abs=0.06)

import math
import pickle

import numpy as np
import pytest
from scipy import special

from verify import InputError

INF = math.inf


def test_a_million_values(read):
    f, rng = read("sigmoid").numpy, np.random.default_rng(0)
    t, y, p = 5 * rng.normal(size=10**6), rng.random(10**6), rng.random(10**6)
    np.testing.assert_allclose(f.activation(t), special.expit(t), rtol=1e-14)
    np.testing.assert_allclose(f.link(p), special.logit(p), rtol=1e-14)
    np.testing.assert_allclose(f.loss(y, t), np.logaddexp(0, t) - math.log(2) - y * t, atol=1e-13)
    np.testing.assert_allclose(f.bregman(y, p), special.rel_entr(y, p) + special.rel_entr(1 - y, 1 - p), 1e-13, 1e-15)


def test_shapes_broadcast(read):
    f = read("relu").numpy
    assert f.bregman([[1], [2]], [0, 1, 2]).tolist() == [[0.5, 0, 0.5], [2, 0.5, 0]]
    assert isinstance(f.link(1), float)
    assert f.conjugate([]).shape == (0,)
    for bad in (lambda: f.bregman([1, 2], [1, 2, 3]), lambda: f.link("x")):
        with pytest.raises(InputError, match="real numbers"):
            bad()


def test_ends_outside_and_nan(read):
    f = read("sigmoid").numpy
    assert f.link([-1, 0, 1, 2]).tolist() == [-INF, -INF, INF, INF]
    assert f.conjugate([-1e-300, 1.5, INF]).tolist() == [INF] * 3
    assert f.bregman([0, 1, 0.5, 2, 0], [0, 1, 1, 0.5, 1]).tolist() == [0, 0, INF, INF, INF]
    assert f.activation([-INF, INF]).tolist() == [0, 1]
    assert f.loss([1, 0.5], INF).tolist() == [pytest.approx(-math.log(2)), INF]
    assert all(
        np.isnan(value) for value in (f.activation(np.nan), f.link(np.nan), f.bregman(np.nan, 0.2), f.loss(0, np.nan))
    )
    assert read("cauchit").numpy.bregman(1, 0.5) == INF


@pytest.mark.parametrize(
    ("formula", "y", "p"),
    [
        ("sigmoid", 0, 1e-100),
        ("sigmoid", 1, 1 - 2**-53),
        ("normal_cdf", 1e-200, 1e-100),
        ("tanhshrink", 2e-30, 1e-30),
        ("isru", 1, 0.999999),
        ("cauchit", 1e-12, 0.9),
        ("max(t/2, tanh(t))", 0.9575, 0.9576),
        ("t if t < 0 else t + 1", 2, 0.5),
    ],
)
def test_floats_agree_with_enclosures_in_hard_places(formula, y, p, read):
    a = read(formula)
    for name, args in (("link", [p]), ("conjugate", [y]), ("bregman", [y, p]), ("bregman", [p, (y + p) / 2])):
        assert getattr(a.numpy, name)(*args) == pytest.approx(float(getattr(a.enclose, name)(*args)), rel=1e-12, abs=0)


def test_the_value_at_a_jump_is_the_formulas(read):
    assert read("sign(t - 1)").numpy.activation([0.5, 1, 1.5]).tolist() == [-1, 0, 1]


def test_one_that_falls_has_a_loss_but_no_link(read):
    f = read("gelu").numpy
    assert f.activation(-1) == pytest.approx(-special.ndtr(-1), rel=1e-14)
    with pytest.raises(InputError, match="non-decreasing"):
        f.link(0.5)


def test_pickles(read):
    a = read("softplus")
    assert pickle.loads(pickle.dumps(a.numpy.link))(2) == pickle.loads(pickle.dumps(a)).numpy.link(2) == a.numpy.link(2)

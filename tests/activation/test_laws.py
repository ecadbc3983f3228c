"""Each law of a Fenchel pair, once, over every non-decreasing activation of the catalogue and over generated ones."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from verify import Activation
from verify.testing import activations

SCORES = arrays(float, 24, elements=st.floats(-6, 6).map(lambda t: round(t, 6)), fill=st.nothing())
GENERATED = "generated"


@pytest.fixture(params=[*Activation.catalogue[:-4], GENERATED])
def holds(request, read):
    """Check a law of an activation's NumPy functions and of two arrays of scores."""
    is_generated = request.param == GENERATED

    def check(law):
        @settings(
            max_examples=15 if is_generated else 5,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
        @given(activations() if is_generated else st.just(read(request.param)), SCORES, SCORES)
        def run(a, s, u):
            law(a.numpy, s, u)

        run()

    return check


def test_the_catalogue_ends_with_the_four_that_fall(read):
    assert [name for name in Activation.catalogue if not read(name).monotone] == list(Activation.catalogue[-4:])


def inside(f, t):
    """The levels at those scores where floats have not yet rounded the level to an end of the range."""
    levels = f.activation(t)
    return np.where(np.isfinite(f.link(levels)), levels, f.activation(0))


def test_inverse(holds):
    def law(f, s, u):
        r = inside(f, s)
        assert f.activation(f.link(r)) == pytest.approx(r, rel=1e-11, abs=1e-15)

    holds(law)


def test_fenchel_young(holds):
    def law(f, s, u):
        r = f.activation(s)
        assert f.conjugate(r) + f.potential(s) == pytest.approx(r * s, rel=1e-11, abs=1e-13)
        assert (f.conjugate(r) + f.potential(u) >= r * u - 1e-12).all()

    holds(law)


def test_the_gap_of_the_loss_is_the_divergence(holds):
    def law(f, s, u):
        y, p = inside(f, s), inside(f, u)
        assert f.loss(y, f.link(p)) - f.loss(y, f.link(y)) == pytest.approx(f.bregman(y, p), rel=1e-11, abs=1e-12)

    holds(law)


def test_the_divergence_is_positive_off_the_diagonal(holds):
    def law(f, s, u):
        y = inside(f, s)
        for p in (inside(f, u), inside(f, s + 1e-9), y):
            divergence = f.bregman(y, p)
            assert (divergence >= 0).all()
            assert (divergence[abs(y - p) > 1e-100] > 0).all()
            assert (divergence[y == p] == 0).all()

    holds(law)

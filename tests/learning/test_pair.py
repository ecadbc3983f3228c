from fractions import Fraction

import numpy as np
import pytest
from scipy.integrate import quad

from verify import Activation, InputError
from verify.learning import NumericPair, exactly

PLATEAU = NumericPair.through([(-1, 0), (0.5, 0.5), (1, 0.5), (2, 1)])
LEAKY = NumericPair.through([(0.5, 0.25)], (0.1, 2))


@pytest.mark.parametrize(
    "pair", [PLATEAU, LEAKY, NumericPair.sigmoid(), PLATEAU.tilted(0.01)], ids=lambda pair: pair.name
)
def test_the_potential_integrates_the_activation_and_the_link_inverts_it(pair):
    for t in (-3.0, -0.2, 0.0, 0.7, 4.0):
        assert pair.potential(t) == pytest.approx(quad(pair.activation, 0, t, epsabs=1e-10, limit=200)[0], abs=1e-7)
    levels = np.linspace(0.05, 0.95, 19)
    assert pair.activation(pair.link(levels)) == pytest.approx(levels)
    quotients = np.diff(pair.activation(np.linspace(-5, 5, 1001))) * 100
    assert pair.alpha - 1e-9 <= quotients.min() <= quotients.max() <= pair.beta + 1e-9


def test_on_a_flat_piece_the_link_is_nearest_to_zero_and_outside_the_range_it_is_infinite():
    assert PLATEAU.link(np.array([-0.1, 0, 0.5, 1, 1.1])).tolist() == [-np.inf, -1, 0.5, 2, np.inf]


def test_a_flat_end_leaves_the_link_bi_lipschitz_and_a_plateau_does_not():
    relu = NumericPair.through([(0, 0)], (0, 1))
    assert (relu.alpha, relu.link_alpha, PLATEAU.link_alpha) == (0, 1, 0)


def test_the_exact_pair_is_the_same_function_in_fractions():
    t = np.array([-2, -0.25, 0.75, 3])
    for pair in (PLATEAU, LEAKY):
        losses = pair.exact().loss(Fraction(1, 4), exactly(t))
        assert all(isinstance(loss, Fraction) for loss in losses)
        assert losses.astype(float) == pytest.approx(pair.loss(0.25, t))


def test_decreasing_knots_are_refused():
    with pytest.raises(InputError, match="non-decreasing"):
        NumericPair.through([(0, 1), (1, 0)])


@pytest.mark.parametrize(
    ("formula", "slopes"), [("relu", (0, 1, 1)), ("max(t/4, t)", (0.25, 1, 0.25)), ("sigmoid", (0, 0.25, 0))]
)
def test_a_formula_brings_its_certified_slopes(formula, slopes):
    pair = NumericPair.of(Activation(formula))
    assert (pair.alpha, pair.beta, pair.link_alpha) == pytest.approx(slopes)


def test_a_formula_that_falls_has_no_pair():
    with pytest.raises(InputError, match="not non-decreasing"):
        NumericPair.of(Activation("t^2"))

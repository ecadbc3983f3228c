import pytest
import sympy

import verify
from verify import Activation, InputError


@pytest.mark.parametrize(
    ("formula", "parameter", "beta", "alpha", "admissible"),
    [
        ("leaky_relu(t, a)", "a in (0,1]", "1", "a", True),
        ("elu(t, a)", "a in (0,1]", "1", "0", True),
        ("elu(t, a)", "a > 0", "Max(a, 1)", "0", False),
        ("sigmoid(t/a)", "a > 0", "1/(4*a)", "0", False),
        ("1/(1 + exp(-a*t))", "a in (0,4]", "a/4", "0", True),
        ("a*log(1 + exp(t/a))", "a > 0", "1", "0", True),
        ("clip(a*t, 0, 1)", "a in (0,1]", "a", "0", True),
    ],
)
def test_formulas_in_the_parameter_are_proved_and_fit_a_member(formula, parameter, beta, alpha, admissible):
    family = Activation.family(formula, parameter)
    assert (family.lipschitz.exact, family.alpha.exact, family.admissible) == (beta, alpha, admissible)
    assert family.forms.checked.status == family.distortion["lower"].status == "proved"
    assert verify.replay(family.forms.checked.certificates[-1]).status == "proved"
    at = {"a": sympy.Rational(1, 3), "y": sympy.Rational(3, 4), "p": sympy.Rational(1, 8)}
    wanted = family.member(a="1/3").enclose.bregman("3/4", "1/8")
    assert complex(family.bregman.subs(at)).real == pytest.approx(float(wanted), rel=1e-14)


def test_a_refutation_names_its_member():
    family = Activation.family("leaky_relu(t, a)", "a in [-1/1000, 1]")
    witness = family.conditions["monotone"].witness
    assert family.monotone is False
    assert family.member(a=witness["a"]).monotone is False


def test_a_closed_end_that_changes_the_range_gets_no_formula():
    family = Activation.family("leaky_relu(t, a)", "a in [0,1]")
    assert (family.constants.range[0].exact, family.conjugate) == (None, None)
    assert "k = a, or 1 at a = 0" in family.distortion["upper"].summary


def test_pieces_that_swap_places_give_no_constant():
    family = Activation.family("max(a*t, t)", "a in (0,2)")
    assert (family.monotone, family.admissible, family.lipschitz.exact) == (True, False, None)


def test_a_family_of_links():
    family = Activation.family("a*log(r/(1 - r))", "a > 0", link=True)
    assert family.lipschitz.exact == "1/(4*a)"


@pytest.mark.parametrize(
    ("formula", "parameters", "cause"),
    [
        ("t/a", "a in [0,1]", "undefined"),
        ("t", "a > 0", "not in the formula"),
        ("r*t", "r > 0", "another name"),
        ("a*t", "a in {1,2}", "interval"),
        ("a*b*t", "a > 0", "two variables"),
    ],
)
def test_bad_input(formula, parameters, cause):
    with pytest.raises(InputError, match=cause):
        Activation.family(formula, parameters)


def test_a_member_must_be_in_the_range():
    with pytest.raises(InputError, match="outside its range"):
        Activation.family("a*t", "a in (0,1]").member(a=0)

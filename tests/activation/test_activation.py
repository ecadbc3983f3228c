import json
import math
from pathlib import Path

import mpmath
import pytest
import sympy

import verify
from verify import Activation, InputError

TYPED = json.loads((Path(__file__).parents[1] / "corpus" / "typed-forms.json").read_text())
TYPED = [row for row in TYPED if row["kind"] == "activation"]


def exact(constants, *names):
    return [getattr(constants, name).exact for name in names]


@pytest.mark.parametrize("typed", TYPED, ids=[row["typed"] for row in TYPED])
def test_typed_forms(typed, read):
    if "refused" in typed:
        with pytest.raises(InputError):
            Activation(typed["typed"])
    else:
        for t in ("-3/2", 0, "2/3"):
            got, wanted = (float(read(typed[key]).enclose.activation(t)) for key in ("typed", "means"))
            assert got == pytest.approx(wanted, rel=1e-15)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a*t"], "--param"),
        ([3], "not int"),
        (["t", "[3,-3]"], "more than one score"),
        (["t", "{0,1}"], "one interval"),
        (["t", "[0,log(0)]"], "undefined"),
        (["t", (0, 1)], "text"),
    ],
)
def test_bad_input(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Activation(*arguments)


def test_sympy_in_and_out():
    x, r = sympy.symbols("x r")
    a = Activation(sympy.Max(x / 4, x))
    assert a.conjugate.subs(r, -1) == 2
    assert r"\begin{cases}" in a.latex["conjugate"]
    assert all("$" in shown._repr_latex_() for shown in (a, a.bregman, a.lipschitz))


def test_the_link_has_constants_of_its_own(read):
    names = "alpha", "ratio", "link_alpha", "link_lipschitz", "link_bound", "divergence_lower", "divergence_upper"
    assert exact(read("relu").constants, *names) == ["0", "oo", "1", "1", "1", "1/2", "1/2"]
    assert exact(read("leaky_relu(t, 0.2)").constants, *names) == ["1/5", "5", "1", "5", "1", "1/2", "5/2"]
    assert exact(read("softshrink").constants, *names) == ["0", "oo", "1", "oo", "3/2", "1/2", "oo"]
    assert exact(read("hard_sigmoid").constants, *names) == ["0", "oo", "6", "6", "3", "3", "3"]


def test_a_range_of_scores_makes_the_sigmoid_bi_lipschitz(read):
    a, slope = Activation("sigmoid", on="[-3,3]"), math.exp(3) / (1 + math.exp(3)) ** 2
    assert (a.admissible, a.lipschitz.exact, a.link_bound.exact) == (True, "1/4", "3")
    assert float(a.alpha) == pytest.approx(slope, rel=1e-15)
    assert float(a.constants.divergence_upper) == pytest.approx(1 / (2 * slope), rel=1e-15)
    assert (a.distortion["upper"].status, read("sigmoid").distortion["upper"].status) == ("proved", "inapplicable")
    assert Activation("relu", on="t > 1").alpha.exact == "1"


@pytest.mark.parametrize("formula", ["selu", "erf(t)", "0.05 + 0.9*sigmoid(t)", "logsigmoid", "3*softplus(t) + 1"])
def test_the_rescaling_does_mend_it(formula, read):
    assert read(formula).admissible is False
    assert read(read(formula).rescaled).admissible is True


def test_no_rescaling_is_offered_where_none_helps(read):
    assert [read(formula).rescaled for formula in ("gelu", "exp(t)", "1/2", "relu")] == [None] * 4


def test_kinks_without_a_closed_form(read, agrees):
    a = read("t if t > tanh(2*t) else tanh(2*t)")
    assert (a.continuous, a.monotone, a.lipschitz.exact, a.conjugate) == (True, True, "2", None)
    # tanh(2t) = t at ±0.9575…, where the slope of tanh(2t) is 2(1 − t²).
    with mpmath.workdps(40):
        kink = mpmath.findroot(lambda t: mpmath.tanh(2 * t) - t, 1)
        assert agrees(Activation(a.reading, on="[0,oo)").alpha, str(2 * (1 - kink**2)))


def test_a_jump_at_a_place_with_no_closed_form_is_joined_outside_the_kernel(read):
    a = read("t/2 if exp(t) + t < 2 else t + 1")
    assert (a.monotonicity.status, a.monotonicity.basis, a.alpha.exact) == ("proved", "derived", "1/2")


def test_a_hair_too_steep_is_refused_with_a_witness(read):
    verdict = read("t + max(0, min(t - 7, 1/10^6))/10^20").conditions["lipschitz"]
    assert verdict.status == "refuted"
    assert float(verdict.witness["t1"]) < 7 + 1e-6 and float(verdict.witness["t2"]) > 7


@pytest.mark.parametrize("formula", ["elu", "max(t/2, tanh(t))", "gelu", "sign(t)", "0.9*sigmoid(t)"])
def test_every_certificate_replays(formula, read):
    a = read(formula)
    for verdict in (*a.conditions.values(), *a.distortion.values()):
        statuses = {verify.replay(certificate).status for certificate in verdict.certificates}
        assert verdict.status != "proved" or statuses <= {"proved"}
    assert a.conditions["monotone"].certificates


def test_the_upper_bound_says_where_it_needs_another_point_of_the_link(read):
    assert read("relu").distortion["upper"].notes == ()
    assert "f′(p) = 1" in read("relu(t - 1)").distortion["upper"].summary


def test_numbers_are_read_exactly(read):
    values = read("identity").enclose
    assert values.link("0.1").exact == "1/10" != values.link(0.1).exact
    for bad in ("x", "1/0", math.nan, None):
        with pytest.raises(InputError):
            values.link(bad)


@pytest.mark.parametrize(
    "formula",
    [
        "exp(-1/t) if t > 0 else 0",
        "t/(1 + t^4)^(1/4)",
        "t - 2*log(1 - t) if t < 0 else 3*t",
        "sigmoid(t - 1000)",
        "t^3",
        "sin(clip(t, -pi/2, pi/2))",
    ],
)
def test_closed_forms_with_special_functions(formula, read):
    a = read(formula)
    value = a.conjugate.subs("r", sympy.Rational(3, 5)).evalf(20)
    assert float(value) == pytest.approx(float(a.enclose.conjugate("3/5")), rel=1e-14)

"""Faults that SymPy, NumPy or SciPy are known to have. Each kind is tested on its reported case and on others."""

import math
import warnings
from fractions import Fraction

import numpy as np
import pytest
import sympy

from verify import Activation, InputError


def close(value, reference):
    return value == pytest.approx(float(reference), rel=1e-13, abs=0)


@pytest.mark.parametrize(
    ("formula", "area"), [("(1 + Abs(cos(t)))/2", 3 + 3 * math.pi / 2), ("max(sin(t), 0)", 4)], ids=["abs", "max"]
)
def test_periodic_kinks_are_integrated_across_every_sign_change(formula, area, read):
    a = read(formula)
    assert (a.continuous, a.monotone, a.potential) == (True, False, None)
    assert close(float(a.enclose.potential("3*pi")), area)
    assert close(a.numpy.potential(3 * math.pi), area)


def test_dilogarithm_is_evaluated(read, agrees):
    a = read("log(1 + exp(3*t))/3")
    assert agrees(a.enclose.potential(1), "0.5859207014539209990672384")
    assert close(complex(a.potential.subs("t", 1)).real, "0.5859207014539209990672384")
    for formula in ("log(1 + exp(3*t))/3", "log(2 + 3*exp(t/2 - 1))", "log(1 + 2^t)", "logsigmoid(2*t)"):
        assert read(formula).conjugate.has(sympy.polylog)
        assert not read(formula).conjugate.has(sympy.Integral)


@pytest.mark.parametrize(
    "formula",
    [
        "Piecewise((t, t < 2), (t - 1/10, True))",
        "t if t <= sqrt(2) else t - 1/10^30",
        "t if t != 1 else 0",
        "sigmoid(t) if exp(t) + t < 2 else sigmoid(t)/2",
    ],
)
def test_a_downward_jump_is_seen(formula, read):
    assert (read(formula).continuous, read(formula).monotone, read(formula).alpha.lo) == (False, False, "-inf")


@pytest.mark.parametrize(
    ("formula", "place"),
    [("t/2 - 1/(t - 3)", "t = 3"), ("t/t", "t = 0"), ("t - 1/(t^2 - 2)", "sqrt(2)"), ("t + 0*log(1 - t)", "t = 1")],
)
def test_a_pole_is_named(formula, place):
    with pytest.raises(InputError, match="undefined") as refusal:
        Activation(formula)
    assert place in str(refusal.value)


@pytest.mark.parametrize(
    ("rate", "link"),
    [("1.702", "0.6454831308273264931816952"), ("4", "0.2746530721670274228488113"), ("0.123456789", None)],
)
def test_any_rate_gives_the_real_inverse(rate, link, read, agrees):
    a = read(f"1/(1 + exp(-{rate}*t))")
    assert Fraction(a.lipschitz.exact) == Fraction(rate) / 4
    assert link is None or agrees(a.enclose.link("3/4"), link)
    assert close(float(a.link.subs("r", sympy.Rational(3, 4))), math.log(3) / float(rate))


def test_a_flat_piece_is_kept(read):
    a = read("Piecewise((t/3, t < 0), (0, t < 2), (t - 2, True))")
    assert [a.enclose.conjugate(r).exact for r in (-1, 0, 1)] == ["3/2", "0", "5/2"]
    assert [a.conjugate.subs("r", r) for r in (-1, 0, 1)] == [sympy.Rational(3, 2), 0, sympy.Rational(5, 2)]
    assert a.numpy.conjugate([-1, 0, 1]).tolist() == pytest.approx([1.5, 0, 2.5])
    assert [end.exact for end in a.enclose.link_interval(0)] == ["0", "2"]


@pytest.mark.parametrize(("shift", "nearest"), [(3, 3), (-1, 0), (-5, -3)])
def test_the_link_of_a_flat_piece_is_its_point_nearest_zero(shift, nearest, read):
    a = read(f"min(t - ({shift}), 0) + max(t - ({shift}) - 2, 0)")
    assert float(a.enclose.link(0)) == a.numpy.link(0) == float(a.link.subs("r", 0)) == nearest
    assert float(a.enclose.bregman(1, 0)) == float(a.bregman.subs({"y": 1, "p": 0})) == shift + 2 - nearest + 0.5
    assert close(a.numpy.bregman(1, 0), shift + 2 - nearest + 0.5)


def test_a_branch_is_evaluated_only_where_it_is_taken(read):
    a = read("Piecewise((log(1 + t)/2, t >= 0), (-log(1 - t), True))")
    with warnings.catch_warnings(), np.errstate(all="raise"):
        warnings.simplefilter("error")
        assert a.numpy.activation([3, -3]).tolist() == pytest.approx([math.log(2), -2 * math.log(2)], rel=1e-15)


def test_nothing_overflows_midway(read, agrees):
    a = read("exp(t)/(1 + exp(t))")
    assert a.numpy.activation(800) == 1
    assert close(a.numpy.potential(800), "799.3068528194400546905828")
    assert agrees(a.enclose.potential(800), "799.3068528194400546905828")
    assert read("(exp(t) - exp(-t))/(exp(t) + exp(-t))").numpy.activation([-800, 1e-20]).tolist() == [-1, 1e-20]


def test_softplus_inverts_at_both_ends(read, agrees):
    a = read("log(1 + exp(t))")
    assert close(a.numpy.link(750), 750)
    assert close(a.numpy.link(1e-18), "-41.44653167389282231182385")
    assert close(a.numpy.activation(-45), "2.862518580549393644429152e-20")
    assert agrees(a.enclose.link(750), "750")
    assert agrees(a.enclose.link("1e-18"), "-41.44653167389282231182385")
    assert agrees(a.enclose.activation(-45), "2.862518580549393644429152e-20")


def test_a_divergence_does_not_cancel(read, agrees):
    a, p = read("sigmoid"), 3 / 8
    assert close(a.numpy.bregman(p + 2**-30, p), "1.850371707095867855816113e-18")
    assert agrees(a.enclose.bregman(p + 2**-30, p), "1.850371707095867855816113e-18")
    levels = np.random.default_rng(0).random(10_000)
    above = np.nextafter(levels, 1)
    assert a.numpy.bregman(above, levels) == pytest.approx(
        (above - levels) ** 2 / (2 * levels * (1 - levels)), rel=1e-9, abs=0
    )


def test_zero_log_zero_is_zero(read, agrees):
    a, quarter = read("sigmoid"), sympy.Rational(1, 4)
    for label in (0, 1):
        assert a.conjugate.subs("r", label) == sympy.log(2)
        assert close(a.numpy.conjugate(label), math.log(2))
        assert agrees(a.enclose.conjugate(label), "0.6931471805599453094172321")
    assert agrees(a.enclose.bregman(0, "1/4"), "0.2876820724517809274392190")
    assert close(a.numpy.bregman(0, 0.25), "0.2876820724517809274392190")
    assert close(float(a.bregman.subs({"y": 0, "p": quarter})), "0.2876820724517809274392190")


@pytest.mark.parametrize("text", ["t + len('abc')", "t.real", "[t][0]", "__import__('os').getpid()"])
def test_text_is_never_run(text):
    for reader in (Activation, Activation.from_link):
        with pytest.raises(InputError):
            reader(text)

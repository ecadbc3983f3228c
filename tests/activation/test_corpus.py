"""The 70 reference activations."""

from fractions import Fraction

import pytest
import sympy

from verify.kernel.points import sign_at
from verify.kernel.terms import substitute
from verify.syntax.parse import parse_expression


def exact(decimal):
    """The points are floats, written to 25 digits."""
    return Fraction(float(decimal))


def test_verdicts(row, read):
    a = read(row["formula"])
    assert (a.continuous, a.monotone, a.admissible) == (row["continuous"], row["monotone"], row["admissible"])
    assert a.conditions["monotone"].basis == a.conditions["lipschitz"].basis == "kernel"
    if not row["monotone"]:
        t1, t2 = (Fraction(a.conditions["monotone"].witness[name]) for name in ("t1", "t2"))
        formula = parse_expression(row["formula"])
        assert t1 < t2
        assert sign_at(substitute(formula, {"t": t1}) - substitute(formula, {"t": t2}), {}) == 1


def test_slopes_and_range(row_with_points, read, agrees):
    a = read(row_with_points["formula"])
    assert agrees(a.lipschitz, row_with_points["lipschitz"], 15)
    assert agrees(a.alpha, row_with_points["alpha"], 15)
    assert all(map(agrees, a.constants.range, row_with_points["range"]))
    assert a.distortion["lower"].status == "proved"


def test_points(row_with_points, read, agrees):
    a = read(row_with_points["formula"])
    for point in row_with_points["points"]:
        y, p = exact(point["y"]), exact(point["p"])
        for name, args, key in (("conjugate", [y], "f_y"), ("link", [p], "link_p"), ("bregman", [y, p], "bregman")):
            assert agrees(getattr(a.enclose, name)(*args), point[key])
            assert getattr(a.numpy, name)(*map(float, args)) == pytest.approx(float(point[key]), rel=1e-12, abs=0)


def test_conjugate_at_the_ends_of_the_range(row_with_points, read, agrees):
    a = read(row_with_points["formula"])
    for end, reference in zip(a.constants.range, row_with_points["f_at_range_ends"], strict=True):
        if "oo" not in end.exact:
            assert agrees(a.enclose.conjugate(end.exact), reference)
            if Fraction(end.lo) == float(end):
                assert a.numpy.conjugate(float(end)) == pytest.approx(float(reference), rel=1e-12, abs=0)


def test_closed_forms(row_with_points, read):
    a = read(row_with_points["formula"])
    assert (a.conjugate is not None) == row_with_points["closed_form"]
    point = row_with_points["points"][0]
    y, p = (sympy.Rational(exact(point[name])) for name in "yp")
    cases = ((a.conjugate, {"r": y}, "f_y"), (a.link, {"r": p}, "link_p"), (a.bregman, {"y": y, "p": p}, "bregman"))
    for form, at, key in cases if row_with_points["closed_form"] else ():
        value = form.xreplace({sympy.Symbol(name): x for name, x in at.items()}).evalf(30)
        assert abs(value / sympy.Float(point[key], 30) - 1) < 1e-20


@pytest.mark.parametrize(
    "name", ["exp", "cube", "cube_root", "step", "hardshrink", "hardswish", "dip_narrow_pwl", "gelu"]
)
def test_slopes_of_rejected_activations(name, corpus, read, agrees):
    (row,) = [row for row in corpus if row["name"] == name]
    a = read(row["formula"])
    assert agrees(a.largest_slope, row["lipschitz"], 15)
    assert agrees(a.alpha, row["alpha"], 15)

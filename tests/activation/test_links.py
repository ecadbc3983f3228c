import math

import pytest
import sympy
from scipy import special

from verify import Activation, InputError


@pytest.mark.parametrize(
    ("link", "activation"),
    [
        ("log(r/(1 - r))", "sigmoid"),
        ("logit", "sigmoid"),
        ("probit(p)", "normal_cdf"),
        ("log(-log(1 - p))", "cloglog"),
        ("tan(pi*(r - 1/2))", "cauchit"),
        ("max(r, 2*r)", "min(t, t/2)"),
        ("sqrt(r)", "relu(t)^2"),
    ],
)
def test_a_link_gives_its_activation(link, activation, read):
    a, b = Activation.from_link(link), read(activation)
    assert a.admissible == b.admissible
    for name in ("lipschitz", "alpha", "link_bound"):
        assert float(getattr(a, name)) == pytest.approx(float(getattr(b, name)))
    for name, args in (("activation", [0.5]), ("loss", [0.25, -2]), ("conjugate", [1]), ("bregman", [0.75, 0.125])):
        wanted = pytest.approx(float(getattr(b.enclose, name)(*args)), rel=1e-13)
        assert float(getattr(a.enclose, name)(*args)) == wanted
        assert getattr(a.numpy, name)(*args) == wanted


def test_a_link_with_no_inverse_in_closed_form():
    a, y, p = Activation.from_link("r + log(r/(1 - r))"), 0.75, 0.25
    assert (a.admissible, a.lipschitz.exact, a.alpha.exact, a.activation) == (True, "1/5", "0", None)
    assert [verdict.status for verdict in a.distortion.values()] == ["proved", "inapplicable"]
    for label in (y, 0, 1):
        wanted = pytest.approx((label - p) ** 2 / 2 + special.rel_entr([label, 1 - label], [p, 1 - p]).sum(), rel=1e-13)
        assert float(a.enclose.bregman(label, p)) == wanted
    assert a.numpy.bregman(y, p) == pytest.approx(float(a.bregman.subs({"y": y, "p": p})), rel=1e-13)
    assert a.numpy.activation(y + math.log(3)) == pytest.approx(y, rel=1e-14)


def test_lamberts_function_inverts_one():
    a = Activation.from_link("r + log(r)", on="[1,oo)")
    assert a.activation == sympy.LambertW(sympy.exp(sympy.Symbol("t")))
    assert (float(a.alpha), a.lipschitz.exact) == (0.5, "1")


@pytest.mark.parametrize(
    ("link", "cause"), [("r^2", "must not fall"), ("-1/r", "every real t"), ("log(-1 - r^2)", "undefined")]
)
def test_bad_links(link, cause):
    with pytest.raises(InputError, match=cause):
        Activation.from_link(link)

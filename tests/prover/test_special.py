"""Claims about Γ, W and the normal quantile: one for each way of proving them."""

import pytest

import verify


@pytest.mark.parametrize(
    ("claim", "on", "rule"),
    [
        ("lgamma(x) >= (x - 1/2)*log(x) - x + log(2*pi)/2", "x > 0", "stirling"),
        ("Gamma(x + s) <= x^s*Gamma(x)", ["x > 0", "s in [0,1]"], "descend"),
        ("lgamma(x) <= 0", "x in [1,2]", "enclose"),
        ("lgamma(x) <= (x - 1)*(x - 2)/3", "x in [1,2]", "taylor"),
        ("Gamma(x) < 0", "x in (-1,0)", "case"),
        ("lambertw(x) >= sqrt(e*x + 1) - 1", "x in [-1/e,0]", "isolate"),
        ("lambertw(x*exp(x)) == x", "x > 0", "isolate"),
        ("Phi(Phi_inv(p)) == p", "p in (0,1)", "invert"),
        ("a*log(1 + 1/a) + b*log(1 + 1/b) + 1.01 > (a + b)*log(1 + 1/(a + b))", "a, b > 0", "instance"),
    ],
)
def test_it_is_proved_and_a_reader_is_told_how(claim, on, rule):
    verdict = verify.prove(claim, on=on)
    assert verdict.status == "proved"
    assert f"'{rule}'" in str(verdict.certificates)
    assert "The kernel's rule" not in str(verdict)


@pytest.mark.parametrize(
    ("claim", "on"),
    [
        ("Gamma(x + 1) <= sqrt(2*pi*x)*(x/e)^x*exp(1/(12.000001*x))", "x > 0"),
        ("lambertw(x) <= log(x)", "x >= 2.718281"),
        ("Phi_inv(1 - d) <= sqrt(1.9*log(1/d))", "d in (0,1)"),
    ],
)
def test_a_near_miss_is_refuted(claim, on):
    assert verify.prove(claim, on=on).status == "refuted"

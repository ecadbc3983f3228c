import pytest

from verify.report import maths


@pytest.mark.parametrize(
    ("prose", "plain"),
    [
        (r"$\frac{a + b}{2} \le \sqrt{x}$", "(a+b)/2 ≤ √x"),
        (r"$\frac{1}{2\beta}$", "1/(2β)"),
        (r"$e^{-2x} + y^2 + \mathrm{err}_2$", "e^(−2x)+y²+err₂"),
        (r"$f'(p) \in [0,1]$", "f′(p) ∈ [0, 1]"),
        (r"$\frac{\beta}{\alpha}\mathrm{opt} + 2\frac{1}{2}$", "(β/α)opt+2(1/2)"),
        (r"$e^x y + \sqrt{a}b + {\frac{a}{b}}^2$", "e^x y+√a b+(a/b)²"),
        (r"$2\log x$", "2 log x"),
        ("between $5 and $6", "between $5 and $6"),
        (r"\$x\$", "$x$"),
        (r"$\frac{1$", r"\frac{1"),
    ],
)
def test_plain_text_keeps_the_meaning(prose, plain):
    assert maths.plain(prose) == plain


def test_a_long_formula_can_break_only_outside_brackets():
    assert maths.mathml(r"f(a + b) - c \le -2d").count("<math") == 3

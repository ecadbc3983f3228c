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
        (r"$\binom{n}{k} + \binom{n+1}{k}^2$", "(n choose k)+((n+1) choose k)²"),
        (r"$\tilde p \ne \bar p \not= \hat q$", "p̃ ≠ p̄ ≠ q̂"),
        (r"$\phantom{-}x$", "x"),
        ("$5% + x$", "5%+x"),
        (r"$\frac{a}{b}^2 + \left(\frac{a}{b}\right)^2$", "(a/b)²+(a/b)²"),
        (r"$\mathbb{E}[X] + E$", "𝔼[X]+E"),
        (r"$2\underbrace{a+b}_{c}$", "2(a+b)_c"),
        ("between $5 and $6", "between $5 and $6"),
        (r"\$x\$", "$x$"),
        (r"$\frac{1$", r"\frac{1"),
    ],
)
def test_plain_text_keeps_the_meaning(prose, plain):
    assert maths.plain(prose) == plain


def test_a_long_formula_can_break_only_outside_brackets():
    assert maths.mathml(r"f(a + b) - c \le -2d").count("<math") == 3


def test_a_percent_sign_hides_nothing_on_the_page():
    assert ">x<" in maths.mathml("5% + x")


def test_a_proof_becomes_paragraphs_with_their_depth():
    proof = "\\begin{proof}\nLet\n\\[\nh = x. \\tag{a}\n\\]\n\n\\textbf{1.2.} At $x = 0$:\n$h = 0$.\n\\end{proof}"
    assert list(maths.paragraphs(proof)) == [
        (0, r"Let $$h = x. \qquad (\mathrm{a})$$"),
        (1, "1.2. At $x = 0$: $h = 0$."),
    ]

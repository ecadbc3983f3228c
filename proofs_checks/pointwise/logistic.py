"""Lemmas 4.2 and 4.4, which compare logistic loss with squared and absolute loss, and their best constants."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from proofs_checks.pointwise.evidence import best_constant
from verify import Claim, Plot, Series

LOSS = "(softplus(logit(p)) - log(2) - y*logit(p))"
"""ℓ(y, f′(p)) for the sigmoid, whose potential is g(t) = ln(1 + eᵗ) − ln 2."""
CROSS_ENTROPY = "(-y*log(p) - (1 - y)*log(1 - p))"
SOFT_LABEL = {"y": "[0,1]", "p": "(0,1)"}
BINARY_LABEL = {"y": "{0,1}", "p": "(0,1)"}


def _curves(title: str, x_label: str, curves: dict[str, Callable[[float], float]]) -> list[Plot]:
    """The first curve is the divergence, and the others are its bounds."""
    xs = tuple((k + 0.5) / 50 for k in range(50))
    series = [
        Series(label, xs, tuple(round(curve(x), 5) for x in xs), "bound" if place else "line")
        for place, (label, curve) in enumerate(curves.items())
    ]
    return [Plot(title=title, x_label=x_label, y_label="loss", series=tuple(series))]


def _kl_plot(p: float = 1 / 3) -> list[Plot]:
    curves: dict[str, Callable[[float], float]] = {
        "KL(y ‖ p)": lambda y: y * math.log(y / p) + (1 - y) * math.log((1 - y) / (1 - p)),
        "lower bound": lambda y: (y - p) ** 2 / 2,
        "upper bound": lambda y: 2 * (y - p) ** 2 / min(p, 1 - p),
    }
    return _curves("Lemma 4.2 at p = 1/3", "label y", curves)


def _cross_entropy_plot() -> list[Plot]:
    curves: dict[str, Callable[[float], float]] = {
        "cross-entropy": lambda p: -math.log(p),
        "lower bound": lambda p: 1 - p,
        "upper bound": lambda p: -2 * (1 - p) * math.log(p * (1 - p)),
    }
    return _curves("Lemma 4.4 at y = 1", "prediction p", curves)


def _lemmas() -> list[Claim]:
    lemma_4_2 = partial(Claim.inequality, place="Lemma 4.2", on=SOFT_LABEL)
    lemma_4_4 = partial(Claim.inequality, place="Lemma 4.4", on=BINARY_LABEL, rests_on=["step-s16"])
    return [
        lemma_4_2(
            id="lemma-4.2/divergence",
            title="The sigmoid's Bregman divergence is KL",
            statement="entropy(p) - entropy(y) - (y - p)*logit(p) == kl(y, p)",
        ),
        lemma_4_2(
            id="lemma-4.2/lower",
            title=r"KL from below, with the printed constant $1/2$ (the best is $2$)",
            statement="kl(y, p) >= (y - p)^2/2",
        ),
        lemma_4_2(
            id="lemma-4.2/upper",
            title=r"KL from above, with the printed constant $2$ (the best is $2\ln 2$)",
            statement="kl(y, p) <= 2*(y - p)^2/min(p, 1 - p)",
            plots=_kl_plot,
        ),
        lemma_4_4(
            id="lemma-4.4/lower",
            title="Cross-entropy from below, with the printed constant $1$ (the best)",
            statement=f"{CROSS_ENTROPY} >= abs(y - p)",
        ),
        lemma_4_4(
            id="lemma-4.4/upper",
            title=r"Cross-entropy from above, with the printed constant $2$ (the best is $1.1045$)",
            statement=f"{CROSS_ENTROPY} <= 2*abs(y - p)*log(1/(p*(1 - p)))",
            plots=_cross_entropy_plot,
        ),
    ]


def _best_constants() -> list[Claim]:
    inside, one_label = {"y": "(0,1)", "p": "(0,1)"}, {"p": "(0,1)"}
    return [
        Claim(
            id="sharper/lemma-4.2/lower",
            title="The best constant in Lemma 4.2, from below",
            statement=r"The largest $c$ with $\mathrm{KL}(y\|p) \ge c\,(y-p)^2$ is $2$.",
            check=partial(
                best_constant, inf="kl(y, p)/(y - p)^2", on=inside, stated="{C} == 2", printed=Fraction(1, 2)
            ),
        ),
        Claim(
            id="sharper/lemma-4.2/upper",
            title="The best constant in Lemma 4.2, from above",
            statement=r"The least $C$ with $\mathrm{KL}(y\|p) \le C\,(y-p)^2/\min(p, 1-p)$ is $2\ln 2$.",
            check=partial(
                best_constant,
                sup="kl(y, p)*min(p, 1 - p)/(y - p)^2",
                on=inside,
                stated="{C} == 2*log(2)",
                printed=Fraction(2),
            ),
        ),
        Claim(
            id="sharper/lemma-4.4/lower",
            title="The best constant in Lemma 4.4 at y = 1, from below",
            statement=r"The largest $c$ with $-\ln p \ge c\,(1-p)$ is $1$.",
            check=partial(best_constant, inf="-log(p)/(1 - p)", on=one_label, stated="{C} == 1", printed=Fraction(1)),
        ),
        Claim(
            id="sharper/lemma-4.4/upper",
            title="The best constant in Lemma 4.4 at y = 1, from above",
            statement=r"The least $C$ with $-\ln p \le C\,(1-p)\ln\frac{1}{p(1-p)}$ is $1.104490523296883\ldots$",
            check=partial(
                best_constant,
                sup="-log(p)/((1 - p)*log(1/(p*(1 - p))))",
                on=one_label,
                stated="1.104490523296883 < {C} < 1.104490523296884",
                printed=Fraction(2),
            ),
        ),
    ]


def _other_forms() -> list[Claim]:
    return [
        Claim.inequality(
            id="sharper/lemma-4.2/chi-squared",
            title="KL is at most the χ² distance",
            statement="kl(y, p) <= (y - p)^2/(p*(1 - p))",
            on=SOFT_LABEL,
        ),
        Claim.inequality(
            id="sharper/lemma-4.2/score",
            title="The upper bound of Lemma 4.2 in terms of the score",
            statement="log(4)/min(sigmoid(t), 1 - sigmoid(t)) <= 4*log(2)*exp(abs(t))",
            rests_on=["sharper/lemma-4.2/upper"],
        ),
        Claim.inequality(
            id="sharper/lemma-4.4/score",
            title="The upper bound of Lemma 4.4 in terms of the score",
            statement="softplus(t) - y*t <= abs(y - sigmoid(t))*(log(4) + abs(t))",
            on={"y": "{0,1}", "t": "R"},
        ),
    ]


def claims() -> list[Claim]:
    return [*_lemmas(), *_best_constants(), *_other_forms()]

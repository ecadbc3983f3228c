"""The steps of the paper's proofs one by one. Those about a general Fenchel pair are with the activations."""

from typing import Any

from proofs_checks.pointwise.logistic import CROSS_ENTROPY, LOSS, SOFT_LABEL
from verify import Claim


def _step(name: str, used_in: str, title: str, statement: str, on: str = "", *given: str, **declared: Any) -> Claim:
    return Claim.inequality(
        id=f"step-s{name}",
        place=f"Step S{name.partition('/')[0]}, in {used_in}",
        title=title,
        statement=statement,
        on=[on] if on else [],
        given=given,
        **declared,
    )


def _main_theorem() -> list[Claim]:
    return [
        _step("4", "Lemma 3.3", "The square of a sum", "2*a^2 + 2*b^2 - (a + b)^2 == (a - b)^2"),
        _step(
            "5",
            "Theorem 3.1",
            "The bound at the slope $a = s/K$",
            "2*(1 + 1/(s/K))*(s^2 + (s/K)^2*K^2) == 4*(K*s + s^2)",
            "s, K > 0",
        ),
        _step(
            "6",
            "Theorem 3.1",
            r"The bound at the slope $a = \varepsilon$",
            "2*(1 + 1/eps)*eps^2*(1 + K^2) + 2*(1 + eps)*eps == 2*eps*(1 + eps)*(2 + K^2)",
            "eps, K > 0",
        ),
        _step(
            "7",
            "Theorem 3.1",
            "The tilted activation's link is bounded",
            "abs(t) <= 1/a",
            "a > 0, t in R",
            "0 <= clip(u(t), 0, 1) + a*t <= 1",
            functions="u",
        ),
        _step(
            "8",
            "the regret certificate",
            "Changing the label in a difference of losses",
            "loss(y, s) - loss(y, t) == loss(p, s) - loss(p, t) + (p - y)*(s - t)",
            functions="g",
            let="loss(y, z) = g(z) - y*z",
        ),
    ]


def _algorithm() -> list[Claim]:
    return [
        _step(
            "10/clip", "Algorithm 1", "Clipping never hurts", "(y - clip(q, 0, 1))^2 <= (y - q)^2", "y in [0,1], q in R"
        ),
        _step(
            "10/gain",
            "Algorithm 1",
            r"The gain of a step $d = \eta\,w\cdot x$",
            "(y - p)^2 - (y - clip(p + d, 0, 1))^2 >= 2*d*(y - p) - d^2",
            "y, p in [0,1], d in R",
        ),
        _step(
            "11",
            "Theorem C.3",
            r"The gain at $\eta = \varepsilon_3/(4K^2)$",
            "(eps3/(4*K^2))*eps3/2 - (eps3/(4*K^2))^2*K^2 == eps3^2/(16*K^2)",
            "eps3, K > 0",
        ),
        _step(
            "12/rounding",
            "Theorem C.3",
            "What rounding $p$ to $q$ costs in squared error",
            "(y - q)^2 - (y - p)^2 <= 2*abs(p - q)",
            "y, p, q in [0,1]",
        ),
        _step(
            "12/recalibration",
            "Theorem C.3",
            "Replacing $q$ by its bucket's mean gains the square of the calibration error",
            "E[(y - q)^2] - E[(y - E[y | q])^2] >= E[abs(E[y | q] - q)]^2",
            random="y, q in [0,1]",
        ),
        _step(
            "12/multiaccuracy",
            "Theorem C.3",
            r"What a change $d$ of at most $\delta/2$ costs in multiaccuracy, for $t = v\cdot x$, $s = \sqrt\lambda$",
            "E[t*d] <= s*delta/2",
            "s, delta > 0",
            "abs(d) <= delta/2",
            "E[t^2] <= s^2",
            random="t, d in R",
            outline="t*d <= delta/2*(t^2/s + s)/2",
        ),
        _step(
            "14",
            "Theorem C.3",
            "Regrouping at the upper truncation",
            "r1*(u1 - u) - r*u1 == (1 - r1)*(u - u1) + (1 - r)*u1 - u",
        ),
        _step(
            "15",
            "Theorem C.3",
            "Squared error under Bernoulli labels",
            "y*(1 - p)^2 + (1 - y)*p^2 == (y - p)^2 + y*(1 - y)",
        ),
    ]


def _logistic_regression() -> list[Claim]:
    both, improved = "Theorems 4.1 and 4.3", "the improved Theorems 4.1 and 4.3"
    return [
        Claim.inequality(
            id="step-s16",
            place=f"Step S16, in {both}",
            title="The sigmoid's matching loss is cross-entropy",
            statement=f"{LOSS} == {CROSS_ENTROPY} - log(2)",
            on=SOFT_LABEL,
        ),
        _step(
            "17",
            both,
            "The lemmas' weights in terms of the score",
            "2/min(sigmoid(t), 1 - sigmoid(t)) <= 4*exp(abs(t)) "
            "and -log(sigmoid(t)*(1 - sigmoid(t))) <= log(4) + abs(t)",
        ),
        _step(
            "18",
            "Theorem 4.1",
            "The exponent of the Gaussian tail, beyond the radius $r$",
            "u - (u + r)^2/B^2 <= u - u^2/B^2 - r^2/B^2",
            "u, r >= 0, B > 0",
        ),
        _step(
            "19/small",
            "Lemma 4.4",
            r"The case $p \le 1/2$",
            "p <= -log(1 - p) <= p/(1 - p) <= 2*p and -log(p*(1 - p)) >= log(4)",
            "p in (0,1/2]",
        ),
        _step("19/large", "Lemma 4.4", r"The case $p \ge 1/2$", "-log(1 - p) <= -2*p*log(p*(1 - p))", "p in [1/2,1)"),
        _step(
            "20",
            improved,
            "Truncating a weight",
            "h(s)*z <= h(r)*z + max(h(s) - h(r), 0)",
            "z in [0,1], s, r in R",
            functions="h",
        ),
        _step(
            "21/integral",
            "Theorem 4.3",
            "The integral of the exponential tail",
            "integral(exp(-s/B), s, r, oo) == B*exp(-r/B)",
            "r >= 0, B > 0",
        ),
        _step(
            "21/sum",
            "Theorem 4.3",
            "With the term at the radius $r$",
            "r*exp(-r/B) + integral(exp(-s/B), s, r, oo) == (r + B)*exp(-r/B)",
            "r >= 0, B > 0",
        ),
        _step(
            "22",
            "Theorem 4.3",
            r"The bound at $r = B\ln(1/\mathrm{opt})$",
            "2*({r} + B)*exp(-{r}/B) + 2*{r}*opt == 2*B*opt*(1 + 2*log(1/opt))".format(r="(B*log(1/opt))"),
            "B > 0, opt in (0,1)",
        ),
    ]


def claims() -> list[Claim]:
    return [*_main_theorem(), *_algorithm(), *_logistic_regression()]

"""Hoeffding's inequality as a suite: the lemmas of concentration.toml, and the theorem held against exact tails."""

import math
import random
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

from verify import Bracket, Claim, Control, Plot, Run, Series, Suite, Verdict, prove

Exponent = Callable[[int, Fraction], Fraction]
"""For n draws and a deviation ε, the x in a tail bound exp(−x)."""


def hoeffding(n: int, epsilon: Fraction) -> Fraction:
    return 2 * n * epsilon**2


BROKEN: dict[str, Exponent] = {
    "4nε² in place of 2nε²": lambda n, epsilon: 4 * n * epsilon**2,
    "ε in place of ε²": lambda n, epsilon: 2 * n * epsilon,
}


def tail(n: int, p: Fraction, epsilon: Fraction) -> Fraction:
    """The exact probability that the mean of n coins of bias p is at least p + ε."""
    heads = range(math.ceil(n * (p + epsilon)), n + 1)
    return sum((math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in heads), Fraction(0))


def run(n: int, p: Fraction, epsilon: Fraction, exponent: Exponent) -> Run:
    measured, x = tail(n, p, epsilon), exponent(n, epsilon)
    bound = math.exp(-x)
    return Run(
        name=f"n = {n}, p = {p}, ε = {epsilon}",
        measured=Bracket.between(measured, measured),
        bound=Bracket.between(bound, bound, basis="floating-point"),
        margin=bound - float(measured),
        # The prover compares the two numbers, so that rounding cannot decide a run.
        holds={"proved": True, "refuted": False}.get(prove(f"{measured} <= exp(-{x})").status),
    )


def check_tails(seed: int) -> Verdict:
    draw = random.Random(seed)
    coins = [(100, Fraction(1, 2), Fraction(1, 5))]
    coins += [
        (draw.randint(10, 100), Fraction(draw.randint(1, 7), 10), Fraction(draw.randint(1, 5), 20)) for _ in range(7)
    ]
    runs = tuple(run(*coin, hoeffding) for coin in coins)
    controls = tuple(
        Control(name, caught=any(run(*coin, exponent).holds is False for coin in coins))
        for name, exponent in BROKEN.items()
    )
    outcomes = [each.holds for each in runs]
    return Verdict(
        status="refuted" if False in outcomes else "undecided" if None in outcomes else "tested",
        summary=f"The bound holds for {outcomes.count(True)} of {len(runs)} exact binomial tails.",
        trials=len(runs),
        runs=runs,
        controls=controls,
        plots=(plot(100),),
    )


def plot(n: int) -> Plot:
    deviations = [Fraction(k, 100) for k in range(1, 31)]
    x = tuple(map(float, deviations))
    exact = Series("exact tail", x, tuple(float(tail(n, Fraction(1, 2), each)) for each in deviations))
    bound = Series("Hoeffding's bound", x, tuple(math.exp(-hoeffding(n, each)) for each in deviations), "bound")
    return Plot(title=f"{n} fair coins", x_label="ε", y_label="probability", series=(exact, bound), log_y=True)


theorem = Claim(
    id="hoeffding/theorem",
    title="Hoeffding's inequality",
    statement=r"For independent $X_1, \dots, X_n \in [0,1]$ with mean $p$,"
    r"$$P\left(\frac{1}{n} \sum_i X_i \ge p + \varepsilon\right) \le e^{-2n\varepsilon^2}.$$",
    check=check_tails,
    expected="tested",
    given=["Markov's inequality."],
    rests_on=["hoeffding/convexity", "hoeffding/lemma", "hoeffding/exponent"],
)
lemmas = Suite.load(Path(__file__).with_suffix(".toml"))
suite = Suite(title="Hoeffding's inequality", claims=[theorem, *lemmas.claims], main=[theorem.id])

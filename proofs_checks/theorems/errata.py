"""Four statements as they are printed, each with an instance on which it fails in exact arithmetic."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any

import msgspec

import verify
from proofs_checks.theorems import schedules
from proofs_checks.theorems.judge import counterexample, exact
from proofs_checks.theorems.links import exact_regret
from proofs_checks.theorems.scenarios import Scenario
from verify import Claim, Finding, Verdict
from verify.learning import Distribution, NumericPair, calibrated_multiaccuracy, exactly

HALF = Fraction(1, 2)


def _definition_1_10(seed: int) -> Verdict:
    square = Distribution.exact(list(product((-1, 1), repeat=2)), [HALF] * 4)
    p, pair = (1 + square.x[:, 0] * square.x[:, 1]) / 2, NumericPair.exact_through([(0, HALF)], (1, 1))
    bias, accuracy = abs(square.mean(square.y - p)), abs(square.correlation(p)).sum()
    excess = exact_regret(square, p, pair, exactly([0, 0]))
    return counterexample(
        excess,
        abs(pair.link(p)).max() * bias + accuracy,
        f"With x uniform on {{±1}}², y = 1/2 and p = (1 + x₁x₂)/2, the printed calibration error is {bias} and the "
        f"multiaccuracy error is {accuracy}. Yet for g′(t) = 1/2 + t, p has regret {excess} against w = 0.",
        values={
            "regret": exact(excess),
            "CE, with the bars inside": exact(square.calibration_error(p)),
            "err₂(p)": exact(square.squared_error(p)),
            "err₂ of w = 0": exact(square.squared_error(pair.activation(exactly([0])))),
        },
    )


def _lemma_3_3(seed: int) -> Verdict:
    point, p, t = Distribution.exact([0], [HALF]), exactly([1]), exactly([0])
    g, phi = (NumericPair.exact_through([(0, HALF)], (slope, slope)) for slope in (1, HALF))
    # With x = 0 every w has the score 0, so w = 0 attains both minima.
    epsilon = exact_regret(point, p, replace(phi, link=g.link), t)
    opt, distance = point.squared_error(g.activation(t)), point.mean((g.activation(t) - phi.activation(t)) ** 2)
    error, bound = point.squared_error(p), 2 * phi.beta / phi.alpha * (opt + distance) + 2 * phi.beta * epsilon
    return counterexample(
        error,
        bound,
        f"For g′(t) = 1/2 + t and φ′(t) = 1/2 + t/2, the printed premise holds with ε = {epsilon}, so the bound is "
        f"{bound}; but err₂(p) = {error}.",
        witness={"x": str(point.x[0, 0]), "y": str(point.y[0]), "p": str(p[0]), "epsilon": str(epsilon)},
        values={"err₂(p)": exact(error), "bound": exact(bound)},
    )


def _at_the_origin(name: str, y: Fraction, knots: list[tuple[Any, Any]], epsilon: Fraction, R: int) -> Scenario:
    pair = NumericPair.through(knots, name=name)
    return Scenario(name, Distribution([0], [float(y)]), pair, float(epsilon), link_bound=R)


def _stays_at_zero(scenario: Scenario, y: Fraction, schedule_name: str, seed: int) -> Verdict:
    """Algorithm 1 at x = 0, where v = 0 always: it returns p = 0 unless its calibration estimate is far from y."""
    schedule = schedules.SCHEDULES[schedule_name](scenario)
    assert scenario.pair.exact and schedule.outer_batch
    p = exactly(calibrated_multiaccuracy(scenario.distribution, schedule, seed)[0])
    excess = exact_regret(Distribution.exact([0], [y]), p, scenario.pair.exact(), exactly([0]))
    epsilon = Fraction(str(scenario.epsilon))
    verdict = counterexample(
        excess,
        epsilon,
        f"With x = 0 and y = {y}, Algorithm 1 returns p = {p[0]}. For the activation {scenario.name}, its regret is "
        f"{float(excess):.4g}, above ε = {epsilon}.",
        witness={"x": "0", "y": str(y), "p": str(p[0]), "epsilon": str(epsilon)},
        values={"regret": exact(excess)},
    )
    # The theorem may fail one time in three, so one run is not enough. Chebyshev's inequality covers every C.
    room = max(Fraction(schedule.calibration).limit_denominator(10**9) - y, Fraction(1, 10**30))
    chance = y * (1 - y) / (schedule.outer_batch // schedules.C * room**2)
    rarely = verify.prove(f"({chance})/C < 2/3", on={"C": "[1,oo)"})
    if rarely.status != "proved":
        return Verdict(status="undecided", summary="The run fails, but it is not shown to fail often enough.")
    note = f"For every C ≥ 1, the chance of any other output is at most {float(chance):.2g}, by Chebyshev's inequality."
    return msgspec.structs.replace(verdict, notes=(note,), certificates=verdict.certificates + rarely.certificates)


def _theorem_3_2(seed: int) -> Verdict:
    y, R, foot = Fraction(1, 25), 10, Fraction(1, 100)
    knots = [(-R, 0), (0, foot), (1 - foot, 1)]
    name = f"through (−{R}, 0), (0, {foot}) and ({1 - foot}, 1), which has L = 1 and R = {R}"
    return _stays_at_zero(_at_the_origin(name, y, knots, Fraction(1, 10), R), y, "printed", seed)


def steep_link() -> tuple[Scenario, Fraction]:
    """A (1,1)-bounded link, and a label under even the rescaled test, ε₁ = (ε/3)²."""
    epsilon = Fraction(3, 10)
    y = (epsilon / 3) ** 2 / 4
    M = math.ceil(10 * epsilon / y)
    knots = [(-M, 0), (0, Fraction(1, M**2)), (1 - Fraction(1, M**2), 1)]
    name = f"through (−M, 0), (0, 1/M²) and (1 − 1/M², 1), with M = {M}"
    # The repaired test is ε/(2R), and this R makes it ε₁/2.
    return _at_the_origin(name, y, knots, epsilon, int(9 / epsilon)), y


def _theorem_c_3(seed: int) -> Verdict:
    verdict = _stays_at_zero(*steep_link(), "repaired", seed)
    notes = (
        "The link is (1,1)-bounded for every M ≥ 1. In Definition C.1, take [r₀, r₁] = [0, 1] for ε ≤ 1/M, [1/M², 1] "
        "for ε up to 1, and r₀ = r₁ = 1/M² beyond.",
        "The run does not depend on M, and its regret yM − 1/(2M) grows without bound.",
    )
    return msgspec.structs.replace(verdict, notes=verdict.notes + notes)


def claims() -> list[Claim]:
    regret = r"$$L_g(f' \circ p) \le \min_{\|w\| \le B} L_g(w) + \varepsilon.$$"
    return [
        Claim(
            id="def-1.10/printed",
            place="Definition 1.10",
            title="The absolute value in calibration",
            statement=r"Call $p$ calibrated if $|E_p E_{y \mid p}[y - p]| \le \varepsilon$. The proofs need a "
            r"predictor that is calibrated and multiaccurate with $\varepsilon = 0$ to have no regret against any $w$.",
            check=_definition_1_10,
            expected="refuted",
            finding=Finding(
                kind="typo",
                reading=r"The bars stand outside both expectations, so the condition is only $|E(y - p)| \le "
                r"\varepsilon$. Algorithm 1's own estimate has them in the right place.",
                repair=r"Move the bars inside: $E_p |E_{y \mid p}[y - p]| \le \varepsilon$. The proofs also use "
                r"$\|E[x(y - p)]\|_2$, which the coordinatewise condition bounds only up to $\sqrt{d}$.",
                repaired_by="def-1.10/repaired",
            ),
        ),
        Claim(
            id="lemma-3.3/printed",
            place="Lemma 3.3",
            title="The link in the premise",
            statement=r"If $L_\phi(f' \circ p) \le \min_{\|w\| \le B} L_\phi(w) + \varepsilon$, then "
            r"$$\mathrm{err}_2(p) \le \frac{2\beta}{\alpha} \left(\mathrm{opt} + E(g'(w^* \cdot x) - \phi'(w^* \cdot "
            r"x))^2\right) + 2\beta\varepsilon.$$",
            check=_lemma_3_3,
            expected="refuted",
            finding=Finding(
                kind="typo",
                reading=r"$f'$ is the link of $g'$, as the lemma's first sentence has it.",
                repair=r"Write $\psi'$, the inverse of $\phi'$, for $f'$. The proof uses that already.",
                repaired_by="lemma-3.3/repaired",
            ),
        ),
        Claim(
            id="thm-3.2/printed",
            place="Theorem 3.2",
            title="The rescaling that Algorithm 1's box omits",
            statement=r"With probability $2/3$, for every pair with $g'$ $L$-Lipschitz and $|f'| \le R$, the output of "
            f"Algorithm 1 as printed has {regret}",
            check=_theorem_3_2,
            expected="refuted",
            finding=Finding(
                kind="false statement",
                reading=r"The box ends when its estimate of the calibration error is at most $\varepsilon/2$, and that "
                r"error enters the regret multiplied by $R$. The output can also be $0$, outside the promised $(0,1)$.",
                guessed="The bars in that estimate, and how far the root in the inner test extends. The counterexample "
                "depends on neither.",
                repair=r"Rescale the tests as Appendix C does, for instance to $\|v\| \le \varepsilon/(4B)$ and "
                r"$\mathrm{CE} \le \varepsilon/(2R)$. Theorem 3.1 needs no other change.",
                repaired_by="thm-3.2/repaired",
            ),
        ),
        Claim(
            id="thm-c.3/printed",
            place="Theorem C.3",
            title="The clipping that the proof needs",
            statement=r"For every pair whose link is $(R, \gamma)$-bounded, the output of Algorithm 1, run with "
            rf"$\varepsilon_1 = (\varepsilon/3)^{{1 + \gamma}}/R$, has {regret}",
            check=_theorem_c_3,
            expected="refuted",
            finding=Finding(
                kind="gap",
                reading=r"The theorem asks only for some algorithm, and its proof offers Algorithm 1. The proof bounds "
                r"the regret of the link truncated to $[r_0, r_1]$, and the theorem states it for $f'$ itself.",
                guessed=r"The minus sign in Definition C.1's $\max(-u(r_0), u(r_1))$.",
                repair=r"Clip the output to $[\kappa, 1 - \kappa]$, with $\kappa$ of the order of $\varepsilon_1$.",
                repaired_by="thm-c.3/repaired",
            ),
        ),
    ]

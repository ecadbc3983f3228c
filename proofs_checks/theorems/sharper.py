"""What the paper does not state: its constants made explicit, two sharper bounds, and instances that attain them."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import verify
from proofs_checks.theorems import formulas, scenarios
from proofs_checks.theorems.attempts import attempt, controls
from proofs_checks.theorems.judge import as_control, compare, enclose, exact, floats, weigh
from proofs_checks.theorems.links import exact_regret
from verify import Claim, Control, Run, Verdict
from verify.learning import Array, Distribution, NumericPair, exactly, optimum

_I = "B*sqrt(pi)/2*exp(B^2/4)*(1 + erf(B/2))"


def _squared_error(seed: int) -> Verdict:
    runs: list[Run] = []
    broken: list[Control] = []
    for scenario in (scenarios.plateau(seed, 0.02, side=16), replace(scenarios.flipped(seed, 16), norm_bound=1)):
        d, B = scenario.distribution, scenario.norm_bound
        opt, variance = optimum(d, B).value, d.squared_error(d.mean(d.y))
        bound = partial(formulas.squared_error_certificate, K=scenario.score_bound, B=B)
        for each in (attempt(scenario, "omnipredictor", seed), *controls(scenario, seed, ("no-calibration",))):
            calibration = d.mean((d.recalibrated(each.p) - each.p) ** 2)
            limit = enclose(partial(bound, calibration=calibration, accuracy=d.multiaccuracy(each.p)), opt)
            error = floats(d.squared_error(each.p))
            runs.append(compare(f"{scenario.name}: {each.name}", error, limit, opt, float(limit.hi) >= variance))
        if not broken:
            for each in controls(scenario, seed, ("no-calibration", "no-multiaccuracy")):
                perfect = enclose(partial(bound, calibration=0, accuracy=0), opt)
                name = f"{each.name}, taken to have CE = MA = 0"
                broken.append(as_control(compare(name, floats(d.squared_error(each.p)), perfect)))
    return weigh(runs, broken)


def _exists(conditions: dict[str, bool], comparison: str, summary: str, **evidence: Any) -> Verdict:
    """An instance has a property, if it meets these exact conditions and the comparison of its numbers is proved."""
    verdict = verify.prove(comparison)
    if failed := [name for name, holds in (conditions | {comparison: verdict.status == "proved"}).items() if not holds]:
        return Verdict(status="undecided", summary="The instance does not show it.", open_goals=tuple(failed))
    proof = (*(f"In exact arithmetic, {name}." for name in conditions), f"The kernel checks that {comparison}.")
    return Verdict(status="proved", summary=summary, proof=proof, certificates=verdict.certificates, **evidence)


def _atoms(distribution: Distribution, p: Array) -> tuple[str, ...]:
    columns = zip(distribution.x[:, 0], distribution.y, p, distribution.mass, strict=True)
    return tuple(f"Atom: x = {x}, y = {y}, p = {value}, mass {mass}." for x, y, value, mass in columns)


def _near_tight_squared_error(seed: int) -> Verdict:
    q, quarter = Fraction(1, 10**5), Fraction(1, 4)
    c = q / (16 * (1 - q))
    d = Distribution.exact([-1, 1, "3/2", 2], [quarter + c, quarter - c, quarter, "3/4"], [1 - q, 1 - q, q, q])
    p, link = exactly([quarter, quarter, "1/2", "1/2"]), NumericPair.exact_through([("3/2", quarter), (2, "3/4")])
    error, rival, lam = d.squared_error(p), d.squared_error(link.activation(d.x[:, 0])), d.mean(d.x[:, 0] ** 2)
    conditions = {
        "CE = MA = 0": d.calibration_error(p) == 0 and not d.correlation(p).any(),
        "the comparator, clip(x − 5/4, 1/4, 3/4), is 1-Lipschitz and λ = E x²": link.beta <= 1 <= lam,
    }
    ratio = float(error) / (float(rival) + math.sqrt(lam * rival))
    return _exists(
        conditions,
        f"{error} >= 9999/10000*({rival} + sqrt(({lam})*({rival})))",
        f"On four atoms, the error is {ratio:.5f} of the bound, and {float(error / rival):,.0f} times opt or more.",
        values={"err₂(p)": exact(error), "opt, at most": exact(rival)},
        notes=_atoms(d, p),
    )


def _tight_minimiser(seed: int) -> Verdict:
    pair = NumericPair.exact_through([(0, "1/2")], ("1/4", 1))
    d, fitted, best = Distribution.exact([1, -2], ["13/20", "13/40"]), exactly(["1/4"]), exactly(["19/100"])
    p = pair.activation(d.x @ fitted)
    error, rival = d.squared_error(p), d.squared_error(pair.activation(d.x @ best))
    ratio = (pair.alpha + pair.beta) ** 2 / (4 * pair.alpha * pair.beta)
    return _exists(
        {f"w = {fitted[0]} is stationary, and so minimises the convex matching loss": not d.correlation(p).any()},
        f"{error} >= ({ratio})*({rival})",
        f"For g′(t) = 1/2 + max(t, t/4), the minimiser has error {error}, and w = {best[0]} has {rival}.",
        values={"their ratio": exact(error / rival), "(α + β)²/(4αβ)": exact(ratio)},
        notes=_atoms(d, p),
    )


def _tight_2_1(seed: int) -> Verdict:
    pair = NumericPair.exact_through([(1, "1/4")], ("1/4", 1))
    d, p, w = Distribution.exact([0], ["1/4"]), exactly(["3/4"]), exactly([0])
    error, opt = d.squared_error(p), d.squared_error(pair.activation(d.x @ w))
    return _exists(
        {"p has no regret, since x = 0 gives every w the same score": exact_regret(d, p, pair, w) <= 0},
        f"{error} >= ({pair.beta / pair.alpha})*({opt})",
        f"With g′(0) = 0, and slope 1/4 up to t = 1 and 1 beyond, p has error {error} and opt is {opt}.",
        values={"their ratio": exact(error / opt), "β/α": exact(pair.beta / pair.alpha)},
        notes=_atoms(d, p),
    )


def claims() -> list[Claim]:
    return [
        Claim.inequality(
            id="sharper/thm-3.1-constant",
            place="Theorem 3.1",
            title=r"Its constant, from Lemma 3.3 with $a = s/K$ and $\mathrm{opt} = cs^2$",
            statement="2*(1 + K/s)*(c*s^2 + s^2) + 2*(1 + s/K)*epsilon <= (1 + s/K)*(4*K*s + 2*epsilon)",
            on={"s": "(0,oo)", "K": "[1,oo)", "c": "[0,1]", "epsilon": "[0,oo)"},
        ),
        Claim.inequality(
            id="sharper/thm-4.1-constant",
            place="Theorem 4.1",
            title="Its proof gives $C = 16.97$",
            statement=f"8*(2 + {_I}) <= 16.97*exp(B^2)",
            on={"B": "[0,oo)"},
            rests_on="thm-4.1",
        ),
        Claim.inequality(
            id="sharper/thm-4.1-best-constant",
            place="Theorem 4.1",
            title="The sharp constants of Lemma 4.2 give $C = 1.73$",
            statement=f"log(4)*(1 + {_I}) <= 1.73*exp(B^2)",
            on={"B": "[0,oo)"},
            rests_on="sharper/thm-4.1",
        ),
        Claim.inequality(
            id="sharper/thm-4.3-constant",
            place="Theorem 4.3",
            title=r"Its proof gives $C = 4 + 2/\ln 2 + 4/B$, for $v = \mathrm{opt}$",
            statement="2*log(4)*v + 2*B*v*(1 + 2*log(1/v)) <= (4 + 2/log(2) + 4/B)*B*v*log(1/v)",
            on={"B": "(0,oo)", "v": "(0,1/2]"},
        ),
        Claim(
            id="sharper/squared-error",
            place="Theorem 3.1",
            title="The constant 1, with no link at all",
            statement=r"For any predictor, with $K = B\sqrt{\lambda}$ and $\rho^2 = \mathrm{opt}(\mathrm{SIM}_B) + "
            r"E(E[y \mid p] - p)^2$, $$\mathrm{err}_2(p) \le \rho^2 + K\rho + B \cdot \mathrm{MA}.$$",
            check=_squared_error,
            expected="tested",
        ),
        Claim(
            id="sharper/squared-error-tight",
            place="Theorem 3.1",
            title=r"Calibrated multiaccuracy alone cannot beat $K\sqrt{\mathrm{opt}}$",
            statement=r"There is a predictor with $\mathrm{CE} = \mathrm{MA} = 0$ and $\mathrm{err}_2(p) \ge 0.9999 "
            r"(\mathrm{opt} + K\sqrt{\mathrm{opt}}) > 0$.",
            check=_near_tight_squared_error,
        ),
        Claim(
            id="sharper/thm-2.1-tight",
            place="Theorem 2.1",
            title="β/α is attained",
            statement=r"There is a predictor with no regret and $\mathrm{err}_2(p) \ge \frac{\beta}{\alpha} "
            r"\mathrm{opt} > 0$, for $\beta/\alpha = 4$.",
            check=_tight_2_1,
        ),
        Claim(
            id="sharper/minimiser-tight",
            place="Theorem 2.1",
            title="The exact minimiser attains (α + β)²/(4αβ)",
            statement=r"There is a distribution on which the minimiser of the matching loss has $\mathrm{err}_2 \ge "
            r"\frac{(\alpha + \beta)^2}{4\alpha\beta} \mathrm{opt} > 0$, for $\beta/\alpha = 4$.",
            check=_tight_minimiser,
        ),
    ]

"""What the paper does not state: its constants made explicit, and two sharper bounds."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from proofs_checks.theorems import formulas, scenarios
from proofs_checks.theorems.attempts import attempt, controls
from proofs_checks.theorems.judge import as_control, compare, enclose, floats, weigh
from verify import Claim, Control, Run, Verdict
from verify.learning import optimum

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
            rests_on="sharper/squared-error/proof",
            expected="tested",
        ),
    ]

"""Each error bound on a scenario: its hypotheses checked, opt bracketed, and the bound enclosed over that bracket."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from proofs_checks.theorems import formulas
from proofs_checks.theorems.judge import Target, enclose, floats
from proofs_checks.theorems.scenarios import Scenario, Unmet, link_values
from verify import Bracket
from verify.learning import Array, NumericPair, Optimum, concentration, link_loss, optimum, regret


def theorem_2_1(scenario: Scenario) -> Target:
    pair = _lipschitz(scenario)
    if not pair.alpha > 0:
        raise Unmet(f"{pair.name} is not bi-Lipschitz, as its smallest slope is 0")
    opt = optimum(scenario.distribution, scenario.norm_bound, pair).value
    bound = partial(formulas.theorem_2_1, alpha=pair.alpha, beta=pair.beta, epsilon=scenario.epsilon)
    return _target(scenario, enclose(bound, opt), opt, _regret(scenario, pair), values=_slopes(pair.alpha, pair.beta))


def theorem_b_1(scenario: Scenario) -> Target:
    """For the class H of generalised linear models."""
    pair, distribution = _lipschitz(scenario), scenario.distribution
    if not pair.link_alpha > 0:
        raise Unmet(f"the link of {pair.name} is not bi-Lipschitz")
    if not np.isfinite(link_values(pair, distribution.y)).all():
        raise Unmet(f"some labels are outside the range of {pair.name}")
    best = optimum(distribution, scenario.norm_bound, pair)
    bound = partial(formulas.theorem_2_1, alpha=pair.link_alpha, beta=pair.beta, epsilon=scenario.epsilon)
    rival = link_loss(distribution, best.predictions, pair)
    return _target(
        scenario,
        enclose(bound, best.value),
        best.value,
        lambda p: floats(link_loss(distribution, p, pair) - rival, math.inf),
        values=_slopes(pair.link_alpha, pair.beta),
    )


def lemma_3_3(scenario: Scenario) -> Target:
    """For φ′(t) = g′(t) + at, with the slope a of Theorem 3.1's proof."""
    pair, distribution, K = _lipschitz(scenario), scenario.distribution, scenario.score_bound
    opt = optimum(distribution, scenario.norm_bound, pair).value
    a = formulas.tilt(float(opt.hi), K=K, epsilon=scenario.epsilon)
    phi = pair.tilted(a)
    # The best w is not known exactly, but its scores must vary enough to explain the labels.
    explained = math.sqrt(distribution.squared_error(distribution.mean(distribution.y))) - math.sqrt(float(opt.hi))
    least, most = (a * explained / pair.beta) ** 2 if explained > 0 else 0, (a * K) ** 2
    bound = partial(formulas.lemma_3_3, alpha=phi.alpha, beta=phi.beta, epsilon=scenario.epsilon)
    ends = bound(float(opt.lo), distance=least), bound(float(opt.hi), distance=most)
    values = _slopes(phi.alpha, phi.beta) | {"E(g′ − φ′)²": floats(least, most)}
    return _target(scenario, floats(*ends), opt, _regret(scenario, phi), values=values, notes=(f"φ′ is {phi.name}.",))


def theorem_3_1(scenario: Scenario) -> Target:
    if scenario.norm_bound < 1:
        raise Unmet(f"B = {scenario.norm_bound:g} is below 1")
    best, K, epsilon = optimum(scenario.distribution, scenario.norm_bound), scenario.score_bound, scenario.epsilon
    phi = _fitted_link(scenario, best).tilted(formulas.tilt(float(best.value.hi), K=K, epsilon=epsilon))
    return _target(
        scenario,
        enclose(partial(formulas.theorem_3_1, K=K, epsilon=epsilon), best.value),
        best.value,
        _regret(scenario, phi),
        order=K * max(math.sqrt(float(best.value.lo)), epsilon),
    )


def theorem_4_1(scenario: Scenario, *, sharper: bool = False) -> Target:
    sigmoid, B = NumericPair.sigmoid(), scenario.norm_bound
    lam = _concentration(scenario, gamma=2, any_lambda=sharper)
    opt = optimum(scenario.distribution, B, sigmoid).value
    formula = formulas.sharper_4_1 if sharper else formulas.theorem_4_1
    bound = enclose(partial(formula, B=B, lam=lam, epsilon=scenario.epsilon), opt, lam * math.exp(-(B**2) / 4))
    order = formulas.inflated(float(opt.lo), B=B, lam=lam) * math.exp(min(B**2, 700))
    return _target(scenario, bound, opt, _regret(scenario, sigmoid), order=order, values={"λ": floats(lam)})


def theorem_4_3(scenario: Scenario, *, sharper: bool = False) -> Target:
    sigmoid, distribution, B = NumericPair.sigmoid(), scenario.distribution, scenario.norm_bound
    if (soft := distribution.y[~np.isin(distribution.y, (0, 1))]).size:
        raise Unmet(f"the label {soft[0]:.4g} is not 0 or 1")
    lam = _concentration(scenario, gamma=1, any_lambda=sharper)
    opt = optimum(distribution, B, sigmoid, error="absolute").value
    formula = formulas.sharper_4_3 if sharper else formulas.theorem_4_3
    peak = math.inf if sharper else lam * math.exp(min(formulas.LN4 / (2 * B) - 0.5, 1))
    least = float(opt.lo)
    return Target(
        scenario=scenario,
        measure=lambda p: floats(distribution.absolute_error(p)),
        bound=enclose(partial(formula, B=B, lam=lam, epsilon=scenario.epsilon), opt, peak),
        opt=opt,
        regret=_regret(scenario, sigmoid),
        order=least and -B * least * math.log(least),
        values={"λ": floats(lam)},
    )


def _target(
    scenario: Scenario, bound: Bracket, opt: Bracket, excess: Callable[[Array], Bracket], **rest: Any
) -> Target:
    def measure(p: Array) -> Bracket:
        return floats(scenario.distribution.squared_error(p))

    return Target(scenario=scenario, measure=measure, bound=bound, opt=opt, regret=excess, **rest)


def _regret(scenario: Scenario, pair: NumericPair) -> Callable[[Array], Bracket]:
    return lambda p: regret(scenario.distribution, p, pair, scenario.norm_bound)


def _slopes(alpha: float, beta: float) -> dict[str, Bracket]:
    return {"α": floats(alpha), "β": floats(beta)}


def _lipschitz(scenario: Scenario) -> NumericPair:
    if not math.isfinite(scenario.pair.beta):
        raise Unmet(f"{scenario.pair.name} is not Lipschitz")
    return scenario.pair


def _concentration(scenario: Scenario, *, gamma: int, any_lambda: bool) -> float:
    """A λ for which the marginal is (λ,γ)-concentrated. The paper asks for λ = 1."""
    lam = concentration(scenario.distribution, gamma)
    if float(lam.hi) <= (1e300 if any_lambda else 1):
        return float(lam.hi)
    known = "" if float(lam.lo) > 1 else "known to be "
    needs = f"it needs λ ≥ {float(lam.lo):.4g}" if not known else f"its λ is at most {float(lam.hi):.4g}"
    raise Unmet(f"the marginal is not {known}(1,{gamma})-concentrated, as {needs}")


def _fitted_link(scenario: Scenario, best: Optimum) -> NumericPair:
    scores, first = np.unique(scenario.distribution.x @ best.w, return_index=True)
    knots = np.column_stack([scores, np.maximum.accumulate(best.predictions[first])])
    return NumericPair.through(knots.tolist(), name="the best link")

"""Decide a claim in this process: refute it, prove it, or say what stayed open."""

from __future__ import annotations

import math

from verify.evidence import Verdict
from verify.formula.tree import deep_recursion
from verify.inequality import verdicts
from verify.inequality.budget import DEFAULT_STEPS, Exhausted, budget
from verify.inequality.kernel.check import violates
from verify.inequality.refute.descent import Hunt, Point
from verify.inequality.refute.simplest import simplest
from verify.inequality.search.engine import Search
from verify.inequality.search.sampling import ball_at
from verify.inequality.statement import Inequality, domain_of, goals_of
from verify.inequality.wellposed import find_member, require_defined

_ROUNDS = ((60, 0, 2500), (600, 8, 12_000), (2000, 24, None))
"""Samples, descents and steps of proof search. Most claims fall in the first round, one way or the other."""
_FIRST_STEPS = 300
_PROPERTY_TRIALS = 200


def decide(
    inequality: Inequality, *, steps: int = DEFAULT_STEPS, seconds: float | None = None, seed: int = 0
) -> Verdict:
    """Raises InputError if the domain is empty or the claim is undefined on it."""
    search, goals = Search(), list(goals_of(inequality))
    reason, witness, is_proved = "no tactic applies", None, False
    with deep_recursion():
        with budget(steps, seconds):
            try:
                member = find_member(domain_of(inequality), search, seed)
                for claim in goals:
                    require_defined(claim, search, seed)
                witness = _attack(inequality, search, seed)
                is_proved = witness is None and all(search.has_proved(claim) for claim in goals)
            except Exhausted as exhausted:
                reason = str(exhausted)
        if witness is not None:
            return refutation(inequality, witness)
        if is_proved and member is not None:
            return verdicts.proved(inequality, search.lemmas(goals))
        if is_proved:
            return verdicts.undecided(inequality, "no rational point was found that meets the conditions", [])
        return verdicts.undecided(inequality, reason, [search.open_goal(g) for g in goals if not search.has_proved(g)])


def _attack(inequality: Inequality, search: Search, seed: int) -> Point | None:
    """A witness, or None once every goal is proved or out of tactics."""
    hunts = {claim: Hunt(claim, seed) for claim in goals_of(inequality) if not search.prove(claim, _FIRST_STEPS)}
    for samples, descents, steps in _ROUNDS:
        for claim, hunt in hunts.items():
            if (witness := hunt.sample(samples)) is not None or (witness := hunt.descend(descents)) is not None:
                return witness
            if steps is None and claim.box:
                from verify.inequality.refute.property import run_property  # Hypothesis is slow to import

                if witness := run_property(claim, domain_of(inequality).condition, _PROPERTY_TRIALS, seed).witness:
                    return witness
        hunts = {claim: hunt for claim, hunt in hunts.items() if not search.prove(claim, steps)}
    return None


def refutation(inequality: Inequality, witness: Point) -> Verdict:
    """The verdict for the simplest witness that can be reached from this one."""
    box, goals = domain_of(inequality).box, goals_of(inequality)
    point = {name: witness.get(name, box[name].middle) for name in inequality.variables}

    def is_witness(moved: Point) -> bool:
        inside = all(box[name].holds(x) for name, x in moved.items())
        return inside and any(not ball_at(claim.expr, moved) > 0 and violates(claim, moved) for claim in goals)

    return verdicts.refuted(inequality, simplest(point, is_witness))


def try_as_property(inequality: Inequality, trials: int, seed: int) -> Verdict:
    """Hypothesis alone, with no proof of the claim."""
    from verify.inequality.refute.property import run_property

    domain, search, outcomes = domain_of(inequality), Search(), []
    with deep_recursion():
        with budget(math.inf):
            find_member(domain, search, seed)
            for claim in goals_of(inequality):
                require_defined(claim, search, seed)
                outcomes.append(run_property(claim, domain.condition, trials, seed))
        if (witness := next((o.witness for o in outcomes if o.witness is not None), None)) is not None:
            return refutation(inequality, witness)
    if not (count := min(outcome.count for outcome in outcomes)):
        return verdicts.undecided(inequality, "no point that was drawn met the conditions", [])
    alarms = sum(outcome.false_alarms for outcome in outcomes)
    return Verdict(
        status="tested",
        summary=f"No violation in {count} Hypothesis trials, evaluated in mpmath.",
        reading=inequality.reading,
        trials=count,
        margin=min(outcome.margin for outcome in outcomes if outcome.margin is not None),
        notes=(f"Exact arithmetic did not confirm {alarms} alarms from rounding.",) * bool(alarms),
    )

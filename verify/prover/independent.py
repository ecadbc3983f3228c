"""The second opinion: a claim tried at instances in mpmath, with no proof of it."""

from __future__ import annotations

import math

from verify.evidence import Verdict
from verify.kernel.budget import budget
from verify.kernel.terms import deep_recursion
from verify.prover import verdicts
from verify.prover.decide import refutation, require_well_posed
from verify.prover.search.engine import Search
from verify.prover.statement import Inequality, domain_of, goals_of, is_pointwise, setting_of

DEFAULT_TRIALS = 200


def tested(inequality: Inequality, trials: int | None, seed: int) -> Verdict:
    """A Hypothesis property with this many trials; or, without a number, a few random instances."""
    with deep_recursion(), budget(math.inf):
        return (_at_points if is_pointwise(inequality) else _at_instances)(inequality, trials, seed)


def _at_points(inequality: Inequality, trials: int | None, seed: int) -> Verdict:
    from verify.prover.refute.trials import Trials

    outcome = Trials(list(goals_of(inequality)), domain_of(inequality))
    if trials is None:
        outcome.briefly(seed)
    else:
        from verify.prover.refute.property import run_property  # Hypothesis is slow to import

        require_well_posed(inequality, Search(), seed)
        outcome = run_property(outcome.claims, outcome.domain, trials, seed)
    if outcome.witness is not None:
        return refutation(inequality, outcome.witness)
    alarms = f"{outcome.false_alarms} alarms came from rounding, and were not confirmed."
    return _passed(inequality, outcome.count, trials, outcome.margin, (alarms,) if outcome.false_alarms else ())


def _at_instances(inequality: Inequality, trials: int | None, seed: int) -> Verdict:
    from verify.prover.instances.trials import Trials  # NumPy is slow to import

    outcome = Trials(setting_of(inequality))
    if trials is None:
        outcome.briefly(seed)
    else:
        outcome.as_property(trials, seed)
    if outcome.counterexample is not None:
        return verdicts.judged(inequality, outcome.counterexample)
    return _passed(inequality, outcome.count, trials, None, ())


def _passed(
    inequality: Inequality, count: int, trials: int | None, margin: float | None, notes: tuple[str, ...]
) -> Verdict:
    if not count:
        return verdicts.undecided(inequality, "no point that was drawn met the conditions", [])
    return Verdict(
        status="tested",
        summary=f"No violation in {count} {'random' if trials is None else 'Hypothesis'} trials, evaluated in mpmath.",
        reading=inequality.reading,
        trials=count,
        margin=margin,
        notes=notes,
    )

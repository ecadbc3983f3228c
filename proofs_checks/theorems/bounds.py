"""The suite behind `omniverify bounds`: the theorems, held against one run that the user chooses."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from numbers import Real
from typing import Any

import msgspec

import verify
from proofs_checks.theorems import statements, targets
from proofs_checks.theorems.attempts import LEARNERS, SINGLE_MODEL, Attempt, attempt
from proofs_checks.theorems.judge import Target, where_it_applies
from proofs_checks.theorems.links import Links
from proofs_checks.theorems.scenarios import SCENARIOS, Scenario, Unmet, of_distribution
from proofs_checks.theorems.schedules import SCHEDULES
from proofs_checks.theorems.statements import Theorem
from verify import InputError, Suite, Verdict
from verify.learning import Distribution, Learner, NumericPair

_TARGETS: dict[Theorem, Callable[[Scenario], Target]] = {
    statements.THEOREM_2_1: targets.theorem_2_1,
    statements.THEOREM_B_1: targets.theorem_b_1,
    statements.THEOREM_3_1: targets.theorem_3_1,
    statements.LEMMA_3_3: targets.lemma_3_3,
    statements.THEOREM_4_1: targets.theorem_4_1,
    statements.THEOREM_4_3: targets.theorem_4_3,
    statements.SHARPER_4_1: partial(targets.theorem_4_1, sharper=True),
    statements.SHARPER_4_3: partial(targets.theorem_4_3, sharper=True),
}
SMALLEST, LARGEST = 1e-9, 1e9
"""The range of ε, B, R and L; beyond it, rounding errors would decide the verdicts."""


def experiment(
    source: str | Distribution,
    *,
    activation: Any,
    learner: str | Learner | None,
    schedule: str | None,
    seed: int,
    notes: Sequence[str] = (),
    **parameters: float | None,
) -> Suite:
    """Train the learner, and return one claim for each theorem. `verify.bounds` describes the arguments."""
    given, scenario = _given(parameters), _scenario(source, seed)
    if activation is not None:
        scenario = scenario.covering(pair_or_objection(activation))
    scenario = replace(scenario, **given)
    learner = "omnipredictor" if learner is None else learner
    if isinstance(learner, str):
        learner = _choice("learner", learner, LEARNERS)
    if schedule is not None and (not isinstance(learner, str) or learner in (*SINGLE_MODEL, "constant")):
        raise InputError("only Algorithm 1 takes a schedule, and another learner was chosen")
    try:
        run = attempt(scenario, learner, seed, _choice("schedule", schedule or "fast", SCHEDULES))
    except Unmet as unmet:
        raise InputError(f"the learner {learner} cannot be run: {unmet}") from None

    checks = {theorem: partial(_hold, target, scenario, run) for theorem, target in _TARGETS.items()}
    checks[replace(statements.THEOREM_3_2, title="Omniprediction")] = partial(_omnipredicts, scenario, run)
    claims = [
        replace(theorem, id=re.sub("/(repaired|runs)", "", theorem.id), rests_on=()).claim(where_it_applies(check))
        for theorem, check in checks.items()
    ]
    return Suite(
        title=f"The paper's bounds against {run.name}",
        summary=" ".join([f"Scenario: {scenario}.", *notes]),
        claims=sorted(claims, key=lambda claim: (claim.id.startswith("sharper"), claim.place.split()[1])),
    )


def pair_or_objection(activation: Any) -> NumericPair | str:
    if isinstance(activation, NumericPair):
        return activation
    read = activation if isinstance(activation, verify.Activation) else verify.Activation(activation)
    try:
        return NumericPair.of(read)
    except InputError as objection:
        return str(objection)


def _hold(target_on: Callable[[Scenario], Target], scenario: Scenario, run: Attempt, seed: int) -> Verdict:
    """A run that breaks a bound contradicts the theorem only if it meets the premise."""
    target = target_on(scenario)
    verdict = target.verdict([run])
    if verdict.status == "tested" or not (miss := target.missed_premise(run)):
        return verdict
    outcome = "breaks the bound" if verdict.runs[0].holds is False else "is not shown to meet the bound"
    summary = f"The run {outcome}. It is {miss}."
    return msgspec.structs.replace(verdict, status="inapplicable", summary=summary, open_goals=())


def _omnipredicts(scenario: Scenario, run: Attempt, seed: int) -> Verdict:
    verdict = Links(scenario, seed).verdict([run])
    if run.name in SINGLE_MODEL and verdict.status != "tested":
        summary = f"The theorem is about Algorithm 1, and {run.name} makes no such promise. {verdict.summary}"
        return msgspec.structs.replace(verdict, status="inapplicable", summary=summary, certificates=())
    return verdict


def _scenario(source: object, seed: int) -> Scenario:
    if isinstance(source, str):
        return SCENARIOS[_choice("scenario", source, SCENARIOS)](seed)
    if not isinstance(source, Distribution):
        raise InputError(f"give a scenario's name or a verify.learning.Distribution, not {type(source).__name__}")
    in_floats = Distribution(source.x, source.y, source.mass)
    if abs(in_floats.x).max() > LARGEST:
        raise InputError(f"a feature is over {LARGEST:g} in size; rescale it, since B bounds the weights as they are")
    return of_distribution(in_floats, "your distribution")


def _given(parameters: dict[str, Any]) -> dict[str, Any]:
    for name, value in parameters.items():
        if value is not None and not SMALLEST <= (float(value) if isinstance(value, Real) else math.nan) <= LARGEST:
            raise InputError(f"{name.replace('_', ' ')} must lie between {SMALLEST:g} and {LARGEST:g}, not {value!r}")
    return {name: float(value) for name, value in parameters.items() if value is not None}


def _choice(kind: str, name: str, names: Collection[str]) -> str:
    if (spelt := str(name).strip().lower().replace("_", "-")) in names:
        return spelt
    hint = "".join(f"did you mean {close!r}? Or " for close in get_close_matches(spelt, names, n=1))
    raise InputError(f"there is no {kind} {name!r}; {hint}choose from {', '.join(names)}")

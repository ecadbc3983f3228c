"""Decide a claim in this process: refute it, prove it, or say what stayed open."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from verify.evidence import Certificate, Verdict
from verify.kernel.budget import DEFAULT_STEPS, Exhausted, budget
from verify.kernel.check import violates
from verify.kernel.goals import Goal, Unknown
from verify.kernel.reading import text
from verify.kernel.smoothness import is_evident, smooth
from verify.kernel.terms import deep_recursion
from verify.prover import verdicts
from verify.prover.explain.pointwise import tidy
from verify.prover.refute.descent import Hunt, Point
from verify.prover.refute.simplest import simplest
from verify.prover.search import mean_value
from verify.prover.search.engine import Search
from verify.prover.search.sampling import ball_at
from verify.prover.search.shorter import shortest
from verify.prover.search.zeros import zeros
from verify.prover.statement import Inequality, domain_of, goals_of, is_pointwise, outline_of
from verify.prover.theorems import THEOREM_STEPS, decide_theorem
from verify.prover.wellposed import find_member, require_defined

if TYPE_CHECKING:
    from verify.prover.refute.trials import Trials

_ROUNDS = ((60, 0, 2500), (600, 8, 12_000), (2000, 24, None))
"""Samples, descents and steps of proof search. Most claims fall in the first round, one way or the other."""
_FIRST_STEPS = 300
_MEAN_VALUE_STEPS = 25_000
_PROPERTY_TRIALS = 200


def default_steps(inequality: Inequality) -> int:
    return DEFAULT_STEPS if is_pointwise(inequality) and not outline_of(inequality) else THEOREM_STEPS


def decide(
    inequality: Inequality,
    *,
    lemmas: Mapping[str, Certificate] = {},
    steps: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
    for_a_reader: bool = False,
) -> Verdict:
    """Raises InputError if the hypotheses contradict each other, or the claim is undefined where they hold.

    `for_a_reader` spends a little more on finding a shorter proof.
    """
    steps = default_steps(inequality) if steps is None else steps
    if not is_pointwise(inequality) or outline_of(inequality):
        return decide_theorem(inequality, lemmas, steps, seconds, seed)
    verdict = _decide_pointwise(inequality, steps, seconds, seed, for_a_reader)
    if verdict.status == "undecided" and lemmas:
        return decide_theorem(inequality, lemmas, steps, seconds, seed)
    return verdict


def _decide_pointwise(
    inequality: Inequality, steps: int, seconds: float | None, seed: int, for_a_reader: bool
) -> Verdict:
    search, goals = Search(), list(goals_of(inequality))
    reason, witness, is_proved = "no tactic applies", None, False
    with deep_recursion():
        with budget(steps, seconds):
            try:
                member = require_well_posed(inequality, search, seed)
                witness = _attack(inequality, search, seed)
                is_proved = witness is None and all(search.has_proved(claim) for claim in goals)
            except Exhausted as exhausted:
                reason = str(exhausted)
        if witness is not None:
            return refutation(inequality, witness)
        if is_proved and member is not None:
            found = search.lemmas(goals)
            return verdicts.proved(inequality, shortest(goals, found) if for_a_reader else found, member)
        if is_proved:
            return verdicts.undecided(inequality, "no rational point was found that meets the conditions", [])
        left = [search.open_goal(claim) for claim in goals if not search.has_proved(claim)]
        return replace(verdicts.undecided(inequality, reason, left), notes=_irrational_ties(left))


def _irrational_ties(left: list[Goal]) -> tuple[str, ...]:
    """A strict claim may fail only at a point such as π/2, and a witness has to be rational."""
    notes = []
    for expr, box, strict in left:
        with suppress(Unknown, Exhausted), budget(_FIRST_STEPS * 10):
            if strict and len(box) == 1 and all(map(is_evident, smooth(expr, box))):
                (x,) = box
                ties = [text(tidy(at, box)) for at in zeros(expr, box, x)[:1]]
                notes += [f"The open goal's formula is 0 at {x} = {at}, but a witness must be rational." for at in ties]
    return tuple(notes)


def require_well_posed(inequality: Inequality, search: Search, seed: int) -> Point | None:
    """A point of the domain, if one is found."""
    member = find_member(domain_of(inequality), search, seed)
    for claim in goals_of(inequality):
        require_defined(claim, search, seed)
    return member


def _attack(inequality: Inequality, search: Search, seed: int) -> Point | None:
    """A witness, or None once every goal is proved or out of tactics."""
    hunts = {claim: Hunt(claim, seed) for claim in goals_of(inequality) if not search.prove(claim, _first_steps(claim))}
    for samples, descents, steps in _ROUNDS:
        for hunt in hunts.values():
            if (witness := hunt.sample(samples)) is not None or (witness := hunt.descend(descents)) is not None:
                return witness
        if steps is None and hunts and (witness := _last_resorts(inequality, list(hunts), seed)) is not None:
            return witness
        hunts = {claim: hunt for claim, hunt in hunts.items() if not search.prove(claim, steps)}
    return None


def _first_steps(claim: Goal) -> int:
    """Samples in one variable already favour a claim that has a mean value plan, and its many ties slow a hunt."""
    return _MEAN_VALUE_STEPS if mean_value.plan(claim) else _FIRST_STEPS


def refutation(inequality: Inequality, witness: Point) -> Verdict:
    """The verdict for the simplest witness that can be reached from this one."""
    box, goals = domain_of(inequality).box, goals_of(inequality)
    point = {name: witness.get(name, box[name].middle) for name in inequality.variables}

    def is_witness(moved: Point) -> bool:
        return box.holds(moved) and any(
            not ball_at(claim.expr, moved) > 0 and violates(claim, moved) for claim in goals
        )

    return verdicts.refuted(inequality, simplest(point, is_witness))


def _last_resorts(inequality: Inequality, goals: list[Goal], seed: int) -> Point | None:
    from verify.prover.refute.scan import scan

    found = next(filter(None, (scan(claim, seed) for claim in goals)), None)
    return found or _trials(inequality, _PROPERTY_TRIALS, seed).witness


def _trials(inequality: Inequality, count: int, seed: int) -> Trials:
    from verify.prover.refute.property import run_property

    return run_property(list(goals_of(inequality)), domain_of(inequality), count, seed)

"""A claim as a Hypothesis property, evaluated in mpmath. An alarm counts only once the kernel confirms it."""

from __future__ import annotations

import random
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample, Unsatisfiable

from verify.formula.approximate import Multiprecision
from verify.formula.evaluate import NoValue, evaluate
from verify.formula.tree import Expr
from verify.inequality.budget import spend
from verify.inequality.kernel.check import violates
from verify.inequality.kernel.goals import Goal
from verify.inequality.refute.anchors import Anchors
from verify.inequality.search.sampling import place, size

_DIGITS = 60
_OFFSET = 3**50


@dataclass
class Trials:
    count: int = 0
    """Points of the domain at which the claim had a value."""
    false_alarms: int = 0
    margin: float | None = None
    witness: dict[str, Fraction] | None = None


def _below(n: int) -> st.SearchStrategy[int]:
    # Hypothesis mixes in the literals of whatever modules are loaded. None lies in this range, so a seed fixes the draws.
    return st.integers(_OFFSET, _OFFSET + n - 1).map(lambda k: k - _OFFSET)


def _points(anchors: Anchors) -> st.SearchStrategy[dict[str, Fraction]]:
    @st.composite
    def points(draw: st.DrawFn) -> dict[str, Fraction]:
        point: dict[str, Fraction] = {}
        names = list(anchors.box)
        for name in reversed(names) if draw(_below(2)) else names:
            span, near = anchors.box[name], anchors.of(name, point)
            kind, anchor = draw(_below(5)), near[draw(_below(len(near)))]
            anywhere = place(span, Fraction(1 + (draw(_below(9999)) + 4999) % 9999, 10000))
            offset = (1 + draw(_below(9))) * Fraction(10) ** (draw(_below(41)) * (1 if kind == 4 else -1))
            wanted = [anywhere] if kind < 2 else [anchor] if kind == 2 else [anchor + offset, anchor - offset]
            point[name] = next(filter(span.holds, reversed(wanted) if draw(_below(2)) else wanted), anywhere)
        return point

    return points()


def run_property(claim: Goal, condition: Expr, trials: int, seed: int) -> Trials:
    """Try the goal at points that meet the condition."""
    outcome, arithmetic = Trials(), Multiprecision(_DIGITS)

    def fails(point: dict[str, Fraction]) -> bool:
        spend(20 + size(claim.expr) / 10)
        values = {name: arithmetic.number(x) for name, x in point.items()}
        try:
            if not evaluate(condition, values, arithmetic):
                return False
            gap = evaluate(claim.expr, values, arithmetic)
        except NoValue:
            return False
        outcome.count += outcome.witness is None
        if gap < 0 or (claim.strict and gap == 0):
            if violates(claim, point):
                outcome.witness = point
                return True
            outcome.false_alarms += 1
        margin = min(max(float(gap), 0.0), 1e300)
        outcome.margin = margin if outcome.margin is None else min(margin, outcome.margin)
        return False

    quiet = settings(
        max_examples=trials,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    with suppress(NoSuchExample, Unsatisfiable):
        points = _points(Anchors(claim.expr, claim.box))
        outcome.witness = find(points, fails, settings=quiet, random=random.Random(seed))
    return outcome

"""A claim as a Hypothesis property, evaluated in mpmath. An alarm counts only once the kernel confirms it."""

from __future__ import annotations

import random
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample, Unsatisfiable

from verify.approximate import Multiprecision
from verify.kernel.arithmetic.evaluate import NoValue, evaluate
from verify.kernel.budget import spend
from verify.kernel.check import violates
from verify.kernel.domain import Domain
from verify.kernel.goals import Goal
from verify.kernel.terms import add
from verify.prover.refute.anchors import Anchors
from verify.prover.search.sampling import ball_at, place, size

_DIGITS = 60
_OFFSET = 3**50


@dataclass
class Trials:
    count: int = 0
    """Points of the domain at which the claim had a value."""
    false_alarms: int = 0
    margin: float = sys.float_info.max
    witness: dict[str, Fraction] | None = None


def _below(n: int) -> st.SearchStrategy[int]:
    # Hypothesis mixes in the literals of whatever modules are loaded. None is in this range, so the seed decides.
    return st.integers(_OFFSET, _OFFSET + n - 1).map(lambda k: k - _OFFSET)


def _points(anchors: Anchors) -> st.SearchStrategy[dict[str, Fraction]]:
    @st.composite
    def points(draw: st.DrawFn) -> dict[str, Fraction]:
        point: dict[str, Fraction] = {}
        names = list(anchors.box)
        for name in reversed(names) if draw(_below(2)) else names:
            span, near = anchors.box[name], anchors.of(name, point)
            # Two draws a variable, because each draw costs more than evaluating the claim.
            (kind, which), (scale, digits) = divmod(draw(_below(6 * 60)), 60), divmod(draw(_below(41 * 9999)), 9999)
            anchor, anywhere = near[which % len(near)], place(span, Fraction(1 + (digits + 4999) % 9999, 10000))
            offset = (-1) ** digits * (1 + digits % 9) * Fraction(10) ** (scale if kind == 5 else -scale)
            wanted = [anywhere] if kind < 2 else [anchor] if kind == 2 else [anchor + offset, anchor - offset]
            point[name] = next(filter(span.holds, wanted), anywhere)
        return point

    return points()


def _is_confirmed(claim: Goal, point: dict[str, Fraction]) -> bool:
    # An identity raises an alarm at every other point, and a ball dismisses those faster than exact algebra.
    gap = ball_at(claim.expr, point, 16 * _DIGITS)
    return (gap < 0 or claim.strict or not gap.is_finite()) and violates(claim, point)


def run_property(claims: Sequence[Goal], domain: Domain, trials: int, seed: int) -> Trials:
    """Try the goals at points of the domain."""
    outcome, arithmetic = Trials(), Multiprecision(_DIGITS)
    together = add(*[claim.expr for claim in claims])

    def fails(point: dict[str, Fraction]) -> bool:
        spend(20 + size(together) / 10)
        values = {name: arithmetic.number(x) for name, x in point.items()}
        try:
            if not evaluate(domain.condition, values, arithmetic):
                return False
            gaps = {claim: evaluate(claim.expr, values, arithmetic) for claim in claims}
        except NoValue:
            return False
        outcome.count += outcome.witness is None
        alarmed = [claim for claim, gap in gaps.items() if gap < 0 or (claim.strict and gap == 0)]
        if any(_is_confirmed(claim, point) for claim in alarmed):
            outcome.witness = point
            return True
        outcome.false_alarms += bool(alarmed)
        outcome.margin = min(outcome.margin, max(float(min(gaps.values())), 0.0))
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
        points = _points(Anchors(together, domain.box))
        outcome.witness = find(points, fails, settings=quiet, random=random.Random(seed))
    return outcome

"""A pointwise claim as a Hypothesis property."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import TypeVar

from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample, Unsatisfiable

from verify.kernel.domain import Domain
from verify.kernel.goals import Goal
from verify.kernel.terms import add
from verify.prover.refute.anchors import Anchors
from verify.prover.refute.trials import Trials
from verify.prover.search.sampling import place

T = TypeVar("T")
_OFFSET = 3**50


@cache
def below(n: int) -> st.SearchStrategy[int]:
    # Hypothesis mixes in the literals of whatever modules are loaded. None is in this range, so the seed decides.
    return st.integers(_OFFSET, _OFFSET + n - 1).map(lambda k: k - _OFFSET)


def _points(anchors: Anchors) -> st.SearchStrategy[dict[str, Fraction]]:
    @st.composite
    def points(draw: st.DrawFn) -> dict[str, Fraction]:
        point: dict[str, Fraction] = {}
        names = list(anchors.box)
        for name in reversed(names) if draw(below(2)) else names:
            span, near = anchors.box[name], anchors.of(name, point)
            # Two draws a variable, because each draw costs more than evaluating the claim.
            (kind, which), (scale, digits) = divmod(draw(below(6 * 60)), 60), divmod(draw(below(41 * 9999)), 9999)
            anchor, anywhere = near[which % len(near)], place(span, Fraction(1 + (digits + 4999) % 9999, 10000))
            offset = (-1) ** digits * (1 + digits % 9) * Fraction(10) ** (scale if kind == 5 else -scale)
            wanted = [anywhere] if kind < 2 else [anchor] if kind == 2 else [anchor + offset, anchor - offset]
            point[name] = next(filter(span.holds, wanted), anywhere)
        return point

    return points()


def run_property(claims: Sequence[Goal], domain: Domain, trials: int, seed: int) -> Trials:
    """Try the goals at points of the domain."""
    outcome = Trials(claims, domain)
    anchors = Anchors(add(*[claim.expr for claim in claims]), domain.box)
    outcome.witness = hunt_with_hypothesis(_points(anchors), outcome.fails, trials, seed)
    return outcome


def hunt_with_hypothesis(
    strategy: st.SearchStrategy[T], fails: Callable[[T], bool], trials: int, seed: int
) -> T | None:
    """The simplest failing example that Hypothesis finds."""
    quiet = settings(
        max_examples=trials,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    with suppress(NoSuchExample, Unsatisfiable):
        return find(strategy, fails, settings=quiet, random=random.Random(seed))
    return None

"""Numbers that are known to lie between two exact ones."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from verify.analysis.reals import ABOVE_ALL, BELOW_ALL, ORIGIN, PRECISIONS, Real
from verify.evidence import Bracket
from verify.kernel.arithmetic.interval import fraction
from verify.kernel.arithmetic.rigorous import precision
from verify.kernel.goals import Unknown
from verify.kernel.terms import call


class Estimate(NamedTuple):
    """Neither end is a root. Equal ends are the number itself."""

    lo: Real = BELOW_ALL
    hi: Real = ABOVE_ALL

    @classmethod
    def of(cls, value: Real | None) -> Estimate:
        if value is None or value.root is None:
            return cls() if value is None else cls(value, value)
        with precision(PRECISIONS[0]):
            ends = value.interval()
            lo, hi = fraction(ends.lo, -1), fraction(ends.hi, 1)
        return cls(BELOW_ALL if lo is None else Real.of(lo), ABOVE_ALL if hi is None else Real.of(hi))

    @property
    def exact(self) -> Real | None:
        return self.lo if self.lo == self.hi else None

    def __neg__(self) -> Estimate:
        return Estimate(-self.hi, -self.lo)

    def bracket(self) -> Bracket:
        return self.lo.bracket() if self.exact else Bracket(self.lo.bracket().lo, self.hi.bracket().hi)

    def over(self, below: Estimate) -> Estimate:
        """The quotient of two numbers that are not negative. Division by 0 gives ∞."""
        return Estimate(_quotient(self.lo, below.hi), _quotient(self.hi, below.lo))


ZERO_ESTIMATE, INFINITE, NOT_NEGATIVE = Estimate.of(ORIGIN), Estimate.of(ABOVE_ALL), Estimate(ORIGIN)


def larger(first: Real, second: Real) -> Real:
    with suppress(Unknown):
        return first if first.compare(second) >= 0 else second
    scope = first.scope or second.scope
    for above, below in ((first, second), (second, first)) if scope else ():
        if scope.proves(above.expr, ">=", below.expr):
            return above
    return Real(call("max", first.expr, second.expr), scope=scope)


def largest(estimates: Iterable[Estimate]) -> Estimate:
    lows, highs = zip(*estimates, strict=True)
    return Estimate(reduce(larger, lows), reduce(larger, highs))


def _quotient(above: Real, below: Real) -> Real:
    if above.infinite or below.infinite:
        return ABOVE_ALL if above.infinite else ORIGIN
    if not below.scope and not below.compare(0):
        return ABOVE_ALL
    return Real.of(above.expr / below.expr, above.scope or below.scope)

"""Certified values of the pair at any point, from numbers as a user gives them."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from verify import timebox
from verify.activation.pair import Pair
from verify.analysis.reals import ORIGIN, Real
from verify.errors import InputError
from verify.evidence import Bracket
from verify.kernel.definitions import expand
from verify.kernel.goals import Unknown
from verify.kernel.points import NotDefined, value_at
from verify.syntax.parse import parse_expression

Number = int | float | Fraction | Decimal | str
SECONDS = 120.0
UNKNOWN = Bracket("-inf", "inf")


def exactly(number: object) -> Real:
    """A float is its exact binary value, and text is a formula, so "0.1" is 1/10."""
    if isinstance(number, str):
        formula = parse_expression(number)
        if formula.variables:
            raise InputError(f"{number.strip()[:80]!r} is not a number")
        try:
            return Real.of(value_at(expand(formula), {}))
        except (NotDefined, Unknown):
            raise InputError(f"{number.strip()[:80]!r} has no value") from None
    if isinstance(number, numbers.Rational):
        return Real.of(Fraction(int(number.numerator), int(number.denominator)))
    if isinstance(number, numbers.Real | Decimal) and math.isfinite(number):
        return Real.of(Fraction(number if isinstance(number, Decimal) else float(number)))
    raise InputError(f"expected a finite number, or text such as '3/4', not {number!r:.80}")


def _link(pair: Pair, r: Real) -> Bracket:
    return pair.link(r).bracket()


def _link_end(pair: Pair, r: Real, side: int) -> Bracket:
    return pair.link_end(r, side).bracket()


def _activation(pair: Pair, t: Real) -> Bracket:
    return pair.value(t).bracket()


class Enclosures:
    """Each method gives a certified bracket, as narrow as 30 digits wherever it can. The conventions are NumPy's."""

    def __init__(self, pair: Pair, require_monotone: Callable[[], None]) -> None:
        self._pair, self._require_monotone = pair, require_monotone

    def _bracket(self, work: Callable[..., Bracket], *args: object) -> Bracket:
        try:
            return timebox.run(work, self._pair, *args, seconds=SECONDS)
        except (Unknown, timebox.Stopped):
            return UNKNOWN

    def activation(self, t: Number) -> Bracket:
        return self._bracket(_activation, exactly(t))

    def potential(self, t: Number) -> Bracket:
        return self._bracket(type(self._pair).loss, ORIGIN, exactly(t))

    def loss(self, y: Number, t: Number) -> Bracket:
        return self._bracket(type(self._pair).loss, exactly(y), exactly(t))

    def link(self, r: Number) -> Bracket:
        self._require_monotone()
        return self._bracket(_link, exactly(r))

    def link_interval(self, r: Number) -> tuple[Bracket, Bracket]:
        """The least and the greatest score at the level r. They differ where the activation is flat."""
        self._require_monotone()
        return self._bracket(_link_end, exactly(r), -1), self._bracket(_link_end, exactly(r), 1)

    def conjugate(self, r: Number) -> Bracket:
        self._require_monotone()
        return self._bracket(type(self._pair).conjugate, exactly(r))

    def conjugate_is_finite(self, r: Number) -> bool | None:
        self._require_monotone()
        try:
            return timebox.run(self._pair.is_finite, exactly(r), seconds=SECONDS)
        except (Unknown, timebox.Stopped):
            return None

    def bregman(self, y: Number, p: Number) -> Bracket:
        self._require_monotone()
        return self._bracket(type(self._pair).bregman, exactly(y), exactly(p))

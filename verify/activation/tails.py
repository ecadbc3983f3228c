"""The area between an activation and a level that it reaches only in the limit. It gives f at the range's ends."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

from flint import arb

from verify.analysis.pieces import Piece
from verify.analysis.proving import attempt
from verify.analysis.reals import BITS, PRECISIONS, Real, T, accurately, between, on_balls
from verify.kernel.arithmetic.interval import INFINITY, Interval, ball
from verify.kernel.arithmetic.rigorous import precision
from verify.kernel.goals import Unknown
from verify.kernel.ranges import Range
from verify.kernel.terms import Expr, call, num, substitute

_DOUBLINGS = 700
_POWERS = (Fraction(2), Fraction(5, 4))


class Tail:
    """The outermost piece on one side, whose limit there is finite."""

    def __init__(self, piece: Piece, side: int) -> None:
        level = piece.level(side)
        if level is None or level.exact is None:
            raise Unknown("the range's end is not known")
        self.piece, self.side = piece, side
        self.gap = side * (level.exact - piece.core)

    @cached_property
    def diverges(self) -> bool:
        """Whether the gap is provably at least a multiple of 1/(t log t) in the end."""
        distance = self.side * T
        found = self.piece.limit(self.gap * distance * call("log", distance), self.side)
        return found is not None and found.compare(0) > 0

    @cached_property
    def converges(self) -> bool:
        """Whether the gap provably falls faster than some power of t that is integrable."""
        found = self.piece.limit(self.gap * (self.side * T) ** Fraction(33, 32), self.side)
        return found is not None and not found.infinite

    def beyond(self, u: Real, area_to: Callable[[Real], arb]) -> tuple[Real, Interval]:
        """A score past u, and an enclosure of the area that lies past that score."""
        inner = self.piece.end(-self.side)
        inner = u if self.side * u.compare(inner) > 0 else inner
        start = max(Fraction(1), self.side * between(*[inner, self.piece.end(self.side)][:: self.side]))
        gap = substitute(self.gap, {"t": self.side * T})

        def height(t: Fraction) -> arb:
            return accurately(lambda: on_balls(gap)(ball(t)), bits=8)

        negligible = area_to(Real.of(self.side * start)) * 2.0**-BITS
        distance = Fraction(1)
        for _ in range(_DOUBLINGS):
            if height(start + distance) * ball(start + distance) < negligible:
                break
            distance *= 2
        far = start + distance
        return Real.of(self.side * far), _bounded(gap, far, height(far))


def _bounded(gap: Expr, far: Fraction, height: arb) -> Interval:
    """If gap ≤ K·(far/t)^k from `far` on, the area there is at most K·far/(k − 1)."""
    ceiling = call("exp", math.ceil(float(height.upper().log().max(arb(-(2**40))))) + 1) if height > 0 else None
    for k in _POWERS:
        if ceiling and attempt(gap * (T / far) ** k, "<=", ceiling, {"t": Range(num(far), None)}).status == "proved":
            with precision(PRECISIONS[0]):
                return Interval(arb(0), Real(ceiling * far / (k - 1)).interval().hi)
    return Interval(arb(0), INFINITY)

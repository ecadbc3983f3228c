"""Rigorous values of the Fenchel pair. They rest on no closed form of the link or of the conjugate.

Every quantity is an area, A(y, u, s) = ∫ᵤˢ (y − a(t)) dt. With s = f′(y) and u = f′(p):
g(t) = −A(0, 0, t), ℓ(y, t) = −A(y, 0, t), f(y) = A(y, 0, s) and D(y, p) = A(y, u, s).
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from flint import arb, ctx

from verify.activation.tails import Tail
from verify.analysis import reals
from verify.analysis.pieces import Piece, value_at
from verify.analysis.quadrature import integral
from verify.analysis.reals import ABOVE_ALL, BITS, ORIGIN, PRECISIONS, Function, Real, Root, T, accurately, between
from verify.analysis.shape import Extent
from verify.analysis.zeros import exact_zeros
from verify.evidence import Bracket
from verify.kernel.arithmetic.interval import Interval
from verify.kernel.arithmetic.rigorous import precision
from verify.kernel.calculus import derivative
from verify.kernel.goals import Unknown
from verify.kernel.points import sign_at
from verify.kernel.terms import ZERO, Expr, substitute

_FAR = 64
_STEPS = 1200
_MAX_DEGREE = 16
_LARGEST_POLYNOMIAL = 2000


class Antiderivative(NamedTuple):
    on_balls: Function
    formula: Expr | None
    """None if it needs a function that the kernel lacks."""


Primitive = Callable[[Piece], Antiderivative | None]


class Pair:
    """The pair of a non-decreasing activation. Its value, potential and loss need no monotonicity."""

    def __init__(self, formula: Expr, pieces: tuple[Piece, ...], primitive: Primitive) -> None:
        """`primitive` gives a proved antiderivative of a piece, where there is one. It is asked only at need."""
        self.formula, self.pieces, self.primitive = formula, pieces, primitive
        self._tails: dict[int, Tail] = {}

    def value(self, t: Real) -> Real:
        return value_at(self.formula, t, self.pieces[0].scope)

    @cached_property
    def at_origin(self) -> Real:
        return self.value(ORIGIN)

    def outermost(self, side: int) -> Piece:
        return self.pieces[-1 if side > 0 else 0]

    def range_end(self, side: int) -> Real | None:
        return self.outermost(side).level(side)

    def is_flat_within(self, scores: Extent) -> bool:
        return any(piece.is_flat and piece.within(scores.lo, scores.hi) for piece in self.pieces)

    def _tail(self, side: int) -> Tail:
        if side not in self._tails:
            self._tails[side] = Tail(self.outermost(side), side)
        return self._tails[side]

    def diverges(self, side: int) -> bool:
        """Whether f is provably infinite at this end of the range, which the activation only approaches."""
        return self._tail(side).diverges

    def is_finite(self, r: Real) -> bool | None:
        """Whether f(r) is finite, which takes no integral to tell."""
        if self.is_outside(r) or not (side := self.link(r).infinite):
            return not self.is_outside(r)
        return False if self.diverges(side) else True if self.converges(side) else None

    def converges(self, side: int) -> bool:
        return self._tail(side).converges

    def on_balls(self, piece: Piece) -> Function:
        return reals.on_balls(piece.core)

    def solve(self, piece: Piece, r: Real) -> Real:
        """The score at which a rising piece meets a level that lies strictly inside its range."""
        return _solved(piece, r)

    def is_outside(self, r: Real) -> bool:
        """Whether r is outside the closure of the range."""
        return any((end := self.range_end(side)) is not None and r.compare(end) == side for side in (-1, 1))

    def link_end(self, r: Real, side: int) -> Real:
        """One end of the set of scores at which the graph meets the level r. Raises Unknown."""
        for piece in self.pieces[::-side]:
            outer, inner = (None if x is None else side * x.compare(r) for x in map(piece.level, (side, -side)))
            if outer is not None and outer <= 0:
                return piece.end(side)
            if inner is None or inner <= 0:
                if not piece.is_never_flat:
                    raise Unknown("the activation may be flat at this level")
                return piece.end(-side) if inner == 0 else self.solve(piece, r)
        return self.outermost(-side).end(-side)

    def link(self, r: Real) -> Real:
        """The point nearest 0 of the link at r, and ±∞ where the activation never reaches r."""
        side = r.compare(self.at_origin)
        return self.link_end(r, -side) if side else ORIGIN

    def conjugate(self, y: Real) -> Bracket:
        return ABOVE_ALL.bracket() if self.is_outside(y) else self._divergence(y, ORIGIN)

    def bregman(self, y: Real, p: Real) -> Bracket:
        if self.is_outside(y) or self.is_outside(p):
            return ABOVE_ALL.bracket()
        if not y.compare(p):
            return ORIGIN.bracket()
        return ABOVE_ALL.bracket() if (u := self.link(p)).infinite else self._divergence(y, u)

    def loss(self, y: Real, t: Real) -> Bracket:
        return reals.ball_bracket(self.area(y, ORIGIN, t).neg(exact=True))

    def _divergence(self, y: Real, u: Real) -> Bracket:
        s = self.link(y)
        if not s.infinite:
            return exact.bracket() if (exact := self._rational_area(y, u, s)) else not_negative(self.area(y, u, s))
        if self.diverges(s.infinite):
            return ABOVE_ALL.bracket()
        start, rest = self._tail(s.infinite).beyond(u, lambda t: self.area(y, u, t))
        return not_negative(self.area(y, u, start), rest)

    def _rational_area(self, y: Real, u: Real, s: Real) -> Real | None:
        """The area itself, where it is that of polynomials between rational scores."""
        way, total = s.compare(u), Fraction(0)
        for piece in self.pieces if way else ():
            if ends := _clipped(piece, *(u, s)[::way]):
                if not piece.smooth:
                    return None
                if (part := _polynomial_integral(y.expr - piece.core, ends[0].expr, ends[1].expr)) is None:
                    return None
                total += way * part
        return Real.of(total)

    def area(self, y: Real, u: Real, s: Real) -> arb:
        """∫ᵤˢ (y − a), for finite scores."""
        way = s.compare(u)
        lo, hi = (u, s) if way >= 0 else (s, u)
        parts = [(piece, part) for piece in self.pieces if way and (part := _clipped(piece, lo, hi))]
        is_far = any(float(b) - float(a) > _FAR and not piece.is_flat for piece, (a, b) in parts)

        def total(use_primitives: bool) -> arb:
            return way * sum((self._part(piece, y, *ends, use_primitives) for piece, ends in parts), arb(0))

        found = accurately(lambda: total(is_far), precisions=PRECISIONS[:2])
        if found.rel_accuracy_bits() < BITS:
            has_primitives = all(self.primitive(piece) for piece, _ in parts)
            second = accurately(
                lambda: total(True), precisions=PRECISIONS[1 if has_primitives else 2 : 3 + has_primitives]
            )
            found = second if not found.is_finite() or second.rad() < found.rad() else found
        return found

    def _part(self, piece: Piece, y: Real, lo: Real, hi: Real, use_primitive: bool) -> arb:
        a, b = lo.ball(), hi.ball()
        if piece.is_flat:
            level = Real(piece.core)
            return (b - a) * (y.ball() - level.ball()) if y.compare(level) else arb(0)
        primitive = self.primitive(piece) if use_primitive else None
        if primitive and (found := y.ball() * (b - a) - (primitive.on_balls(b) - primitive.on_balls(a))).is_finite():
            return found
        return integral(piece.formula, y.ball(), a, b) if ctx.prec <= PRECISIONS[2] else arb.nan()


def _polynomial_integral(formula: Expr, lo: Expr, hi: Expr) -> Fraction | None:
    """By Taylor's formula, if that comes to an end and every term is rational."""
    total = ZERO
    for k in range(1, _MAX_DEGREE):
        total += substitute(formula, {"t": lo}) * (hi - lo) ** k / math.factorial(k)
        if total.op != "num" or formula.size > _LARGEST_POLYNOMIAL:
            return None
        if (formula := derivative(formula, "t")) is ZERO:
            return Fraction(total.value)
    return None


def _clipped(piece: Piece, lo: Real, hi: Real) -> tuple[Real, Real] | None:
    if hi.compare(piece.lo) <= 0 or lo.compare(piece.hi) >= 0:
        return None
    return lo if lo.compare(piece.lo) > 0 else piece.lo, hi if hi.compare(piece.hi) < 0 else piece.hi


def not_negative(body: arb, rest: Interval | None = None) -> Bracket:
    with precision(PRECISIONS[0]):
        area = Interval.around(body) + rest if rest else Interval.around(body)
        return area.max(Interval(arb(0), arb(0))).bracket("0" if area.hi.is_zero() else None)


def _solved(piece: Piece, r: Real) -> Real:
    if r.exact is None:
        raise Unknown("the level has no closed form")
    guard, ends = piece.core - r.exact, {}
    if exact := exact_zeros(guard, piece.lo, piece.hi, piece.scope):
        return exact[0]
    if piece.scope:
        raise Unknown("the score was not found as a formula")
    x = Fraction(0) if piece.lo.compare(0) < 0 < piece.hi.compare(0) else between(piece.lo, piece.hi)
    for _ in range(_STEPS):
        if (side := sign_at(guard, {"t": x})) == 0:
            return Real.of(x)
        if side is None:  # Perhaps the root itself, which a step aside will enclose.
            x = between(Real.of(x), Real.of(between(Real.of(x), piece.hi)))
            continue
        ends[side] = x
        if -side in ends:
            return Real(T, Root(guard, ends[-1], ends[1]))
        end = piece.end(-side)
        if not end.infinite:
            x = between(*[end, Real.of(x)][::side])
        elif abs(x) < 2**4096:
            x -= side * max(Fraction(1), min(x * x, 2**64 * abs(x)))
    raise Unknown("the activation was not seen to reach this level")

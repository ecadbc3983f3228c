"""The largest and the smallest slope of each piece, and claims about a piece's slope."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cmp_to_key
from typing import NamedTuple

from verify.activation import brackets
from verify.activation.pieces import Piece, guard_of
from verify.activation.proving import STEPS, attempt
from verify.activation.reals import PRECISIONS, Real, beside, between, infinite_bracket, on_balls, proof_range
from verify.activation.shape import Shape
from verify.errors import InputError
from verify.evidence import Bracket, Certificate, Verdict
from verify.kernel.arithmetic.interval import ball
from verify.kernel.arithmetic.rigorous import precision
from verify.kernel.functions import KINKS
from verify.kernel.goals import Unknown
from verify.kernel.ranges import Range
from verify.kernel.terms import COMPARISONS, Expr, call, walk
from verify.prover.extrema.extremum import extremum

_SAMPLES = [0.0, *[way * 1.5**k for k in range(-6, 12) for way in (-1, 1)]]


class Bound(NamedTuple):
    value: Bracket
    certificates: tuple[Certificate, ...] = ()
    """Of its outer end."""


class Slopes(NamedTuple):
    """The bounds of all difference quotients, and the least slope of the pieces that rise."""

    smallest: Bound
    largest: Bound
    smallest_rising: Bound


def slopes_of(shape: Shape) -> Slopes:
    lows, highs = ([_extreme(piece, side) for piece in shape.pieces] for side in (-1, 1))
    rising = [low for low, piece in zip(lows, shape.pieces, strict=True) if not piece.is_flat]
    steps = shape.steps
    return Slopes(_overall(lows, -1, steps), _overall(highs, 1, steps), _overall(rising or lows, -1, steps))


def _overall(bounds: list[Bound], side: int, steps: set[int | None]) -> Bound:
    if side in steps:
        return Bound(infinite_bracket(side))
    value = (brackets.largest if side > 0 else brackets.smallest)([bound.value for bound in bounds])
    if None in steps:
        return Bound(Bracket(value.lo, "inf") if side > 0 else Bracket("-inf", value.hi))
    return Bound(value, tuple(certificate for bound in bounds for certificate in bound.certificates))


def _extreme(piece: Piece, side: int) -> Bound:
    scores, loose_ends = proof_range(piece.lo, piece.hi)
    if not piece.slope.variables:
        slope = Real.of(piece.slope)
        return Bound(slope.bracket(), attempt(piece.slope, "==", slope.expr).certificates)
    if found_at_an_end := _at_an_end(piece, side):
        return found_at_an_end
    try:
        found = extremum(
            piece.slope, "sup" if side > 0 else "inf", {"t": scores}, _off_the_kinks(piece), steps=3 * STEPS
        )
    except InputError:
        return Bound(brackets.UNKNOWN)
    with precision(PRECISIONS[0]):
        slivers = [beside(piece.slope, end).bracket() for end in loose_ends]
    return Bound((brackets.largest if side > 0 else brackets.smallest)([found.value, *slivers]), found.certificates)


def _at_an_end(piece: Piece, side: int) -> Bound | None:
    """Most extremes are a limit at an end of the piece. One that no sample exceeds needs a proof but no search."""
    limits = [piece.limit(piece.slope, way) for way in (-1, 1)] if piece.smooth else []
    with suppress(Unknown):
        known = [x for x in limits if x and not x.root]
        best = (max if side > 0 else min)(known, key=cmp_to_key(Real.compare)) if known else None
        if best is None or best.infinite:
            return Bound(best.bracket()) if best and best.infinite == side else None
        with precision(PRECISIONS[0]):
            slope, level = on_balls(piece.slope), best.ball()
            samples = [x for x in _SAMPLES if piece.lo.ball() < x < piece.hi.ball()] + [between(piece.lo, piece.hi)]
            if any(side * (slope(ball(Fraction(x))) - level) > 0 for x in samples):
                return None
        if (verdict := slope_claim(piece, side, best.expr)).status == "proved":
            return Bound(best.bracket(), verdict.certificates)
    return None


def _off_the_kinks(piece: Piece) -> list[Expr]:
    """At a kink that is not a break, the formula for the slope means nothing."""
    switches = [part for part in walk(piece.core) if part.op in (*KINKS, *COMPARISONS)]
    return [call("not", call("==", guard_of(switch), 0)) for switch in switches]


def slope_claim(piece: Piece, side: int, bound: Expr, parameters: Mapping[str, Range] = {}) -> Verdict:
    """The verdict on slope ≤ bound (side +1) or slope ≥ bound (−1), over the whole piece."""
    scores, loose_ends = proof_range(piece.lo, piece.hi)
    verdict = attempt(piece.slope, "<=" if side > 0 else ">=", bound, {**parameters, "t": scores})
    for end in loose_ends if verdict.status == "proved" else ():
        if not beside(side * (bound - piece.slope), end).lo >= 0:
            goal = f"the slope beside t = {end}"
            return Verdict(status="undecided", summary=f"A bound on {goal} is too tight to tell.", open_goals=(goal,))
    return verdict

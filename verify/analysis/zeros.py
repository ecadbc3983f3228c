"""Every zero of a formula in t on an interval. They are guessed, and the prover shows that there is no other."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cmp_to_key
from itertools import pairwise

from verify.analysis.proving import NO_PARAMETERS, Scope, attempt
from verify.analysis.reals import PRECISIONS, Real, Root, T, beside, between, crossing, inner_box, on_balls, proof_range
from verify.kernel.algebra.normal_form import is_zero
from verify.kernel.arithmetic.interval import ball, fraction
from verify.kernel.arithmetic.rigorous import precision
from verify.kernel.calculus import derivative
from verify.kernel.certificate import read_rational
from verify.kernel.goals import Unknown
from verify.kernel.points import NotDefined, sign_at
from verify.kernel.ranges import Span
from verify.kernel.smoothness import has_branches
from verify.kernel.terms import PI, ZERO, Expr, num
from verify.prover.search.zeros import solutions

_MAX_ZEROS = 24
_ROUNDS = 8
_ROOT_BITS = 128
_SCALES = [Fraction(10) ** k * m for k in range(-6, 7) for m in (1, 2, 5)]


def zeros(guard: Expr, lo: Real, hi: Real, touching: bool = True) -> list[Real]:
    """Points, in order, that include every zero strictly between the ends, or none if the guard is 0 throughout.

    Raises Unknown. The guard must be continuous. Without `touching`, a zero at which the sign stays may be left out.
    """
    if not guard.variables or vanishes(guard, lo, hi):
        return []
    exact, grid = exact_zeros(guard, lo, hi), set[Fraction]()
    for _ in range(_ROUNDS):
        found = in_order(exact + _sign_changes(guard, sorted(grid), exact))
        missed = [x for gap in pairwise([lo, *found, hi]) for x in _surprise(guard, *gap, touching)]
        if not missed:
            return found
        grid.update(missed, (x for x in _grid(lo, hi) if lo.compare(x) < 0 < hi.compare(x)))
    raise Unknown("the formula changes branch too often")


def exact_zeros(formula: Expr, lo: Real, hi: Real, scope: Scope = NO_PARAMETERS) -> list[Real]:
    """Some zeros in closed form, each between the ends for every value of the parameters."""
    found = []
    with suppress(Unknown):
        span = Span() if lo.scope or hi.scope else inner_box(lo, hi)["t"]
        candidates = list(solutions(formula, "t", scope.box.put("t", span)))
        for candidate in dict.fromkeys([*candidates, ZERO]):
            with suppress(Unknown, NotDefined):
                at = Real.checked(candidate, scope)
                if at.compare(lo) > 0 > at.compare(hi) and not at.put_into(formula, scope).compare(0):
                    found.append(at)
    return found


def vanishes(formula: Expr, lo: Real, hi: Real) -> bool:
    """Whether a formula that is analytic on the interval is evidently 0, which a part of the interval settles."""
    try:
        return not has_branches(formula) and is_zero(formula, inner_box(lo, hi))
    except Unknown:
        return False


def in_order(points: list[Real]) -> list[Real]:
    ordered = sorted(points, key=cmp_to_key(Real.compare))
    return ordered[:1] + [x for before, x in pairwise(ordered) if x.compare(before)]


def _grid(lo: Real, hi: Real) -> Iterator[Fraction]:
    yield between(lo, hi)
    yield from (Fraction(k, 2) for k in range(-80, 81))
    centres = [round(Fraction(float(end)), 9) for end in (lo, hi) if abs(float(end)) < 1e300]
    for centre in (Fraction(0), *centres):
        yield from (centre + way * scale for scale in _SCALES for way in (-1, 1))


def _sign_changes(guard: Expr, grid: list[Fraction], exact: list[Real]) -> list[Real]:
    """The zeros that the grid shows, but for those that have an exact one beside them."""
    with precision(PRECISIONS[0]):
        values = map(on_balls(guard), map(ball, grid))
        signs = [1 if v > 0 else -1 if v < 0 else _tie(guard, x) for x, v in zip(grid, values, strict=True)]
    known = [(x, side) for x, side in zip(grid, signs, strict=True) if side is not None]
    changes = [(a, b, side) for (a, before), (b, side) in pairwise(known) if before * side < 0]
    if len(changes) + signs.count(0) > _MAX_ZEROS:
        raise Unknown("the formula changes branch too often")
    new = [(a, b, side) for a, b, side in changes if not any(x.compare(a) > 0 > x.compare(b) for x in exact)]
    return [Real.of(x) for x, side in known if side == 0] + [_located(guard, *change) for change in new]


def _tie(guard: Expr, x: Fraction) -> int | None:
    return sign_at(guard, {"t": x}) if abs(x) < 1000 else None


def _located(guard: Expr, a: Fraction, b: Fraction, way: int) -> Real:
    with precision(PRECISIONS[2]):
        ends = crossing(on_balls(way * guard), ball(a).mid(), ball(b).mid(), _ROOT_BITS)
        for unit in (num(1), PI):
            ratio = fraction((ends.lo / Real(unit).ball()).mid(), 1) or Fraction(0)
            guess = Real.of(ratio.limit_denominator(10**6) * unit)
            with suppress(NotDefined, Unknown):
                if guess.ball().overlaps(ends.as_ball()) and not guess.put_into(guard).compare(0):
                    return guess
    lo, hi = fraction(ends.lo, -1), fraction(ends.hi, 1)
    root = None if lo is None or hi is None else Real(T, Root(way * guard, lo, hi))
    if root is None or not beside(way * derivative(guard, "t"), root).lo > 0:
        raise Unknown("a zero could not be isolated")
    return root


def _surprise(guard: Expr, lo: Real, hi: Real, touching: bool) -> list[Fraction]:
    """Nothing if the guard provably keeps its sign between two neighbouring points, and otherwise where it does not."""
    middle = between(lo, hi)
    if not (side := sign_at(guard, {"t": middle})):
        return [middle]
    for end in (end for end in (lo, hi) if end.root):
        values, slope = beside(side * guard, end), beside(derivative(guard, "t"), end)
        if not (values.lo > 0 or ((slope.lo > 0 or slope.hi < 0) and not end.put_into(guard).compare(0))):
            raise Unknown("two zeros are too close together")
    verdict = attempt(side * guard, ">" if touching else ">=", ZERO, {"t": proof_range(lo, hi)})
    if verdict.status == "undecided":
        raise Unknown("the prover could not show where the formula changes branch")
    return [middle, read_rational(verdict.witness["t"])] if verdict.witness else []

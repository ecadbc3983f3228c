"""Every zero of a continuous formula in t on an interval: in closed form where it peels, and otherwise isolated."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cmp_to_key, reduce
from itertools import pairwise
from operator import add as plus
from operator import mul as times

from flint import fmpq, fmpq_poly

from verify.analysis.proving import Scope, attempt
from verify.analysis.reals import (
    PRECISIONS,
    Real,
    Root,
    T,
    beside,
    between,
    crossing,
    inner_box,
    on_balls,
    over,
    proof_range,
)
from verify.kernel.algebra.normal_form import is_zero
from verify.kernel.arithmetic.interval import Interval, ball, fraction
from verify.kernel.arithmetic.rigorous import precision
from verify.kernel.calculus import derivative
from verify.kernel.certificate import read_rational
from verify.kernel.goals import Unknown
from verify.kernel.points import NotDefined, sign_at
from verify.kernel.ranges import Span
from verify.kernel.smoothness import has_branches
from verify.kernel.terms import HALF, PI, ZERO, Expr, add, call, mul, num, walk
from verify.prover.search.zeros import solutions
from verify.prover.search.zeros import zeros as simple_zeros

_MAX_DEGREE = 64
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
    try:
        found = preimages(guard, ZERO)
    except Unknown:
        return _searched(guard, lo, hi, touching)
    return in_order([x for x in found if x.compare(lo) > 0 > x.compare(hi)])


def candidate_zeros(formula: Expr, scope: Scope) -> list[Real]:
    """Formulas in the parameters, each defined for all their values, at which the formula may be 0."""
    found = []
    with suppress(Unknown):
        box = scope.box.put("t", Span())
        for at in dict.fromkeys((*solutions(formula, "t", box), *simple_zeros(formula, box, "t"))):
            with suppress(Unknown, NotDefined):
                found.append(Real.checked(at, scope))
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


def preimages(formula: Expr, level: Expr) -> list[Real]:
    """Points that include every solution of formula = level, by undoing one function after another. Raises Unknown."""
    if formula is T:
        return [Real.of(level)]
    moving = [arg for arg in formula.args if arg.variables]
    if len(moving) == 1 and (formula.op != "pow" or moving[0] is formula.args[0]):
        return [x for inner in _undone(formula, level) for x in preimages(moving[0], inner)]
    if formula.op == "mul" and level is ZERO and _sign(mul(*[a for a in formula.args if not a.variables])):
        return [x for factor in moving for x in preimages(factor, ZERO)]
    atoms = _atoms(formula)
    if len(atoms) != 1 or atoms[0] is formula or level.op != "num":
        raise Unknown("the equation does not peel")
    roots = _polynomial_roots(_polynomial(formula - level))
    if atoms[0] is T:
        return roots
    if any(root.root for root in roots):
        raise Unknown("a polynomial's root has no short closed form")
    return [x for root in roots for x in preimages(atoms[0], root.expr)]


def _sign(constant: Expr) -> int:
    return Real(constant).compare(0)


def _undone(formula: Expr, level: Expr) -> list[Expr]:
    """The values of the formula's one varying argument at which it can take this level."""
    level, fixed = Real.of(level).expr, [arg for arg in formula.args if not arg.variables]
    match formula.op:
        case "add":
            return [level - add(*fixed)]
        case "mul" if _sign(mul(*fixed)):
            return [level / mul(*fixed)]
        case "exp":
            return [call("log", level)] if _sign(level) > 0 else []
        case "log":
            return [call("exp", level)]
        case "atan":
            inside = _sign(PI / 2 - level) > 0 and _sign(PI / 2 + level) > 0
            return [call("sin", level) / call("cos", level)] if inside else []
        case "erfc" if level.op == "num" and not (0 < level.value < 2 and level.value != 1):
            return [ZERO] * (level.value == 1)
        case "ipow" | "pow" if way := _sign(exponent := fixed[0] if fixed else num(formula.value)):
            if not (side := _sign(level)):
                return [ZERO] * (way > 0)
            size = (side * level) ** (1 / exponent)
            if formula.op == "ipow" and formula.value % 2:
                return [side * size]
            return [] if side < 0 else [size] if formula.op == "pow" else [-size, size]
    raise Unknown(f"{formula.op} cannot be undone")


def _is_polynomial_step(part: Expr) -> bool:
    return part.op in ("add", "mul") or (part.op == "ipow" and 0 <= part.value <= _MAX_DEGREE)


def _atoms(formula: Expr) -> list[Expr]:
    """The parts in which the formula is a polynomial with rational coefficients."""
    leaves = walk(formula, into=lambda part: part.args if _is_polynomial_step(part) else ())
    return [part for part in leaves if part.op != "num" and not _is_polynomial_step(part)]


def rational_integral(formula: Expr, lo: Expr, hi: Expr) -> Fraction | None:
    """Of a polynomial in t with rational coefficients, between rational ends. None for anything else."""
    if lo.op == hi.op == "num" and set(_atoms(formula)) <= {T}:
        with suppress(Unknown):
            primitive = _polynomial(formula).integral()
            area = primitive(_polynomial(hi)[0]) - primitive(_polynomial(lo)[0])
            return Fraction(int(area.p), int(area.q))
    return None


def _polynomial(formula: Expr) -> fmpq_poly:
    """A polynomial in one atom, whichever that is."""
    if formula.op == "num":
        return fmpq_poly([fmpq(formula.value.numerator, formula.value.denominator)])
    if not _is_polynomial_step(formula):
        return fmpq_poly([0, 1])
    args = [_polynomial(arg) for arg in formula.args]
    result = args[0] ** formula.value if formula.op == "ipow" else reduce(plus if formula.op == "add" else times, args)
    if result.degree() > _MAX_DEGREE:
        raise Unknown("a polynomial's degree is too high")
    return result


def _polynomial_roots(polynomial: fmpq_poly) -> list[Real]:
    if polynomial.is_zero():
        raise Unknown("every number is a root")
    roots = []
    for factor, _ in polynomial.factor()[1]:
        c = [Fraction(int(x.p), int(x.q)) for x in factor.coeffs()]
        if len(c) == 2:
            roots.append(Real.of(-c[0] / c[1]))
        elif len(c) == 3:
            if (discriminant := c[1] ** 2 - 4 * c[0] * c[2]) > 0:
                roots += [Real.of((way * num(discriminant) ** HALF - c[1]) / (2 * c[2])) for way in (-1, 1)]
        else:
            guard = add(c[0], *[c[k] * T**k for k in range(1, len(c)) if c[k]])
            with precision(_ROOT_BITS + 16):
                real = [z.real for z, _ in factor.complex_roots() if z.imag.is_zero()]
                roots += [_isolated(guard, Interval.around(x)) for x in real]
    return roots


def _isolated(guard: Expr, ends: Interval) -> Real:
    """The zero in a narrow interval over which the guard changes sign."""
    lo, hi = fraction(ends.lo, -1), fraction(ends.hi, 1)
    with precision(PRECISIONS[1]):
        slope = over(derivative(guard, "t"), ends)
    if lo is None or hi is None or not (slope.lo > 0 or slope.hi < 0):
        raise Unknown("a zero could not be isolated")
    return Real(T, Root(guard if slope.lo > 0 else -guard, lo, hi))


def _searched(guard: Expr, lo: Real, hi: Real, touching: bool) -> list[Real]:
    """Find sign changes on a grid, and have the prover show that there are no others. Its witnesses join the grid."""
    grid = {x for x in _grid(lo, hi) if lo.compare(x) < 0 < hi.compare(x)}
    for _ in range(_ROUNDS):
        found = _sign_changes(guard, sorted(grid))
        missed = [x for gap in pairwise([lo, *found, hi]) for x in _surprise(guard, *gap, touching)]
        if not missed:
            return found
        grid.update(missed)
    raise Unknown("the formula changes branch too often")


def _grid(lo: Real, hi: Real) -> Iterator[Fraction]:
    yield between(lo, hi)
    yield from (Fraction(k, 2) for k in range(-80, 81))
    centres = [round(Fraction(float(end)), 9) for end in (lo, hi) if abs(float(end)) < 1e300]
    for centre in (Fraction(0), *centres):
        yield from (centre + way * scale for scale in _SCALES for way in (-1, 1))


def _sign_changes(guard: Expr, grid: list[Fraction]) -> list[Real]:
    with precision(PRECISIONS[0]):
        values = map(on_balls(guard), map(ball, grid))
        signs = [1 if v > 0 else -1 if v < 0 else _tie(guard, x) for x, v in zip(grid, values, strict=True)]
    known = [(x, side) for x, side in zip(grid, signs, strict=True) if side is not None]
    changes = [(a, b, side) for (a, before), (b, side) in pairwise(known) if before * side < 0]
    if len(changes) + signs.count(0) > _MAX_ZEROS:
        raise Unknown("the formula changes branch too often")
    return in_order([Real.of(x) for x, side in known if side == 0] + [_located(guard, *change) for change in changes])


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
    return _isolated(guard, ends)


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

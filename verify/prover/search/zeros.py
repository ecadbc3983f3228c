"""Where a formula vanishes, in closed form."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from flint import arb

from verify.kernel.algebra.normal_form import factored, is_zero, quotient, sign, simplified
from verify.kernel.arithmetic.evaluate import NoValue
from verify.kernel.arithmetic.interval import ball, fraction
from verify.kernel.arithmetic.rigorous import precision, taylor_coefficients
from verify.kernel.budget import remembered
from verify.kernel.calculus import derivative
from verify.kernel.goals import Box, Unknown
from verify.kernel.ranges import Span
from verify.kernel.rules import inside
from verify.kernel.terms import HALF, ONE, PI, ZERO, Expr, call, num, order, substitute, var
from verify.prover.search.forms import atoms, coefficients, grouped
from verify.prover.search.sampling import BITS, ball_at, guess, looks_defined, looks_zero, place

_HIGHEST_ORDER = 6


def solutions(expr: Expr, variable: str, box: Box) -> Iterator[Expr]:
    """Formulas for the roots in one variable, found by undoing one atom at a time. Some may be undefined."""
    for factor, n in factored(expr, box).factors:
        moving = [g for g in quotient(factor, box).generators if variable in g.variables]
        if n > 0 and len(moving) == 1:
            for value in _polynomial_roots(coefficients(factor, box, moving[0])):
                yield from _preimages(moving[0], value, variable, box)


def _polynomial_roots(by_degree: dict[int, Expr]) -> list[Expr]:
    degree, c = max(by_degree), by_degree.get(0, ZERO)
    if degree == 1:
        return [-c / by_degree[1]]
    if len(by_degree) == 2 and c is not ZERO:
        ratio = -c / by_degree[degree]
        return [ratio ** Fraction(1, degree), -((ratio if degree % 2 == 0 else -ratio) ** Fraction(1, degree))]
    if degree == 2:
        a, b = by_degree[2], by_degree[1]
        return [(-b + side * (b**2 - 4 * a * c) ** HALF) / (2 * a) for side in (1, -1)]
    return []


def _preimages(atom: Expr, value: Expr, variable: str, box: Box) -> Iterator[Expr]:
    if atom.op == "var":
        yield value
        return
    arguments = []
    if atom.op == "log":
        arguments = [call("exp", value)]
    elif atom.op in ("exp", "pow") and guess(value, box) == 1:
        arguments = [call("log", value) if atom.op == "exp" else value ** (1 / atom.args[1].value)]
    elif atom.op in ("sin", "cos") and value.op == "num":
        angles = (PI * Fraction(k, 6) for k in range(-24, 25))
        arguments = [angle for angle in angles if looks_zero(call(atom.op, angle) - value, box)]
    for argument in arguments:
        if looks_defined(argument, box):
            yield from solutions(atom.args[0] - argument, variable, box)


def is_inside(at: Expr, variable: str, box: Box) -> bool:
    if not looks_defined(at, box):
        return False
    return all(
        guess(gap.expr, box) == 1 and sign(gap.expr, box) in (1, None) for gap in inside(box[variable], [at], box)
    )


@remembered
def zeros(expr: Expr, box: Box, variable: str) -> tuple[Expr, ...]:
    """Values of the variable, inside its span, at which the formula is 0 whatever the other variables are."""
    found: list[Expr] = []
    for at in () if looks_zero(expr, box) else dict.fromkeys(_candidates(expr, box, variable)):
        try:
            if _seems_to_vanish(expr, variable, at, box) and is_inside(at, variable, box):
                at = simplified(at, box)
                if not any(looks_zero(at - other, box) for other in found):
                    found += [at] * is_zero(substitute(expr, {variable: at}), box)
        except Unknown:
            continue
    return tuple(sorted(found, key=lambda at: float(ball_at(at, box.generic_point()))))


def _seems_to_vanish(expr: Expr, variable: str, at: Expr, box: Box) -> bool:
    point = {name: ball_at(num(x), {}) for name, x in box.generic_point().items()}
    value = ball_at(expr, {**point, variable: ball_at(at, point)})
    return bool(value.is_finite() and value.contains(0))


def _candidates(expr: Expr, box: Box, variable: str) -> Iterator[Expr]:
    others = [var(name) for name in box if name != variable]
    yield from (ZERO, HALF, ONE, -ONE)
    for other in others:
        yield from (other, -other, 1 - other, 1 / other, other**2, other**HALF, call("exp", other), call("log", other))
    try:
        sources = [expr, *(derivative(expr, name) for name in box)]
        sources += [atom.args[0] - (atom.op == "log") for atom in atoms(expr, box)]
        for source in sources:
            yield from solutions(source, variable, box)
        parts = grouped(expr, box, lambda generator: variable in generator.variables).values()
        for factor in sorted({f for part in parts for f, _ in factored(part, box).factors}, key=order)[:8]:
            yield from (k * factor for k in (1, 2, -1, -2, Fraction(1, 2)))
    except Unknown:
        pass
    if not others:
        for x in _touching_points(expr, box, variable):
            for unit in (ONE, PI, *(g for g in quotient(expr, box).generators if not g.variables)):
                if (value := fraction(ball_at(x / unit, {}).mid(), 1)) is not None:
                    yield value.limit_denominator(10**6) * unit


def _touching_points(expr: Expr, box: Box, variable: str) -> Iterator[Expr]:
    """Approximate zeros, by Newton's method on f/f′ from each local minimum of a grid."""
    grid = [place(box[variable], Fraction(k, 41)) for k in range(1, 41)]
    values = [abs(ball_at(expr, {variable: x}, 128)) for x in grid]
    minima = [k for k in range(1, len(grid) - 1) if values[k] < values[k - 1] and values[k] < values[k + 1]]
    for k in minima[:4]:
        if (x := _newton(expr, variable, grid[k], Span(grid[k - 1], grid[k + 1]))) is not None:
            yield num(x)


def _newton(expr: Expr, variable: str, start: Fraction, span: Span) -> Fraction | None:
    x: Fraction | None = start
    with precision(BITS):
        for _ in range(7):
            if x is None or not span.holds(x):
                return None
            try:
                value, slope, half_bend = taylor_coefficients(expr, {variable: ball(x)}, {variable: arb(1)}, 3)
            except NoValue:
                return None
            step = value * slope / (slope * slope - 2 * value * half_bend)
            if not step.is_finite() or value.contains(0):
                break
            x = fraction((ball(x) - step).mid(), 1)
    return x


def multiplicity(expr: Expr, variable: str, at: Expr, box: Box) -> int:
    for m in range(_HIGHEST_ORDER + 1):
        if not _seems_to_vanish(expr, variable, at, box):
            return m
        expr = derivative(expr, variable)
    raise Unknown("the zero is of too high an order")

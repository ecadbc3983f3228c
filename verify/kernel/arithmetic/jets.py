"""A formula's value, gradient and Hessian in ball arithmetic, as one straight-line program that shares their parts."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from flint import arb

from verify.kernel.algebra.ring import ring
from verify.kernel.arithmetic.evaluate import NoValue
from verify.kernel.arithmetic.interval import ball
from verify.kernel.arithmetic.rigorous import BALLS
from verify.kernel.calculus import derivative
from verify.kernel.goals import Unknown
from verify.kernel.terms import ZERO, Expr, add, replace, var, walk

Operation = Callable[[arb, arb], arb]


class Jet(NamedTuple):
    """At a cell's centre the value and the gradient, and on the whole cell the Hessian, up to its diagonal."""

    value: arb
    gradient: list[arb]
    hessian: list[list[arb]]

    def inputs(self) -> list[arb]:
        return [self.value, *self.gradient, *(bend for row in self.hessian for bend in row)]

    def crossings(self, radii: list[arb]) -> list[arb]:
        """For each variable, a bound on how far the other variables move its slope within the cell."""
        bounds = [arb(0)] * len(radii)
        for i, row in enumerate(self.hessian):
            for j in range(i):
                size = row[j].abs_upper()
                bounds[i] += size * radii[j]
                bounds[j] += size * radii[i]
        return bounds

    def widened(self, radii: list[arb]) -> Jet:
        """With a value and a gradient that hold on the whole cell, by Taylor's theorem."""
        reach, slopes = arb(0), []
        for slope, row, radius, crossing in zip(self.gradient, self.hessian, radii, self.crossings(radii), strict=True):
            drift = crossing + row[-1].abs_upper() * radius
            reach += radius * (slope.abs_upper() + drift / 2)
            slopes.append(slope + arb(0, drift.abs_upper()))
        return Jet(self.value + arb(0, reach.abs_upper()), slopes, self.hessian)

    def less(self, multiplier: arb, other: Jet) -> Jet:
        def difference(own: list[arb], others: list[arb]) -> list[arb]:
            return [a - multiplier * b for a, b in zip(own, others, strict=True)]

        value = self.value - multiplier * other.value
        return Jet(value, difference(self.gradient, other.gradient), list(map(difference, self.hessian, other.hessian)))


def _power(exponent: Fraction, base: arb, _: arb) -> arb:
    """Between the values at the two ends where it is monotone, since a wide ball's own powers lose their sign."""
    is_whole = exponent.denominator == 1
    if base > 0 or (base < 0 and is_whole):
        power = exponent.numerator if is_whole else ball(exponent)
        return (base.lower() ** power).union(base.upper() ** power)
    if not is_whole:
        raise NoValue("a root may not be smooth here")
    return BALLS.integer_power(base, exponent.numerator)


def _real_power(base: arb, exponent: arb) -> arb:
    return BALLS.apply("exp", exponent * BALLS.apply("log", base))


def _function(name: str, x: arb, _: arb) -> arb:
    return BALLS.apply(name, x)


def _inner_polynomials(expr: Expr) -> list[Expr]:
    """The largest polynomials in several variables inside a formula that is not one."""
    plain: set[Expr] = set()
    for part in walk(expr):
        is_ring = part.op in ("num", "var", "add", "mul") or (part.op == "ipow" and part.value > 0)
        if is_ring and plain.issuperset(part.args):
            plain.add(part)
    reached = walk(expr, into=lambda part: () if part in plain else part.args)
    return [part for part in reached if part in plain and part is not expr and len(part.variables) > 1]


def _multiplied_out(polynomial: Expr) -> Expr:
    """If that is not much longer, since like terms then cancel exactly."""
    with suppress(Unknown):
        form = ring(polynomial)
        if form.denominator.is_one() and len(form.numerator) <= polynomial.size:
            return form.expr(form.numerator)
    return polynomial


class Program:
    """For a formula without branches or 0·log 0. The caller sets the precision, here and in `jet`.

    An inner polynomial has a program of its own, and enters the chain rule through its Taylor forms. They are much
    narrower than its terms' balls.
    """

    def __init__(self, expr: Expr, names: Sequence[str]) -> None:
        inner = _inner_polynomials(expr)
        self._inner = [Program(_multiplied_out(polynomial), names) for polynomial in inner]
        # No typed name holds a space. The order is that of `Jet.inputs`.
        pairs = [(i, j) for i in range(len(names)) for j in range(i + 1)]
        orders = [(), *((i,) for i in range(len(names))), *pairs]
        symbols = {(k, order): var(f" {k} {order}") for k in range(len(inner)) for order in orders}
        if any(symbol.value in names for symbol in symbols.values()):
            raise Unknown("a variable's name is reserved")

        def along(formula: Expr, i: int) -> Expr:
            chained = [
                derivative(formula, symbol.value) * symbols[k, tuple(sorted((*order, i), reverse=True))]
                for (k, order), symbol in symbols.items()
                if symbol.value in formula.variables and names[i] in inner[k].variables
            ]
            return add(derivative(formula, names[i]), *chained)

        expr = replace(expr, {polynomial: symbols[k, ()] for k, polynomial in enumerate(inner)})
        slopes = [along(expr, i) for i in range(len(names))]
        bends = [[along(slope, j) for j in range(i + 1)] for i, slope in enumerate(slopes)]
        leaves = [e for e in walk(ZERO, expr, *slopes, *(b for row in bends for b in row)) if not e.args]
        constants = [leaf for leaf in leaves if leaf.op != "var"]
        self._constants = [ball(leaf.value) if leaf.op == "num" else arb.pi() for leaf in constants]
        self._places = {leaf: k for k, leaf in enumerate([*map(var, names), *symbols.values(), *constants])}
        self._inputs = len(self._places)
        self._shared: dict[tuple[Operation, int, int], int] = {}
        self._value, self._gradient = self._place(expr), [self._place(slope) for slope in slopes]
        self._first_order = list(self._shared)
        self._hessian = [[self._place(bend) for bend in row] for row in bends]
        self._second_order = list(self._shared)
        self.length: int = len(self._first_order) + len(self._second_order)
        self.length += sum(program.length + 3 * len(names) ** 2 for program in self._inner)

    def _emit(self, operation: Operation, first: int, second: int) -> int:
        return self._shared.setdefault((operation, first, second), self._inputs + len(self._shared))

    def _place(self, expr: Expr) -> int:
        for part in walk(expr, into=lambda e: () if e in self._places else e.args):
            if part in self._places:
                continue
            args = [self._places[arg] for arg in part.args]
            if part.op in ("add", "mul"):  # in order of place, so that products share their beginnings
                place = reduce(partial(self._emit, getattr(operator, part.op)), sorted(args))
            elif part.op == "ipow" or (part.op == "pow" and part.args[1].op == "num"):
                exponent = Fraction(part.value if part.op == "ipow" else part.args[1].value)
                place = self._emit(partial(_power, exponent), args[0], 0)
            elif part.op == "pow":
                place = self._emit(_real_power, *args)
            else:
                place = self._emit(partial(_function, part.op), args[0], 0)
            self._places[part] = place
        return self._places[expr]

    def _run(self, steps: list[tuple[Operation, int, int]], point: list[arb]) -> list[arb]:
        values = point + self._constants
        append = values.append
        for operation, first, second in steps:
            append(operation(values[first], values[second]))
        return values

    def jet(self, centre: list[arb], radii: list[arb]) -> Jet:
        """Raises NoValue unless the formula is smooth around every point of the cell."""
        at_centre, on_cell = list(centre), [x + arb(0, radius) for x, radius in zip(centre, radii, strict=True)]
        for program in self._inner:
            jet = program.jet(centre, radii)
            at_centre += jet.inputs()
            on_cell += jet.widened(radii).inputs()
        wide, narrow = self._run(self._second_order, on_cell), self._run(self._first_order, at_centre)
        hessian = [[wide[place] for place in row] for row in self._hessian]
        return Jet(narrow[self._value], [narrow[place] for place in self._gradient], hessian)

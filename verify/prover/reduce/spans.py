"""Numbers that bound a variable whose range has formulas for ends. With them, a leaf can often forget those ends."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

from verify.kernel.arithmetic.evaluate import NoValue, evaluate
from verify.kernel.arithmetic.interval import Interval, fraction
from verify.kernel.arithmetic.rigorous import INTERVALS_WHERE_DEFINED, precision
from verify.kernel.binders import opaque_parts
from verify.kernel.logic.pointwise import split_bounds
from verify.kernel.ranges import Span
from verify.kernel.terms import Expr, call, conjuncts, num


def implied_bounds(variable: Expr, guard: Expr, known: Iterable[Expr]) -> Iterator[list[Expr]]:
    """For each end of the guard, the bounds on the variable that seem to follow, the strongest first."""
    spans, _ = split_bounds(list(known))
    for condition in conjuncts(guard):
        if condition.op not in ("<", "<=") or variable not in condition.args:
            continue
        side = 1 if condition.args[0] is variable else -1
        end = condition.args[side > 0]
        if end.op == "num" or opaque_parts(end):
            continue
        try:
            with precision(64):
                box = {name: Interval.between(*spans.get(name, Span())[:2]) for name in end.variables}
                values = evaluate(end, box, INTERVALS_WHERE_DEFINED)
        except NoValue:
            continue
        if (extreme := fraction(values.hi if side > 0 else values.lo, side)) is not None and abs(extreme) < 10**9:
            level = num(side * Fraction(math.ceil(side * extreme * 4 - Fraction(1, 10**12)), 4))
            yield [call(sign, *(variable, level)[::side]) for sign in ("<", "<=")]

"""Arithmetic on certified brackets, which keeps a closed form wherever its operands have one."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cmp_to_key

from flint import arb

from verify.activation.reals import PRECISIONS, Real, infinite_bracket
from verify.evidence import Bracket
from verify.kernel.arithmetic.interval import WHOLE_LINE, Interval
from verify.kernel.arithmetic.rigorous import precision
from verify.kernel.definitions import expand
from verify.kernel.goals import Unknown
from verify.syntax.parse import parse_expression

UNKNOWN = Bracket("-inf", "inf")


def exact_value(number: Bracket) -> Real | None:
    if number.exact in ("oo", "-oo"):
        return Real(infinite=1 if number.exact == "oo" else -1)
    return Real(expand(parse_expression(number.exact))) if number.exact else None


def ends(number: Bracket) -> tuple[Decimal, Decimal]:
    return Decimal(number.lo), Decimal(number.hi)


def negated(number: Bracket) -> Bracket:
    if value := exact_value(number):
        return infinite_bracket(-value.infinite) if value.infinite else Real.of(-value.expr).bracket()
    lo, hi = ends(number)
    return Bracket.between(hi.copy_negate(), lo.copy_negate())


def largest(numbers: Sequence[Bracket]) -> Bracket:
    floor = max(ends(number)[0] for number in numbers)
    rivals = [number for number in numbers if ends(number)[1] >= floor]
    values = {value: number for number in rivals if (value := exact_value(number))}
    if all(number.exact for number in rivals):
        with suppress(Unknown):
            return values[max(values, key=cmp_to_key(Real.compare))]
    return Bracket.between(floor, max(ends(number)[1] for number in rivals))


def smallest(numbers: Sequence[Bracket]) -> Bracket:
    return negated(largest([negated(number) for number in numbers]))


def quotient(above: Bracket, below: Bracket) -> Bracket:
    """Of two numbers that are not negative. Division by 0 gives ∞."""
    a, b = exact_value(above), exact_value(below)
    if ends(below)[1] == 0 or (a and a.infinite):
        return infinite_bracket(1)
    if b and b.infinite:
        return Real().bracket()
    if a and b:
        return Real.of(a.expr / b.expr).bracket()
    with precision(PRECISIONS[0]):
        zero = Interval.between(0, 0)
        return (_interval(above).max(zero) / _interval(below).max(zero)).max(zero).bracket()


def _interval(number: Bracket) -> Interval:
    lo = WHOLE_LINE.lo if "inf" in number.lo else arb(number.lo).lower()
    return Interval(lo, WHOLE_LINE.hi if "inf" in number.hi else arb(number.hi).upper())

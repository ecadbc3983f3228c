"""Pairs of scores that show a fall, or a rise that is too steep. Each is confirmed in exact or interval arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from verify.activation.pieces import value_at
from verify.activation.proving import attempt
from verify.activation.reals import PRECISIONS, Real, accurately, ball_bracket
from verify.evidence import Bracket, Verdict
from verify.kernel.arithmetic.interval import fraction
from verify.kernel.arithmetic.rigorous import precision
from verify.kernel.points import NotDefined, sign_at
from verify.kernel.reading import rational_text
from verify.kernel.terms import Expr, call, num, substitute

Sides = Callable[[Expr, Expr, Fraction], tuple[Expr, Expr]]
"""From a(t₁), a(t₂) and t₂ − t₁, the two sides of a claim left ≤ right."""

_MOST_DIGITS = 400


def no_fall(first: Expr, second: Expr, run: Fraction) -> tuple[Expr, Expr]:
    return first, second


def not_steep(first: Expr, second: Expr, run: Fraction) -> tuple[Expr, Expr]:
    return call("abs", second - first), num(run)


def refuted_near(formula: Expr, centre: Real, sides: Sides) -> Verdict | None:
    """The refutation at the widest pair of short decimals around a point that breaks the claim."""
    for t1, t2 in _pairs(centre):
        left, right = sides(substitute(formula, {"t": t1}), substitute(formula, {"t": t2}), t2 - t1)
        with suppress(NotDefined):
            if sign_at(left - right, {}) == 1 and (verdict := attempt(left, "<=", right)).status == "refuted":
                values = {f"a({decimal_text(t)})": _value(formula, t) for t in (t1, t2)}
                witness = {"t1": decimal_text(t1), "t2": decimal_text(t2)}
                return Verdict(
                    status="refuted", summary="", witness=witness, values=values, certificates=verdict.certificates
                )
    return None


def _value(formula: Expr, t: Fraction) -> Bracket:
    return ball_bracket(accurately(value_at(formula, Real.of(t)).ball))


def _pairs(centre: Real) -> Iterator[tuple[Fraction, Fraction]]:
    is_rational = centre.expr.op == "num"
    with precision(PRECISIONS[-1] // 2):
        middle = centre.expr.value if is_rational else fraction(centre.ball().mid(), 1) or Fraction(0)
    for digits in (*range(40), *range(40, _MOST_DIGITS, 10)):
        unit = Fraction(1, 10**digits)
        below, above = -(-middle // unit + 1) * unit, (middle // unit + 1) * unit
        yield below, above
        if is_rational:
            yield from ((below, middle), (middle, above))


def decimal_text(x: Fraction) -> str:
    """A terminating decimal as such, and any other rational as p/q."""
    places = next((k for k in range(x.denominator.bit_length() + 1) if 10**k % x.denominator == 0), None)
    return rational_text(x) if places is None else format(Decimal(f"{rational_text(x * 10**places)}e-{places}"), "f")

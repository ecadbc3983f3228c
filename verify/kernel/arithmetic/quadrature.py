"""Enclosures of finite sums, finite products and proper integrals that have no parameter."""

from __future__ import annotations

import heapq
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from verify.kernel.arithmetic.evaluate import NoValue, evaluate
from verify.kernel.arithmetic.interval import WHOLE_LINE, Interval, ball
from verify.kernel.arithmetic.rigorous import BALLS, INTERVALS, taylor_coefficients
from verify.kernel.budget import spend
from verify.kernel.terms import Expr

_ORDER = 12
"""Even, so that the remainder's power of the offset keeps its sign."""
_MOST_CELLS = 3000


def enclose_terms(op: str, body: Expr, variable: str, indices: range) -> arb:
    """A sum or a product. Raises NoValue if a term may be undefined."""
    total = arb(0 if op == "sum" else 1)
    for k in indices:
        spend(body.size / 100)
        term = evaluate(body, {variable: arb(k)}, BALLS)
        total = total + term if op == "sum" else total * term
    return total


class _Cell(NamedTuple):
    rank: float
    """The widest enclosure comes first."""
    lo: Fraction
    hi: Fraction
    value: Interval


def _cell(body: Expr, variable: str, lo: Fraction, hi: Fraction) -> _Cell:
    spend(2 + body.size / 5)
    span, radius = Interval.between(lo, hi), ball((hi - lo) / 2)
    try:  # Taylor's theorem about the middle, where the odd powers integrate to 0
        coefficients = taylor_coefficients(body, {variable: ball((lo + hi) / 2)}, {variable: arb(1)}, _ORDER)
        coefficients.append(taylor_coefficients(body, {variable: span.as_ball()}, {variable: arb(1)}, _ORDER + 1)[-1])
        terms = [2 * coefficients[k] * radius ** (k + 1) / (k + 1) for k in range(0, _ORDER + 1, 2)]
        candidates = [Interval.around(sum(terms, arb(0)))]
    except NoValue:
        candidates = []
    try:  # at a kink, a jump or the root of 0, the integrand is merely bounded
        candidates.append(evaluate(body, {variable: span}, INTERVALS) * Interval.around(2 * radius))
    except NoValue:
        candidates.append(WHOLE_LINE)
    best = min(candidates, key=_width)
    return _Cell(-_width(best), lo, hi, best)


def _width(value: Interval) -> float:
    """Its logarithm, which no scale overflows."""
    width = value.hi - value.lo
    return float("inf") if not width.is_finite() else float(width.log()) if width > 0 else float("-inf")


def enclose_integral(body: Expr, variable: str, tolerance: arb) -> Interval:
    """The integral over [0,1]. It is finite only if the integrand is bounded, and so has an integral."""
    cells = [_cell(body, variable, Fraction(0), Fraction(1))]
    while len(cells) < _MOST_CELLS and -cells[0].rank > float((tolerance / len(cells)).log()):
        _, lo, hi, _ = heapq.heappop(cells)
        for half in ((lo, (lo + hi) / 2), ((lo + hi) / 2, hi)):
            heapq.heappush(cells, _cell(body, variable, *half))
    return sum((cell.value for cell in cells[1:]), cells[0].value)

"""Signs on a small box, in interval arithmetic. The caller sets the precision."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import combinations

from flint import arb

from verify.kernel.arithmetic.evaluate import NoValue, evaluate
from verify.kernel.arithmetic.interval import Interval, ball
from verify.kernel.arithmetic.rigorous import BALLS, INTERVALS, INTERVALS_WHERE_DEFINED, taylor_coefficients
from verify.kernel.ranges import Span
from verify.kernel.smoothness import has_branches
from verify.kernel.terms import Expr

Cell = Mapping[str, Span]
_TAYLOR_ORDER = 8


def halves(cell: Cell, variable: str) -> tuple[Cell, Cell]:
    span = cell[variable]
    return {**cell, variable: Span(span.lo, span.middle)}, {**cell, variable: Span(span.middle, span.hi)}


def is_positive_on(expr: Expr, cell: Cell, strict: bool) -> bool:
    """Whether an enclosure over the closed cell is ≥ 0, or > 0.

    A formula with branches is also checked to be defined there. One without is enclosed where it is defined.
    """
    spans = {name: Interval.between(span.lo, span.hi) for name, span in cell.items()}
    if all(span.lo.is_finite() and span.hi.is_finite() for span in spans.values()):
        try:
            if _centred_lower_bound(expr, cell, spans) > 0:
                return True
        except NoValue:
            pass
    try:
        lowest = evaluate(expr, spans, INTERVALS if has_branches(expr) else INTERVALS_WHERE_DEFINED).lo
    except NoValue:
        return False
    return bool(lowest > 0 or (lowest >= 0 and not strict))


def _centred_lower_bound(expr: Expr, cell: Cell, spans: Mapping[str, Interval]) -> arb:
    """Taylor's theorem about the cell's centre. It raises NoValue unless the formula is smooth on the cell."""
    centre = {name: ball(span.middle) for name, span in cell.items()}
    whole = {name: span.as_ball() for name, span in spans.items()}
    offsets = {name: whole[name] - centre[name] for name in cell}
    order = _TAYLOR_ORDER if len(cell) == 1 else 2

    def along(at: Mapping[str, arb], *names: str, terms: int) -> list[arb]:
        return taylor_coefficients(expr, at, dict.fromkeys(names, arb(1)), terms)

    remainders = {name: along(whole, name, terms=order + 1)[-1] for name in cell}
    value = evaluate(expr, centre, BALLS)
    for name, d in offsets.items():
        _, slope, *higher = along(centre, name, terms=order)
        bend = remainders[name]
        for coefficient in reversed(higher):
            bend = bend * d + coefficient
        value += slope * d + (Interval.around(bend) * Interval.around(d) ** 2).lo
    for x, y in combinations(cell, 2):  # the mixed derivative, by polarisation
        value += (along(whole, x, y, terms=3)[-1] - remainders[x] - remainders[y]) * offsets[x] * offsets[y]
    return value

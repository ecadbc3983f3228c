"""Signs on a small box, in interval arithmetic. The caller sets the precision."""

from __future__ import annotations

from collections.abc import Mapping

from flint import arb

from verify.formula.domain import Span
from verify.formula.evaluate import NoValue, evaluate
from verify.formula.interval import Interval, ball
from verify.formula.rigorous import BALLS, INTERVALS, INTERVALS_WHERE_DEFINED, taylor_coefficients
from verify.formula.tree import Expr
from verify.inequality.kernel.smoothness import has_branches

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
    """Taylor's form in one variable and the mean-value form in more. Both raise NoValue unless the formula is smooth."""
    centre = {name: ball(span.middle) for name, span in cell.items()}
    whole = {name: span.as_ball() for name, span in spans.items()}
    offsets = {name: whole[name] - centre[name] for name in cell}
    if len(cell) != 1:
        slopes = {name: taylor_coefficients(expr, whole, {name: arb(1)}, 2)[1] for name in cell}
        return sum((slopes[name] * offsets[name] for name in cell), evaluate(expr, centre, BALLS))
    (name,) = cell
    value = taylor_coefficients(expr, whole, {name: arb(1)}, _TAYLOR_ORDER + 1)[-1]
    for coefficient in reversed(taylor_coefficients(expr, centre, {name: arb(1)}, _TAYLOR_ORDER)):
        value = value * offsets[name] + coefficient
    return value

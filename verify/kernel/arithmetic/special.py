"""Enclosures of log Γ and its derivatives, of Lambert's W and of the inverse error function.

Arb is sharp at a point, but wide or nan on a broad ball. So each function is evaluated at the ends, between which it
is monotone or convex.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from flint import arb, arb_series

from verify.kernel.arithmetic.interval import INFINITY, MINUS_INFINITY, Interval

_ZERO, _ONE = arb(0), arb(1)
_BELOW_LGAMMA = -arb(249) / 2048
"""−0.12158…, which is exact in binary. The least value of log Γ on (0,∞) is −0.12148…."""


def _on_ball(at_point: Callable[[arb], arb], on_interval: Callable[[Interval], Interval], x: arb) -> arb:
    is_narrow = x.rel_accuracy_bits() > 40
    return at_point(x) if is_narrow else on_interval(Interval.around(x)).as_ball()


def _polygamma(order: int, x: arb) -> arb:
    """The derivative of log Γ of this order, by Hurwitz's zeta function from the second on."""
    if not x > 0:
        return arb.nan()
    if order < 2:
        return x.digamma() if order else x.lgamma()
    return (-1) ** order * math.factorial(order - 1) * arb(order).zeta(x)


def polygamma_interval(order: int, x: Interval) -> Interval:
    at = partial(_polygamma, order)
    if order == 0:
        return _lgamma_interval(x)
    if order % 2:
        return x.image(at, MINUS_INFINITY, INFINITY if order == 1 else _ZERO)
    return -x.image(lambda end: -at(end), MINUS_INFINITY, _ZERO)


def _lgamma_interval(x: Interval) -> Interval:
    """log Γ is convex: it is greatest at an end, and lies above its tangents."""
    slope = polygamma_interval(1, x)
    at = partial(_polygamma, 0)
    if slope.lo >= 0:
        return x.image(at, _BELOW_LGAMMA, INFINITY)
    if slope.hi <= 0:
        return -x.image(lambda end: -at(end), MINUS_INFINITY, -_BELOW_LGAMMA)
    first, last = Interval.around(at(x.lo)), Interval.around(at(x.hi))
    tangent = first + slope * Interval.around(x.hi - x.lo)
    return Interval(max(tangent.lo, _BELOW_LGAMMA), max(first.hi, last.hi))


def polygamma_ball(order: int, x: arb) -> arb:
    return _on_ball(partial(_polygamma, order), partial(polygamma_interval, order), x)


def polygamma_series(order: int, x: arb_series) -> arb_series:
    taylor = [polygamma_ball(order + k, x[0]) / math.factorial(k) for k in range(x.prec)]
    offset = arb_series([0, *(x[k] for k in range(1, x.prec))], prec=x.prec)
    total = arb_series([0], prec=x.prec)
    for coefficient in reversed(taylor):
        total = total * offset + coefficient
    return total


def _solved(start: arb, slope: Callable[[arb_series], arb_series], x: arb_series) -> arb_series:
    """The series y with y(0) = start and y′ = slope(y)·x′. Each of Picard's iterations settles one more term."""
    y = arb_series([start], prec=1)
    for _ in range(x.prec - 1):
        y = (slope(y) * x.derivative()).integral() + start
    return y


def lambertw_interval(x: Interval) -> Interval:
    return x.image(arb.lambertw, -_ONE, INFINITY)


def lambertw_ball(x: arb) -> arb:
    return _on_ball(arb.lambertw, lambertw_interval, x)


def lambertw_series(x: arb_series) -> arb_series:
    start = lambertw_ball(x[0])
    if not start > -1:
        return arb_series([arb.nan()], prec=x.prec)
    return _solved(start, lambda w: (-w).exp() * (1 + w).inv(), x)


def erfinv_interval(x: Interval) -> Interval:
    return x.image(arb.erfinv, MINUS_INFINITY, INFINITY)


def erfinv_ball(x: arb) -> arb:
    return _on_ball(arb.erfinv, erfinv_interval, x)


def erfinv_series(x: arb_series) -> arb_series:
    return _solved(erfinv_ball(x[0]), lambda y: (y * y).exp() * (arb.pi().sqrt() / 2), x)

"""Rigorous integrals of a formula in t, by Arb's Gauss–Legendre rule with its bounds on complex ellipses."""

from __future__ import annotations

import math
from fractions import Fraction
from itertools import pairwise

from flint import acb, arb, ctx

from verify.analysis.reals import over
from verify.approximate import NATIVE
from verify.kernel.arithmetic.evaluate import Arithmetic, NoValue, evaluate
from verify.kernel.arithmetic.interval import Interval, ball
from verify.kernel.definitions import DEFINITIONS, definition, expand
from verify.kernel.functions import FUNCTIONS
from verify.kernel.smoothness import has_branches
from verify.kernel.terms import Expr

_EVALUATIONS = 60
"""For each bit of precision, in one stretch."""
_MOST_STEPS = 400
_NATIVE = ("tanh", "asinh", "erf")  # On a wide ball, Arb's own are much sharper than their definitions.


class _Analytic(Arithmetic[acb]):
    """A value is returned only if the formula continues analytically over the whole complex ball."""

    native = NATIVE

    def number(self, value: Fraction) -> acb:
        return acb(ball(value))

    def pi(self) -> acb:
        return acb.pi()

    def integer_power(self, base: acb, n: int) -> acb:
        return base**n

    def apply(self, function: str, *args: acb) -> acb:
        z = args[0]
        if function in ("abs", "min", "max"):
            other = -z if function == "abs" else args[1]
            return other if self.compare("<", z, other) == (function != "min") else z
        if function in ("log", "pow"):
            return z.log(analytic=True) if function == "log" else (args[1] * z.log(analytic=True)).exp()
        if function in ("atan", "asinh") and z.real.contains(0) and not abs(z.imag) < 1:
            raise NoValue("the ball meets a branch cut")
        if function == "asinh" and abs(z.real) > 2:  # This form has no cancellation, on either side.
            way = 1 if z.real > 0 else -1
            return way * self.apply("log", way * z * (1 + (1 + (1 / z) ** 2).sqrt(analytic=True)))
        if function == "logaddexp":
            low, high = sorted(args, key=lambda w: w.real.mid())
            return high + self.apply("log", 1 + (low - high).exp())
        if function in ("exp", "sin", "cos", "atan", "erfc") or function in _NATIVE:
            return getattr(z, function)()
        if function in FUNCTIONS:
            raise NoValue(f"{function} is not known to be holomorphic here")
        return evaluate(definition(function), dict(zip(DEFINITIONS[function].parameters, args, strict=True)), self)

    def compare(self, comparison: str, left: acb, right: acb) -> bool:
        gap = (right - left).real
        if gap > 0 or gap < 0:
            return gap > 0 and comparison != "=="
        raise NoValue("the formula may change branch here")


_ANALYTIC = _Analytic()


def integral(formula: Expr, level: arb, lo: arb, hi: arb) -> arb:
    """∫(level − formula) between finite ends, to about two thirds of the working precision where that is feasible."""

    start, stop = (Interval(end, end) for end in (lo.lower(), hi.upper()))

    def on_the_line(z: acb) -> acb:
        """Intervals are sharper than wide balls, and can stop short of a singularity at an end."""
        return acb(level - over(formula, Interval.around(z.real).max(start).min(stop)).as_ball())

    def integrand(z: acb, analytic: bool) -> acb:
        if not analytic and not z.real.rel_accuracy_bits() > 32:
            return on_the_line(z)
        try:
            return level - evaluate(formula, {"t": z}, _ANALYTIC)
        except NoValue:
            return acb(arb.nan()) if analytic else on_the_line(z)

    goal = arb(2) ** -(2 * ctx.prec // 3)
    marks = [lo, *_marks(lo, hi, has_branches(expand(formula))), hi]
    sizes = [
        (b - a) * abs(integrand(acb((a + (b - a) * x).mid()), False)) for a, b in pairwise(marks) for x in (0, 0.5, 1)
    ]
    # The middle of a stretch shows the integral's size better than its ends, where a tail may have hardly begun.
    scale = max((size.mid() for size in sizes[1::3] if size.is_finite()), default=arb(0))
    scale = scale.max(max((size.mid() for size in sizes if size.is_finite()), default=arb(0)) * 2.0**-16)
    total = arb(0)
    for a, b in pairwise(marks):
        limits = {"eval_limit": _EVALUATIONS * ctx.prec, "depth_limit": 4 * ctx.prec}
        total += acb.integral(integrand, a, b, rel_tol=goal, abs_tol=(scale * goal).mid(), **limits).real
    return total


def _marks(lo: arb, hi: arb, has_kinks: bool) -> list[arb]:
    """Cuts that give each stretch a budget of its own: powers of 4 along a tail, and short steps among kinks."""
    if has_kinks:
        count = math.ceil(min(_MOST_STEPS, 2 * float(hi - lo)))
        return [(lo + (hi - lo) * k / count).mid() for k in range(1, count)]
    reach = abs(lo).max(abs(hi)).max(arb(1))
    sizes = [arb(4) ** k for k in range(2, min(600, int(float(reach.log().mid()) * 0.73) + 2))]
    return [x for x in (*[-size for size in reversed(sizes)], *sizes) if lo < x < hi]

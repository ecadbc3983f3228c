"""The exact sign of a formula at a rational point, ties included."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction

from verify.kernel.algebra.normal_form import sign
from verify.kernel.arithmetic.evaluate import Arithmetic, NoValue, evaluate
from verify.kernel.arithmetic.interval import Interval, fraction
from verify.kernel.arithmetic.rigorous import INTERVALS, enclose, precision
from verify.kernel.budget import spend
from verify.kernel.functions import KINKS, record
from verify.kernel.goals import Box, Unknown
from verify.kernel.terms import PI, ZERO, Expr, call, holds, num

Point = Mapping[str, Fraction]
NO_VARIABLES = Box({})


class NotDefined(ArithmeticError):
    """The formula is certainly undefined at this point. The message says why."""


def _enclosed_sign(expr: Expr, point: Point, precisions: tuple[int, ...]) -> int | None:
    for bits in precisions:
        spend((1 + min(expr.size, 2000) / 20) * (1 + (bits / 2000) ** 2))
        with precision(bits):
            try:
                value = evaluate(expr, {name: Interval.between(x, x) for name, x in point.items()}, INTERVALS)
            except NoValue:
                continue
        if value.lo > 0 or value.hi < 0:
            return 1 if value.lo > 0 else -1
        if value.lo.is_zero() and value.hi.is_zero():
            return 0
    return None


def _constant_sign(smooth_constant: Expr) -> int:
    if smooth_constant.op == "num":
        return int(smooth_constant.value > 0) - int(smooth_constant.value < 0)
    if (found := _enclosed_sign(smooth_constant, {}, (128, 1024))) is not None:
        return found
    with suppress(Unknown):  # exact cancellation shows a tie, and also a tiny rest such as 1 − erf(3000)²
        if (found := sign(smooth_constant, NO_VARIABLES)) is not None:
            return found
    if (found := _enclosed_sign(smooth_constant, {}, (8192, 40_000))) is None:
        raise Unknown("a number is too near 0 to tell its sign")
    return found


def _floor(constant: Expr) -> int:
    if constant.op == "num":
        return math.floor(Fraction(constant.value))
    for digits in (32, 1000):
        with suppress(NoValue):
            above = fraction(enclose(constant, {}, digits).hi, 1)
            for n in () if above is None else (math.floor(above), math.floor(above) - 1):
                if _constant_sign(constant - n) >= 0:  # the constant is below n + 1, by the enclosure or the last turn
                    return n
    raise Unknown("a number is too large to round")


def _applied(name: str, x: Expr) -> Expr:
    function = record(name)
    if function.domain is None or function.derivative is None:
        raise Unknown(f"{name} is not known to be smooth")
    if all(_constant_sign(gap) > 0 for gap in function.domain.gaps(x)):
        return call(name, x)
    edge = function.domain.lo
    if function.edge_value is not None and edge is not None and _constant_sign(x - edge) == 0:
        return function.edge_value
    raise NotDefined(f"it takes {function.outside}")


class _Exact(Arithmetic[Expr]):
    """Numbers as smooth formulas without variables: every branch is settled and every argument is checked."""

    def number(self, value: Fraction) -> Expr:
        return num(value)

    def pi(self) -> Expr:
        return PI

    def integer_power(self, base: Expr, n: int) -> Expr:
        if n < 0 and not _constant_sign(base):
            raise NotDefined("it divides by 0")
        return base**n

    def apply(self, function: str, *args: Expr) -> Expr:
        x = args[0]
        if function in KINKS:
            other = -x if function == "abs" else args[1]
            smaller, larger = (x, other) if self.compare("<", x, other) else (other, x)
            return smaller if function == "min" else larger
        if function == "floor":
            return num(_floor(x))
        if function in ("log", "pow") and (side := _constant_sign(x)) <= 0:
            if function == "pow" and side == 0 and _constant_sign(args[1]) > 0:
                return ZERO
            operation = "the logarithm" if function == "log" else "a root or real power"
            raise NotDefined(f"it takes {operation} of {'a negative number' if side else '0'}")
        return call(function, *args) if function in ("log", "pow") else _applied(function, x)

    def compare(self, comparison: str, left: Expr, right: Expr) -> bool:
        return holds(comparison, _constant_sign(right - left))


def value_at(expr: Expr, point: Mapping[str, Fraction | Expr]) -> Expr:
    """The exact value at a point whose coordinates are rationals or smooth constants. Raises NotDefined or Unknown."""
    return evaluate(expr, {name: x if isinstance(x, Expr) else num(x) for name, x in point.items()}, _Exact())


def sign_at(expr: Expr, point: Point) -> int | None:
    """−1, 0 or +1, or None if that cannot be told. Raises NotDefined."""
    if (found := _enclosed_sign(expr, point, (128,))) is not None:
        return found
    try:
        return _constant_sign(value_at(expr, point))
    except Unknown:
        return None

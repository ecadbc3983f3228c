"""The core functions, one record each. Every other function is defined by a formula in these: see `definitions`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from verify.kernel.terms import PI, Expr, call


@dataclass(frozen=True)
class Function:
    arity: int = 1
    derivative: Callable[[Expr], Expr] | None = None
    """For a smooth core function of one argument."""


FUNCTIONS: dict[str, Function] = {
    "exp": Function(derivative=lambda x: call("exp", x)),
    "log": Function(derivative=lambda x: 1 / x),
    "sin": Function(derivative=lambda x: call("cos", x)),
    "cos": Function(derivative=lambda x: -call("sin", x)),
    "atan": Function(derivative=lambda x: 1 / (1 + x**2)),
    "erfc": Function(derivative=lambda x: -2 * call("exp", -(x**2)) / PI ** Fraction(1, 2)),
    "pow": Function(2),  # for x > 0, or x = 0 < y
    "abs": Function(),
    "min": Function(2),
    "max": Function(2),
    "xlog": Function(3),  # u·log(v), and 0 at u = 0: see `convention`
}

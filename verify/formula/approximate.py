"""The arithmetics that round: NumPy's floats and mpmath. Their results are never evidence on their own."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
from numpy.typing import ArrayLike, NDArray

from verify.formula.evaluate import Arithmetic, NoValue, evaluate
from verify.formula.primitives import FUNCTIONS
from verify.formula.tree import Expr, holds

Array = NDArray[np.float64]
_LARGEST_FLOAT = Fraction(np.finfo(float).max)


class _Floats(Arithmetic[Any]):
    has_ufuncs = True

    def number(self, value: Fraction) -> Any:
        return np.float64(value if abs(value) <= _LARGEST_FLOAT else np.inf if value > 0 else -np.inf)

    def pi(self) -> Any:
        return np.float64(np.pi)

    def integer_power(self, base: Any, n: int) -> Any:
        return base ** self.number(Fraction(n))

    def apply(self, function: str, *args: Any) -> Any:
        module, _, name = (FUNCTIONS[function].ufunc or "").rpartition(".")
        return getattr(importlib.import_module(module), name)(*args)

    def compare(self, comparison: str, left: Any, right: Any) -> Any:
        return left < right if comparison == "<" else left <= right if comparison == "<=" else left == right

    def choose(self, condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        return np.where(condition, then(), otherwise())


def evaluate_floats(expr: Expr, point: Mapping[str, ArrayLike]) -> Array:
    """The formula over arrays, with no warning: nan or ±inf where it is undefined or overflows."""
    arrays = {name: np.asarray(values, dtype=float) for name, values in point.items()}
    with np.errstate(all="ignore"):
        value = np.asarray(evaluate(expr, arrays, _Floats()), dtype=float)
    shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    return value if value.shape == shape else np.full(shape, value)


class Multiprecision(Arithmetic[Any]):
    """mpmath at a precision of its own, which leaves mpmath's global one alone."""

    def __init__(self, digits: int) -> None:
        self.mp = mpmath.mp.clone()
        self.mp.dps = digits

    def number(self, value: Fraction) -> Any:
        return self.mp.mpf(value.numerator) / value.denominator

    def pi(self) -> Any:
        return +self.mp.pi

    def integer_power(self, base: Any, n: int) -> Any:
        if n < 0 and base == 0:
            raise NoValue("division by 0")
        return base**n

    def apply(self, function: str, *args: Any) -> Any:
        x = args[0]
        if function in ("abs", "min", "max"):
            return abs(x) if function == "abs" else min(args) if function == "min" else max(args)
        if function == "pow":
            return x if x == 0 and args[1] > 0 else self.apply("exp", args[1] * self.apply("log", x))
        if function == "log" and x <= 0:
            raise NoValue("a logarithm's argument is not positive")
        if function not in ("log", "atan") and abs(x) > 1e100:
            raise NoValue("an argument is too large")
        return getattr(self.mp, function)(x)

    def compare(self, comparison: str, left: Any, right: Any) -> bool:
        return holds(comparison, right - left)

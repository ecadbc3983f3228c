"""Derivatives of formulas in core functions."""

from __future__ import annotations

from functools import lru_cache

from verify.kernel.functions import record
from verify.kernel.goals import Unknown
from verify.kernel.terms import ONE, ZERO, Expr, add, call, mul, walk


@lru_cache(maxsize=20_000)
def derivative(expr: Expr, variable: str) -> Expr:
    """∂expr/∂variable wherever the formula is smooth. At a kink or a jump the result means nothing."""
    slopes: dict[Expr, Expr] = {}

    def moves(part: Expr) -> bool:
        return variable in part.variables and not part.is_condition

    for part in walk(expr, into=lambda part: part.args if moves(part) else ()):
        slopes[part] = _chain_rule(part, [slopes[arg] for arg in part.args]) if moves(part) else ZERO
    return slopes[expr]


def _times(*factors: Expr | int) -> Expr:
    return ZERO if ZERO in factors else mul(*factors)


def _chain_rule(expr: Expr, slopes: list[Expr]) -> Expr:
    args = expr.args
    match expr.op:
        case "var":
            return ONE
        case "add":
            return add(*slopes)
        case "mul":
            return add(*[_times(*args[:i], slope, *args[i + 1 :]) for i, slope in enumerate(slopes)])
        case "ipow":
            n = expr.value
            return _times(n, ONE if n == 1 else args[0] ** (n - 1), slopes[0]) if n else ZERO
        case "pow":
            base, exponent = args
            lowered = call("pow", base, exponent - 1)
            return _times(exponent, lowered, slopes[0]) + _times(expr, call("log", base), slopes[1])
        case "xlog":
            return _times(slopes[0], call("log", args[1])) + _times(args[0], slopes[1], 1 / args[1])
        case "if":
            return call("if", args[0], slopes[1], slopes[2])
        case "abs":
            return call("if", call("<", args[0], 0), -slopes[0], slopes[0])
        case "min":
            return call("if", call("<", *args), *slopes)
        case "max":
            return call("if", call("<", *args), *reversed(slopes))
    outer = record(expr.op).derivative
    if outer is None:
        raise Unknown(f"no derivative of {expr.op} is known")
    return _times(outer(args[0]), slopes[0])

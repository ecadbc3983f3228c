"""What `diff` means: the derivative, as a formula that is undefined wherever the chain rule may not apply."""

from __future__ import annotations

from verify.kernel.binders import abstraction
from verify.kernel.calculus import derivative
from verify.kernel.definitions import expand
from verify.kernel.goals import Unknown
from verify.kernel.terms import COMPARISONS, UNDEFINED, Expr, call, combine, mul, parts, replace, var

_TOTAL = ("num", "var", "pi", "add", "mul", "exp", "sin", "cos", "atan", "erfc")
"""Operations that are smooth everywhere."""


def differentiated(expr: Expr, variable: str, order: int = 1) -> Expr:
    """Raises Unknown if the variable stands inside a sum, a mean, a floor or the like."""
    names = abstraction([expr, var(variable)])  # no part may take the name of the variable, used or not
    if any(variable in part.variables for part in names):
        raise Unknown(f"{variable} stands inside a term that has no rule for its derivative")
    slope = formula = expand(replace(expr, names))
    for _ in range(order):
        slope = derivative(slope, variable)
    if not all(part.op in _TOTAL or (part.op == "ipow" and part.value >= 0) for part in parts(formula)):
        slope += mul(0, _without_kinks(formula, variable))  # 1/x alone would not show that log x needs x > 0
    return replace(slope, {name: part for part, name in names.items()})


def _without_kinks(formula: Expr, variable: str) -> Expr:
    """A formula that is defined only where this one is, and keeps to one branch nearby."""
    done: dict[Expr, Expr] = {}
    for part in parts(formula):
        args = tuple(done[arg] for arg in part.args)
        if variable in part.variables and part.op in ("abs", "min", "max", *COMPARISONS):
            tie = call("==", args[0], 0 if part.op == "abs" else args[1])
            args = (call("if", tie, UNDEFINED, args[0]), *args[1:])
        done[part] = combine(part.op, args, part.value)
    return done[formula]

"""Replace defined functions (tanh, kl, relu, …) by their definitions."""

from __future__ import annotations

from functools import cache, lru_cache

from verify.formula.parse import parse_expression
from verify.formula.primitives import FUNCTIONS
from verify.formula.tree import Expr, add, combine, parts, split_coefficient, substitute

_DEFINED = {name for name, function in FUNCTIONS.items() if function.definition}


@lru_cache(maxsize=4096)
def expand(expr: Expr, keep_ufuncs: bool = False) -> Expr:
    """The same formula in core functions, or in the functions that NumPy and SciPy have."""
    if not any(part.op in _DEFINED for part in parts(expr)):
        return expr
    done: dict[Expr, Expr] = {}
    for part in parts(expr):
        args = tuple(done[arg] for arg in part.args)
        function = FUNCTIONS.get(part.op)
        if function is None or function.definition is None or (keep_ufuncs and function.ufunc):
            done[part] = _spread(args) if part.op == "add" else combine(part.op, args, part.value)
        else:
            body = expand(definition(part.op), keep_ufuncs)
            done[part] = substitute(body, dict(zip(function.parameters, args, strict=True)))
    return done[expr]


def _spread(terms: tuple[Expr, ...]) -> Expr:
    """The sum with its numbers brought together, so that 1 − erf(x) becomes erfc(x) and keeps its digits."""
    spread: list[Expr] = []
    for term in terms:
        coefficient, rest = split_coefficient(term)
        has_number = rest.op == "add" and any(inner.op == "num" for inner in rest.args)
        spread += [coefficient * inner for inner in rest.args] if has_number else [term]
    return add(*spread)


@cache
def definition(name: str) -> Expr:
    """The formula that defines a function which is not a core one, in that function's parameters."""
    function = FUNCTIONS[name]
    return parse_expression(function.definition or "", function.parameters)

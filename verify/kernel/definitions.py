"""The functions that a formula may name, and the expansion of the defined ones (tanh, kl, relu, …) into core ones."""

from __future__ import annotations

from functools import cache, lru_cache

from verify.kernel.schema1 import definitions as released
from verify.kernel.schema1.parser import Parser
from verify.kernel.terms import Expr, add, combine, parts, split_coefficient, substitute

DEFINITIONS = {**released.DEFINITIONS}
"""Saved certificates rely on each of these, so one may be added, but never changed."""
ALIASES = {**released.ALIASES}
_DEFINED = {name for name, function in DEFINITIONS.items() if function.formula}


@lru_cache(maxsize=4096)
def expand(expr: Expr, keep: frozenset[str] = frozenset()) -> Expr:
    """The same formula in core functions, and those of `keep`."""
    if not any(part.op in _DEFINED for part in parts(expr)):
        return expr
    done: dict[Expr, Expr] = {}
    for part in parts(expr):
        args = tuple(done[arg] for arg in part.args)
        function = DEFINITIONS.get(part.op)
        if function is None or function.formula is None or part.op in keep:
            done[part] = _spread(args) if part.op == "add" else combine(part.op, args, part.value)
        else:
            body = expand(definition(part.op), keep)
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
    function = DEFINITIONS[name]
    return Parser(function.formula or "", function.parameters).as_expression()

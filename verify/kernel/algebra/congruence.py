"""Identities that hold whatever the functions in them mean. They need no smoothness, so they pass through kinks."""

from __future__ import annotations

from verify.kernel.algebra.normal_form import simplified
from verify.kernel.goals import Box
from verify.kernel.ranges import Span
from verify.kernel.terms import Expr, combine, var, walk


def are_congruent(first: Expr, second: Expr) -> bool:
    """True only if the two formulas are defined at the same points, and are equal there.

    Each is read as a polynomial in unknowns. Two parts are the same unknown if they apply one function to congruent
    arguments.
    """
    unknowns: dict[tuple[object, ...], Expr] = {}
    polynomials: dict[Expr, Expr] = {}
    for part in walk(first, second):
        args = tuple(polynomials[arg] for arg in part.args)
        if part.op in ("num", "add", "mul") or (part.op == "ipow" and part.value > 0):
            polynomials[part] = combine(part.op, args, part.value)
        else:
            key = (part.op, part.value, *map(_normal, args))
            polynomials[part] = unknowns.setdefault(key, var(f"u{len(unknowns)}"))
    return _normal(polynomials[first]) == _normal(polynomials[second])


def _normal(polynomial: Expr) -> tuple[Expr, frozenset[str]]:
    """An unknown that cancels still has to be defined, so the unknowns are part of the normal form."""
    return simplified(polynomial, Box(dict.fromkeys(polynomial.variables, Span()))), polynomial.variables

"""The values of some variables that make a pattern into a given term."""

from __future__ import annotations

from collections.abc import Collection

from verify.kernel.binders import missing_binders
from verify.kernel.terms import Expr, add, factors_of, mul, power, terms_of

Match = dict[Expr, Expr]


def match(pattern: Expr, term: Expr, unknowns: Collection[Expr], found: Match | None = None) -> Match | None:
    """Sums and products match in any order, and a lone unknown in one takes whatever is left over."""
    found = found or {}
    if pattern in unknowns:
        is_consistent = found.get(pattern, term) is term and not missing_binders(term) and not term.is_condition
        return {**found, pattern: term} if is_consistent else None
    if not _has_unknown(pattern, unknowns):
        return found if pattern is term else None
    if pattern.op in ("add", "mul"):
        return _match_parts(pattern, term, unknowns, found)
    if (pattern.op, pattern.value, len(pattern.args)) != (term.op, term.value, len(term.args)):
        return None
    for ours, theirs in zip(pattern.args, term.args, strict=True):
        if (extended := match(ours, theirs, unknowns, found)) is None:
            return None
        found = extended
    return found


def _has_unknown(pattern: Expr, unknowns: Collection[Expr]) -> bool:
    return pattern in unknowns or any(_has_unknown(arg, unknowns) for arg in pattern.args)


def _match_parts(pattern: Expr, term: Expr, unknowns: Collection[Expr], found: Match) -> Match | None:
    is_sum = pattern.op == "add"
    left = list(terms_of(term) if is_sum else factors_of(term))
    lone = [part for part in pattern.args if part in unknowns and part not in found]
    for part in sorted((part for part in pattern.args if part not in lone), key=lambda part: -part.size):
        attempts = ((each, match(part, each, unknowns, found)) for each in left)
        if fit := next(((each, extended) for each, extended in attempts if extended is not None), None):
            left.remove(fit[0])
            found = fit[1]
        elif part.op == "num" and part.value and lone:
            left.append(-part if is_sum else power(part, -1))
        else:
            return None
    if not lone:
        return None if left else found
    for unknown in lone[:-1]:
        if not left or (extended := match(unknown, left.pop(0), unknowns, found)) is None:
            return None
        found = extended
    return match(lone[-1], add(*left) if is_sum else mul(*left), unknowns, found)

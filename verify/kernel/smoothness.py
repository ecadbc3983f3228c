"""When a formula is smooth, and which goals need no proof."""

from __future__ import annotations

from functools import lru_cache

from verify.kernel.algebra.normal_form import factor_sign, factored
from verify.kernel.budget import remembered
from verify.kernel.goals import Box, Goal, Unknown, goal, is_definedness
from verify.kernel.points import NotDefined, sign_at
from verify.kernel.terms import Expr, parts

KINKS = ("abs", "min", "max")


@lru_cache(maxsize=50_000)
def operations(expr: Expr) -> frozenset[str]:
    return frozenset(part.op for part in parts(expr))


def has_branches(expr: Expr) -> bool:
    return not operations(expr).isdisjoint((*KINKS, "if"))


def is_continuous(expr: Expr) -> bool:
    """Every core function is continuous where it is defined, so only a piecewise formula can jump."""
    return "if" not in operations(expr)


@remembered
def smooth(expr: Expr, box: Box) -> tuple[Goal, ...]:
    """Goals that together make the formula real-analytic on the open box, innermost first."""
    if has_branches(expr) or expr.is_condition or not box.is_open:
        raise Unknown("this step needs an open box and a formula without branches")
    box.of(expr)
    goals = []
    for part in parts(expr):
        if part.op in ("log", "pow", "xlog"):
            goals.append(goal(part.args[part.op == "xlog"], box, strict=True))
        elif part.op == "ipow" and part.value < 0:
            goals.append(_nonzero(part.args[0], box.of(part)))
    return tuple(dict.fromkeys(goals))


@remembered
def _nonzero(divisor: Expr, box: Box) -> Goal:
    """A continuous divisor without zeros has, everywhere, the sign that it has at one point."""
    try:
        side = sign_at(divisor, box.generic_point())
    except NotDefined:
        side = None
    if not side:
        raise Unknown("a divisor may be 0")
    return goal(side * divisor, box, strict=True)


def shows_its_sign(claim: Goal) -> bool:
    """For a smooth formula: whether its factors, each a square or evidently signed, show the goal."""
    expr, box, strict = claim
    if is_definedness(claim):
        return not strict
    constant, factors = factored(expr, box)
    for factor, exponent in factors:
        if exponent % 2 or strict:
            if (found := factor_sign(factor, box)) is None:
                return False
            constant *= found ** abs(exponent)
    return constant > 0 or (constant == 0 and not strict)


@remembered
def is_evident(claim: Goal) -> bool:
    """Whether the formula is evidently smooth, and shows its sign. Such a goal needs no lemma."""
    try:
        return all(map(is_evident, smooth(claim.expr, claim.box))) and shows_its_sign(claim)
    except Unknown:
        return False

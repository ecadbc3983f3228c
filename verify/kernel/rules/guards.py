"""A goal's formula as side conditions and a body: if(c₁ and … and cₙ, body, 1)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from verify.kernel.convention import vouched
from verify.kernel.goals import Box, Goal, defined, goal
from verify.kernel.rules.base import require
from verify.kernel.terms import ONE, Expr, call, conjunction, conjuncts


class Guarded(NamedTuple):
    conditions: tuple[Expr, ...]
    """They are read from the left, so one need only be defined where those before it hold."""
    body: Expr


def unguard(expr: Expr) -> Guarded:
    conditions: list[Expr] = []
    while expr.op == "if" and expr.args[2] is ONE:
        conditions += conjuncts(expr.args[0])
        expr = expr.args[1]
    return Guarded(tuple(conditions), expr)


def guard(conditions: Sequence[Expr], body: Expr) -> Expr:
    """A step may bring its own formulas, so each 0·log 0 is checked for its shape."""
    require(not body.is_condition, "a condition stands for a number")
    return vouched(call("if", conjunction(conditions), body, 1))


def under(conditions: Sequence[Expr], body: Expr, box: Box, strict: bool = False) -> Goal:
    """The goal that the body is ≥ 0, or > 0, wherever the conditions hold."""
    is_plain = body.op == "num" and (body.value > 0 or (body.value == 0 and not strict))
    return goal(guard(() if is_plain else conditions, body), box, strict)


def defined_under(conditions: Sequence[Expr], body: Expr, box: Box) -> Goal:
    return defined(guard(conditions, body), box)

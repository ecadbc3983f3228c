"""The range of a finite product, from that of its factors."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from verify.kernel import logic
from verify.kernel.binders import opened
from verify.kernel.logic import Fact
from verify.kernel.logic.convergence import throughout
from verify.kernel.terms import Expr, call, conjunction, node
from verify.prover.reduce.scope import Scope, Stuck


def _limits(x: Expr) -> list[Expr]:
    """Sets of numbers that are closed under products, and hold 1. The smaller come first."""
    positive, nonnegative, at_most_one = call("<", 0, x), call("<=", 0, x), call("<=", x, 1)
    return [
        call("<=", 1, x),
        *[conjunction([sign, at_most_one]) for sign in (positive, nonnegative)],
        positive,
        nonnegative,
    ]


def range_of_product(scope: Scope, product: Expr) -> Iterator[Fact]:
    body, lo, hi = product.args
    k = scope.proof.fresh("k")
    shorter = node("prod", (body, lo, k))
    for each, whole in zip(_limits(body), _limits(shorter), strict=True):
        with suppress(Stuck):
            factors = scope.routine(throughout(product, each))
            rule = logic.Induct(whole, k, lo - 1, hi)
            general = scope.apply(rule, tactic=partial(_premise, shorter=shorter, factors=factors, invariant=whole))
            yield scope.apply(logic.Instance(general.claim, hi), general)
            return


def _premise(scope: Scope, claim: Expr, shorter: Expr, factors: Fact, invariant: Expr) -> Fact:
    body, lo, k = shorter.args
    if claim.op == "integer":
        return scope.routine(claim)
    if invariant not in scope.assumptions:
        empty = scope.apply(logic.Empty(node("prod", (body, lo, lo - 1))))
        return scope.apply(logic.Pointwise(claim, (empty.claim,)), empty)
    last = opened(body, k + 1)
    known = [
        scope.apply(logic.Unfold(node("prod", (body, lo, k + 1)))),
        scope.apply(logic.Instance(factors.claim, k + 1), factors),
    ]
    conditions = (invariant, *(fact.claim for fact in known))
    return scope.apply(
        logic.Pointwise(claim, conditions, (), (last,) if last.args else ()),
        *known,
        scope.apply(logic.Assume(invariant)),
    )

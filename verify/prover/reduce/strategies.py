"""The strategies for a comparison, in the order in which they are tried."""

from __future__ import annotations

from functools import partial

from verify.kernel import logic
from verify.kernel.logic import Fact
from verify.kernel.terms import Expr
from verify.prover.reduce.outline import by_lemmas
from verify.prover.reduce.routine import arithmetic, connectives
from verify.prover.reduce.scope import Scope, Stuck, Tactic, first


def both_ways(scope: Scope, claim: Expr) -> Fact:
    if claim.op != "==":
        raise Stuck("the claim is no equation")
    return scope.apply(logic.Antisymmetry(*claim.args), tactic=Scope.show)


STRATEGIES: list[Tactic] = [
    Scope.routine,
    both_ways,
    by_lemmas,
    partial(arithmetic, degree=2),
]
"""Each gives up at once on a claim that is not of its kind."""


def strategy(scope: Scope, claim: Expr) -> Fact:
    return connectives(scope, claim, Scope.show, _comparison)


def _comparison(scope: Scope, claim: Expr) -> Fact:
    return first(partial(each, scope, claim) for each in STRATEGIES)

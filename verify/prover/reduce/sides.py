"""A size, a maximum or a minimum of averages is bounded one case at a time."""

from __future__ import annotations

from verify.kernel.binders import opaque_parts
from verify.kernel.logic import Fact
from verify.kernel.terms import Expr, call
from verify.prover.reduce import leaf
from verify.prover.reduce.forms import at
from verify.prover.reduce.scope import Scope, Stuck


def by_sides(scope: Scope, claim: Expr) -> Fact:
    """|a| ≤ c is a ≤ c and −a ≤ c; and alike for max(a, b) ≤ c and c ≤ min(a, b)."""
    for side, kinks in zip(claim.args, (("abs", "max"), ("min",)), strict=True):
        if claim.op != "==" and side.op in kinks and opaque_parts(side):
            cases = (side.args[0], -side.args[0]) if side.op == "abs" else side.args
            facts = [scope.show(call(claim.op, *[at(each, {side: case}) for each in claim.args])) for case in cases]
            return leaf.pointwise(
                scope, claim, facts, named=[each for each in (*side.args, *claim.args) if _hides(each, side)]
            )
    raise Stuck("no side of the claim is a size, a maximum or a minimum")


def _hides(term: Expr, kink: Expr) -> bool:
    return term is not kink and bool(term.args) and term not in opaque_parts(term)

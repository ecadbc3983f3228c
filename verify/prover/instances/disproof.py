"""A counterexample whose terms have no exact value is confirmed by a proof of the opposite, at that point."""

from __future__ import annotations

from verify.kernel import logic
from verify.kernel.logic import Fact
from verify.kernel.setting import Setting
from verify.kernel.terms import Expr, call, negation, var
from verify.kernel.theorem import Evidence
from verify.prover.instances.numerics import totals_in
from verify.prover.reduce import moves
from verify.prover.reduce.routine import routine
from verify.prover.reduce.scope import Proof, Scope
from verify.prover.reduce.strategies import strategy
from verify.prover.reduce.totals.strategy import by_estimates

_STEPS_PER_GOAL = 6000


def _without_variables(scope: Scope, claim: Expr) -> Fact:
    return by_estimates(scope, claim) if totals_in(claim) else scope.routine(claim)


def disproof(setting: Setting, instance: Evidence, link: Expr, is_above: bool) -> Evidence:
    """`is_above` says that the link's left side is the larger. Raises Stuck."""
    proof = Proof(setting, [], routine, strategy)
    proof.effort = _STEPS_PER_GOAL
    scope = Scope(proof)
    scope.learn(*[scope.apply(logic.Hypothesis(each)) for each in setting.stated])
    equations = [call("==", var(name), x) for name, x in (instance.point or {}).items()]
    scope = scope.assuming(*equations)
    known = [scope.facts[equation] for equation in equations]

    left, right = link.args
    opposite = negation(link) if link.op != "==" else call("<", *(left, right)[:: -1 if is_above else 1])
    broken = moves.rewritten(scope, opposite, known, _without_variables)
    if link.op == "==":
        named = tuple(side for side in link.args if side.args)
        broken = scope.apply(logic.Pointwise(negation(link), (opposite,), (), named), broken)
    needed = [*setting.obligations, *([] if setting.finite_laws else setting.finiteness)]
    steps, lemmas = proof.steps([broken, *map(scope.show, needed)])
    return instance._replace(steps=steps, lemmas=[*instance.lemmas, *lemmas])

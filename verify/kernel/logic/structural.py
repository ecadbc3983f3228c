"""Hypotheses, connectives, quantifiers and equality."""

from __future__ import annotations

from verify.kernel.binders import has_means, is_random, opened
from verify.kernel.logic.base import Context, Inference, Rule, Under, may_stand_in
from verify.kernel.rules.base import require
from verify.kernel.terms import Expr, call, conjuncts, negation, node, replace


class Hypothesis(Rule, frozen=True):
    claim: Expr

    def infer(self, context: Context) -> Inference:
        require(self.claim in context.setting.hypotheses, "the statement has no such hypothesis")
        return Inference(self.claim, hypotheses=(self.claim,))


class Assume(Rule, frozen=True):
    """The claim, assuming itself. A later rule must discharge the assumption."""

    claim: Expr

    def infer(self, context: Context) -> Inference:
        return Inference(self.claim, assumes=(self.claim,))


class Cases(Rule, frozen=True):
    claim: Expr
    condition: Expr

    def infer(self, context: Context) -> Inference:
        require(self.condition.is_condition, "cases need a condition")
        return Inference(
            self.claim, [Under(self.claim, (side,)) for side in (self.condition, negation(self.condition))]
        )


class Conjoin(Rule, frozen=True):
    claim: Expr

    def infer(self, context: Context) -> Inference:
        return Inference(self.claim, conjuncts(self.claim))


class Project(Rule, frozen=True):
    claim: Expr
    conjunction: Expr

    def infer(self, context: Context) -> Inference:
        require(self.claim in conjuncts(self.conjunction), "the claim is no part of the conjunction")
        return Inference(self.claim, [self.conjunction])


class Generalise(Rule, frozen=True):
    """A `forall`, from its body at an arbitrary variable that meets its guard."""

    claim: Expr
    variable: Expr

    def infer(self, context: Context) -> Inference:
        require(self.claim.op == "forall", "the claim is not a `forall`")
        body, guard = (opened(arg, self.variable) for arg in self.claim.args)
        # Each value may have its own null set of exceptions, and only countably many of those make a null set.
        is_unused = (body, guard) == self.claim.args
        is_countable = is_unused or node("integer", (self.variable,)) in conjuncts(guard)
        has_no_exceptions = context.setting.finite_laws or not is_random(self.claim)
        require(is_countable or has_no_exceptions, "a random claim cannot be generalised over the reals")
        return Inference(self.claim, [Under(body, (guard,))], fresh=self.variable)


class Instance(Rule, frozen=True):
    general: Expr
    term: Expr

    def infer(self, context: Context) -> Inference:
        require(self.general.op == "forall" and not self.term.is_condition, "this needs a `forall` and a number")
        body, guard = (opened(arg, self.term) for arg in self.general.args)
        return Inference(body, [self.general, *conjuncts(guard), *may_stand_in(self.term, self.general)])


class Congruence(Rule, frozen=True):
    """A term keeps its value when parts of it are replaced by their equals."""

    term: Expr
    equations: tuple[tuple[Expr, Expr], ...]

    def infer(self, context: Context) -> Inference:
        needs = [call("==", *sides) for sides in self.equations]
        reaches_other_outcomes = has_means(self.term) and any(map(is_random, needs))
        claim = call("==", self.term, replace(self.term, dict(self.equations)))
        return Inference(claim, needs, on_all_outcomes=reaches_other_outcomes)


class Antisymmetry(Rule, frozen=True):
    left: Expr
    right: Expr

    def infer(self, context: Context) -> Inference:
        needs = [call("<=", self.left, self.right), call("<=", self.right, self.left)]
        return Inference(call("==", self.left, self.right), needs)

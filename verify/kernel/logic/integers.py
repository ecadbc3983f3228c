"""What sets the integers apart from the reals. The pointwise rules know none of it."""

from __future__ import annotations

from verify.kernel.binders import binder, substituted
from verify.kernel.logic.base import Context, Inference, Rule, Under, may_stand_in
from verify.kernel.meaning import is_whole
from verify.kernel.ranges import integers
from verify.kernel.rules.base import require
from verify.kernel.terms import Expr, call, conjunction, node


def integer(term: Expr) -> Expr:
    return node("integer", (term,))


class Whole(Rule, frozen=True):
    """Sums and products of integers are integers, as are floors and ceilings."""

    term: Expr
    known: tuple[Expr, ...] = ()

    def infer(self, context: Context) -> Inference:
        require(is_whole(self.term, self.known), "the term is not an integer by its form")
        return Inference(integer(self.term), list(map(integer, self.known)))


class Discrete(Rule, frozen=True):
    """No integer lies strictly between two neighbours."""

    smaller: Expr
    larger: Expr

    def infer(self, context: Context) -> Inference:
        a, b = self.smaller, self.larger
        return Inference(call("<=", a + 1, b), [integer(a), integer(b), call("<", a, b)])


class Rounding(Rule, frozen=True):
    term: Expr

    def infer(self, context: Context) -> Inference:
        rounded = self.term
        require(rounded.op in ("floor", "ceil"), "the term is neither a floor nor a ceiling")
        (x,) = rounded.args
        if rounded.op == "floor":
            return Inference(conjunction([call("<=", rounded, x), call("<", x, rounded + 1)]))
        return Inference(conjunction([call("<=", x, rounded), call("<", rounded - 1, x)]))


class Induct(Rule, frozen=True):
    """The invariant holds for each integer from `first` to `last`, or without end."""

    invariant: Expr
    variable: Expr
    first: Expr
    last: Expr | None = None

    def infer(self, context: Context) -> Inference:
        k, first, last = self.variable, self.first, self.last
        require(k.op == "var" and self.invariant.is_condition, "this needs a variable and a condition")
        require(all(k.value not in end.variables for end in (first, last) if end), "an end depends on the variable")
        is_not_empty = () if last is None else (call("<=", first, last),)
        base = Under(substituted(self.invariant, {k.value: first}), is_not_empty)
        before_last = integers(first, None if last is None else last - 1).contains(k)
        step = Under(substituted(self.invariant, {k.value: k + 1}), (before_last, self.invariant))
        claim = binder("forall", k, self.invariant, integers(first, last).contains(k))
        return Inference(claim, [integer(first), base, step, *may_stand_in(first, self.invariant)], fresh=k)

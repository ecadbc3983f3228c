"""Telescoping sums, the comparison test, and products as sums."""

from __future__ import annotations

from verify.kernel.binders import binder, opened, substituted
from verify.kernel.goals import Unknown
from verify.kernel.logic.base import Context, Inference, Rule
from verify.kernel.logic.convergence import is_series, throughout
from verify.kernel.logic.ends import Approach, Decay
from verify.kernel.logic.expectation import finite
from verify.kernel.logic.integers import integer
from verify.kernel.rules.base import require
from verify.kernel.terms import INFINITY, Expr, call, conjunction, node


class Telescope(Rule, frozen=True):
    """The sum of G(k) − G(k − 1) from `first` to `last` is G(last) − G(first − 1). Without `last`, G has a limit."""

    potential: Expr
    """G, in the variable."""
    variable: Expr
    first: Expr
    last: Expr | None = None
    approach: Approach | None = None

    def at(self, index: Expr) -> Expr:
        return substituted(self.potential, {self.variable.value: index})

    def total(self) -> Expr:
        require(self.variable.op == "var", "this needs a variable")
        k = self.variable
        return binder("sum", k, self.potential - self.at(k - 1), self.first, self.last or INFINITY)

    def infer(self, context: Context) -> Inference:
        total, start = self.total(), self.at(self.first - 1)
        if self.last is not None:
            needs = [integer(self.first), integer(self.last), call("<=", self.first - 1, self.last)]
            return Inference(call("==", total, self.at(self.last) - start), needs)
        if self.approach is None:
            raise Unknown("an infinite sum needs a limit")
        goals = self.approach.goals(self.potential, self.variable, INFINITY, 1)
        claim = conjunction([call("==", total, self.approach.value - start), finite(total)])
        return Inference(claim, [integer(self.first), *self.approach.conditions], goals)


class Summable(Rule, frozen=True):
    """A series converges if its terms are dominated by a power below −1."""

    series: Expr
    variable: Expr
    decay: Decay

    def infer(self, context: Context) -> Inference:
        k = self.variable
        require(self.series.op == "sum" and is_series(self.series), "the term is not a series")
        require(k.op == "var" and k.value not in self.series.variables, "the variable is in use")
        goals = self.decay.goals(opened(self.series.args[0], k), k, INFINITY, 1)
        return Inference(finite(self.series), self.decay.conditions(INFINITY), goals)


class Logarithm(Rule, frozen=True):
    """A product of positive factors is the exponential of the sum of their logarithms."""

    product: Expr

    def total(self) -> Expr:
        require(self.product.op == "prod", "the term is not a product")
        body, lo, hi = self.product.args
        return node("sum", (call("log", body), lo, hi))

    def infer(self, context: Context) -> Inference:
        total = self.total()
        equation = call("==", self.product, call("exp", total))
        positive = throughout(total, call("<", 0, self.product.args[0]))
        if is_series(total):
            return Inference(conjunction([equation, finite(self.product)]), [positive, finite(total)])
        return Inference(equation, [positive])

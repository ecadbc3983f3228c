"""Rules for a formula that a map of its domain leaves unchanged."""

from __future__ import annotations

from fractions import Fraction

from verify.kernel.algebra.formal import agree
from verify.kernel.algebra.normal_form import is_zero
from verify.kernel.goals import Goal, defined, goal
from verify.kernel.ranges import Span
from verify.kernel.rules.base import Rule, require, span_of, supplied
from verify.kernel.smoothness import smooth
from verify.kernel.terms import Expr, substitute, var


class Period(Rule, frozen=True):
    """A periodic formula takes all its values on a span that is longer than the period."""

    variable: str
    period: Expr
    length: Fraction

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        x = self.variable
        span_of(x, claim)
        require(not self.period.variables, "the period is not a constant")
        line = box.put(x, Span())
        needs = [*smooth(expr, line), *supplied(line, self.period)]
        needs += [goal(self.period, box, strict=True), goal(self.length - self.period, box, strict=True)]
        require(is_zero(substitute(expr, {x: var(x) + self.period}) - expr, line), "this is not a period")
        return [*needs, goal(expr, box.put(x, Span(Fraction(0), self.length)), strict)]


class Symmetry(Rule, frozen=True):
    """A cyclic shift of these variables changes nothing, so the first is the least, and the rest exceed it by ≥ 0."""

    cycle: tuple[str, ...]

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        require(len(set(self.cycle)) == len(self.cycle) >= 2, "a cycle needs distinct variables")
        require(len({span_of(x, claim) for x in self.cycle}) == 1, "the spans differ")
        least, *others = self.cycle
        shifted = substitute(expr, dict(zip(self.cycle, map(var, (*others, least)), strict=True)))
        require(agree(expr, shifted), "the formula is not symmetric")
        for x in others:
            box = box.put(x, Span(Fraction(0), lo_closed=True))
        moved = substitute(expr, {x: var(least) + var(x) for x in others})
        return [defined(expr, claim.box), goal(moved, box, strict)]

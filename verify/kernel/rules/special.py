"""Rules for functions that have an inverse, an envelope or a recurrence. What they use is in the function's record."""

from __future__ import annotations

from fractions import Fraction

from verify.kernel.algebra.normal_form import is_zero
from verify.kernel.functions import Formula, record
from verify.kernel.goals import Goal, Unknown, goal
from verify.kernel.limits import limit
from verify.kernel.ranges import Span
from verify.kernel.rules.base import MAX_ORDER, Rule, Side, inside, require, span_of, supplied
from verify.kernel.smoothness import smooth
from verify.kernel.terms import Expr, replace, substitute, var


class Stirling(Rule, frozen=True):
    """The formula is the distance from `part` to a partial sum of its enveloping series, on the next term's side."""

    part: Expr
    terms: int
    side: Side
    """+1 if the partial sum is a lower bound."""

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, _ = claim
        if (envelope := record(self.part.op).envelope) is None:
            raise Unknown("this function has no envelope")
        require(0 <= self.terms <= MAX_ORDER, "the number of terms is out of range")
        partial_sum, next_term = envelope(self.part.args[0], self.terms)
        needs = [*smooth(expr, box), *supplied(box, self.part)]
        require(is_zero(expr - self.side * (self.part - partial_sum), box), "the formula is not that distance")
        return [*needs, goal(self.side * next_term, box, strict=True)]


class Descend(Rule, frozen=True):
    """h(x) ≥ h(x + period) ≥ h(x + 2·period) ≥ …, and the limit of h at +∞ is ≥ 0."""

    variable: str
    period: Fraction
    value: Expr
    """The limit."""

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        x = self.variable
        require(self.period > 0 and span_of(x, claim).hi is None, "the steps do not go to +∞ within the span")
        require(x not in self.value.variables, "the limit depends on the variable")
        needs = [*smooth(expr, box), *supplied(box, self.value)]
        found = limit(expr, box, x, 1)
        require(isinstance(found, Expr) and is_zero(found - self.value, box), "the limit is not as claimed")
        return [*needs, goal(self.value, box), goal(expr - substitute(expr, {x: var(x) + self.period}), box, strict)]


def _inverse(part: Expr) -> Formula:
    function = record(part.op)
    if function.inverse is None or not function.direction:
        raise Unknown("this function has no inverse")
    return function.inverse


class Isolate(Rule, frozen=True):
    """The formula is ±(f(u) − bound), and u compares with f⁻¹(bound) accordingly."""

    part: Expr
    bound: Expr
    side: Side
    """+1 if the bound is a lower one."""

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        inverse, function = _inverse(self.part), record(self.part.op)
        needs = [*smooth(expr, box), *supplied(box, self.part, self.bound)]
        require(is_zero(expr - self.side * (self.part - self.bound), box), "the difference is not the formula")
        # Past one end of the range a bound holds anyway. Past the other it fails, and the inverse cannot tell.
        if (end := function.range.hi if self.side > 0 else function.range.lo) is not None:
            needs.append(goal(self.side * (end - self.bound), box))
        return [*needs, goal(self.side * function.direction * (self.part.args[0] - inverse(self.bound)), box, strict)]


class Invert(Rule, frozen=True):
    """The value w of `part` = f(u) takes the place of a variable, which is a formula in u = f⁻¹(w)."""

    part: Expr
    variable: str
    solved: Expr
    """The variable as a formula in `fresh`, which here stands for u."""
    fresh: str
    span: Span
    """It holds every value of w."""

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        inverse, w = _inverse(self.part), var(self.fresh)
        span_of(self.variable, claim)
        require(self.fresh not in box and self.variable not in self.solved.variables, "a variable is in use")
        recovered = substitute(self.solved, {self.fresh: self.part.args[0]})
        needs = [*smooth(expr, box), *supplied(box, self.part, recovered), *inside(self.span, [self.part], box)]
        require(is_zero(recovered - var(self.variable), box), "the formula does not give the variable")
        x = substitute(self.solved, {self.fresh: inverse(w)})
        changed = substitute(replace(expr, {self.part: w}), {self.variable: x})
        return [*needs, goal(changed, box.put(self.fresh, self.span), strict)]


class Instance(Rule, frozen=True):
    """The formula is a more general one, at a value of its extra variable."""

    general: Expr
    fresh: str
    span: Span
    value: Expr

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        require(self.fresh not in box, "the new variable is in use")
        instance = substitute(self.general, {self.fresh: self.value})
        needs = [*smooth(expr, box), *supplied(box, self.value, instance), *inside(self.span, [self.value], box)]
        wider = box.put(self.fresh, self.span)
        require(is_zero(instance - expr, box), "the instance is not the formula")
        return [*needs, *supplied(wider, self.general), goal(self.general, wider, strict)]

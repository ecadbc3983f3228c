"""Rules that rest on the sign of a derivative."""

from __future__ import annotations

from itertools import product

from verify.kernel.algebra.normal_form import is_zero
from verify.kernel.calculus import derivative
from verify.kernel.goals import Goal, goal
from verify.kernel.limits import limit
from verify.kernel.rules.base import Rule, Side, inside, require, span_of, supplied, vanishes
from verify.kernel.smoothness import smooth
from verify.kernel.terms import Expr, add, substitute, var


class Rolle(Rule, frozen=True):
    """n known values, and the sign of a weighted n-th derivative. With one end and no zero, this is monotonicity."""

    variable: str
    ends: tuple[tuple[Side, Expr], ...]
    """Ends at which the formula tends to this value or to +∞."""
    zeros: tuple[tuple[Expr, int], ...]
    """Zeros inside the span, in increasing order, each with an even multiplicity."""
    chain: tuple[tuple[Expr, Expr], ...]
    """Pairs (weight, form): each form is its positive weight times the derivative of the form before."""
    strict_ends: bool = False
    """Whether a strict goal takes its strictness from the ends, and not from the derivative."""

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        x, span, sides = self.variable, span_of(self.variable, claim), [side for side, _ in self.ends]
        points, values = [at for at, _ in self.zeros], [value for _, value in self.ends]
        require(len(set(sides)) == len(sides), "an end is counted twice")
        require(all(m > 0 and m % 2 == 0 for _, m in self.zeros), "a zero's multiplicity is not even")
        require(0 < len(self.chain) == len(sides) + sum(m for _, m in self.zeros), "the count of derivatives is wrong")
        require(not (strict and self.zeros), "a formula with a zero is not positive")
        require(all(x not in e.variables for e in points + values), "a zero or a limit depends on the variable")
        needs = [*smooth(expr, box), *supplied(box, *points, *values, *(e for link in self.chain for e in link))]
        needs += inside(span, points, box) if points else []
        require(all(vanishes(expr, x, at, m, box) for at, m in self.zeros), "the formula does not vanish as claimed")
        for side, value in self.ends:
            found = limit(expr, box, x, side)
            require(
                found == 1 or (isinstance(found, Expr) and is_zero(found - value, box)), "a limit is not as claimed"
            )
            needs.append(goal(value, box, strict and self.strict_ends))
        for weight, form in self.chain:
            require(is_zero(weight * derivative(expr, x) - form, box), "a derivative is not as claimed")
            needs.append(goal(weight, box, strict=True))
            expr = form
        return [*needs, goal(-expr if 1 in sides else expr, box, strict and not self.strict_ends)]


class Rays(Rule, frozen=True):
    """The formula and its gradient vanish at a centre, and it is convex along each ray from there."""

    centre: tuple[tuple[str, Expr], ...]

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        centre = dict(self.centre)
        require(not strict, "a formula with a zero is not positive")
        require(all(at.variables.isdisjoint(centre) for at in centre.values()), "the centre depends on itself")
        needs = [*smooth(expr, box), *supplied(box, *centre.values())]
        needs += [needed for x, at in centre.items() for needed in inside(span_of(x, claim), [at], box)]
        for vanishing in (expr, *(derivative(expr, x) for x in centre)):
            require(is_zero(substitute(vanishing, centre), box), "the centre is not a stationary zero")
        bends = [
            (var(x) - centre[x]) * (var(y) - centre[y]) * derivative(derivative(expr, x), y)
            for x, y in product(centre, repeat=2)
        ]
        return [*needs, goal(add(*bends), box)]
